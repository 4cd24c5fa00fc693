// From a folder or a download to students, each with at most one answer to each lesson.
#pragma once

#include <string>

#include "grade/downloads.h"
#include "grade/placement.h"
#include "grade/store.h"
#include "grade/student.h"

namespace warpschool {

// With a name in `sole_student`, all of `path` is that student's. The answers are copied to
// `store`.
Class take_in(const fs::path& path, const std::string& sole_student,
              const Plausibility& plausibility, const Placer& placer, const Store& store);

}  // namespace warpschool
