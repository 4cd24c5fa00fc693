// Decides whose each submission is: one person's on the roster, a group's, or nobody's for certain.
#pragma once

#include <string>
#include <vector>

#include "grade/downloads.h"
#include "grade/roster.h"
#include "grade/student.h"

namespace warpschool {

// One roster from any number of files. A gradebook or a worksheet lists the class, or else the
// first file does. The others only say who is in which group, which Canvas's gradebook leaves out.
Roster read_rosters(const Strings& paths, const std::string& grade_column);

// An owner whose name and id both fit the roster beats one whose id alone does. The result refers
// to `roster`.
Plausibility plausibility_on(const Roster& roster);

// Links students to their rows, replaces each group by its members, and adds those who handed in
// nothing. What is ambiguous links nobody, and is recorded as a Student's `doubt`.
void match_to_roster(const Roster& roster, std::vector<Student>& students);

}  // namespace warpschool
