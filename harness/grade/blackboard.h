// Finds the user names in a Blackboard download. Its files are called ASSIGNMENT_USER_attempt_...,
// and both the assignment's name and the user's may hold underscores.
#pragma once

#include <map>
#include <string>

namespace warpschool {

struct BlackboardUser {
  std::string name;       // or a group's
  bool is_guess = false;  // no receipt said where the assignment's name ends
};

// Both maps are by ASSIGNMENT_USER. A receipt is the text file that Blackboard adds to an attempt;
// it is empty if there was none.
std::map<std::string, BlackboardUser> blackboard_users(
    const std::map<std::string, std::string>& receipts);

}  // namespace warpschool
