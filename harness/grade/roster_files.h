// Makes one roster of all the files given as --roster.
#pragma once

#include <string>

#include "grade/roster.h"

namespace warpschool {

// A gradebook or a worksheet lists the class, or else the first file does. The others only say who
// is in which group, which Canvas's gradebook leaves out. With no paths the roster is empty.
Roster read_rosters(const Strings& paths, const std::string& grade_column);

}  // namespace warpschool
