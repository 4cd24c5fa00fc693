// Decides whose each submission is: one person's on the roster, a group's, or nobody's for certain.
#pragma once

#include <vector>

#include "grade/roster.h"
#include "grade/student.h"

namespace warpschool {

// Links students to their rows, replaces each group by its members, and adds those who handed in
// nothing. What is ambiguous links nobody, and is recorded as a Student's `doubt`.
void match_to_roster(const Roster& roster, std::vector<Student>& students);

}  // namespace warpschool
