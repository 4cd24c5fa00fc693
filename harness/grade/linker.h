// Works out whom on the roster one submission's name and number point to.
#pragma once

#include <string>

#include "grade/downloads.h"
#include "grade/roster_index.h"
#include "grade/student.h"

namespace warpschool {

struct Link {
  RosterIndex::Rows rows;
  std::string group;  // its name, if the submission is a group's
  std::string doubt;  // why there are no rows, unless the roster simply lacks the name
  bool has_unlisted_members = false;
  std::string prefix;  // what stands before the group's name in a folder's: "lab1-"
};

Link link_to_roster(const Student& submission, const Roster& roster, const RosterIndex& index);

// An owner whose name and id both fit the roster beats one whose id alone does. The result refers
// to `roster`.
Plausibility plausibility_on(const Roster& roster);

}  // namespace warpschool
