// A rule that can never be broken is a fault of its lesson, and one that nobody would notice.
#pragma once

#include "course/lesson.h"
#include "runner/run.h"

namespace warpschool {

// Throws an Error, with the nearest right spelling, for a rule that fits no simulated case of
// `reference`, counts calls of no known function, or asks for a share of nothing. So it does for a
// weight that fits no case, and for a word on libraries that the reference itself breaks.
void require_live_rules(const Toolchain& toolchain, const Lesson& lesson, const Run& reference);

}  // namespace warpschool
