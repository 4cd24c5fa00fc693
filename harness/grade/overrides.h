// An instructor's own decisions, read from a table: points in place of the grader's, and deadlines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/lesson.h"
#include "grade/moment.h"

namespace warpschool {

// The file in the results that is the instructor's to fill in, and what it starts as.
inline constexpr const char* kOverridesFile = "overrides.csv";
inline constexpr const char* kNoOverrides = "student,lesson,points,due,submitted,comment,note\n";

struct Override {
  std::string place;          // "overrides.csv:3"
  Strings keys;               // names and ids, all of which must fit
  std::optional<int> lesson;  // absent: the whole assignment
  std::optional<double> points;
  bool is_percentage = false;
  std::optional<Moment> due;
  bool is_never_late = false;
  std::optional<Moment> submitted;
  std::string comment;
};

// Throws an Error that names the file, the line and the fault.
std::vector<Override> read_overrides(const fs::path& path, const fs::path& course);

}  // namespace warpschool
