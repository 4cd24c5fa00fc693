// Finds the roster's column in which the marks go back, and the points that it is out of.
#pragma once

#include <optional>
#include <string>

#include "grade/roster.h"

namespace warpschool {

struct GradeColumn {
  std::optional<std::size_t> index;     // absent if the roster has no column for this assignment
  std::optional<double> maximum;        // absent if the roster does not say
  bool has_decimal_comma = false;       // as in the roster's own numbers
  std::optional<std::size_t> feedback;  // the column of comments in Moodle's worksheet
  std::string refusal;                  // why no marks can safely go back; empty if they can
};

// `chosen` and `feedback` are the headings that the instructor named, if any. `title` is the
// assignment's.
GradeColumn find_grade_column(const Roster& roster, const std::string& title,
                              const std::string& chosen, const std::string& feedback);

}  // namespace warpschool
