// How a verdict becomes progress, which hint is then due, and what is left to earn.
#pragma once

#include <cstddef>
#include <string>

#include "course/progress.h"
#include "judge/verdict.h"

namespace warpschool {

// For a verdict on the lesson's own exercise, whose text was `answer`.
void record_verdict(const Progress& progress, const Lesson& lesson, const Source& answer,
                    const Verdict& verdict);

// "Hint 2 of 4: ...", with `remark` before the colon.
std::string hint_text(const Lesson& lesson, std::size_t number, const std::string& remark = "");

// The same for the hint that is due, which then counts as seen.
std::string take_next_hint(const Progress& progress, const Lesson& lesson);

// What the sight of the solution would spoil, as in "Lesson 61 has 1 star left to earn". Empty once
// the lesson is passed, with every star.
std::string left_to_earn(const Progress& progress, const Lesson& lesson);

}  // namespace warpschool
