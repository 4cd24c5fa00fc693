// Looks up a roster's people and groups by the names that downloads and folders give them. A lookup
// returns everything that fits equally well, so that the caller can refuse to choose.
#pragma once

#include <map>
#include <set>
#include <string>

#include "grade/roster.h"

namespace warpschool {

class RosterIndex {
 public:
  using Rows = std::set<std::size_t>;
  using Groups = std::set<std::string>;

  explicit RosterIndex(const Roster& roster);

  // By Canvas's user id or Moodle's participant number.
  Rows with_system_id(const std::string& id) const;
  // By a user name, a student number, or an email address with or without its domain.
  Rows with_handle(const std::string& handle) const;
  // By a name, in any order and without accents.
  Rows with_name(const std::string& name) const;

  Groups groups_called(const std::string& name) const;
  const Rows& members_of(const std::string& group) const { return members_.at(group); }

 private:
  void add_person(const Roster& roster, std::size_t row);

  std::map<std::string, Rows> people_;    // by key
  std::map<std::string, Groups> groups_;  // by key
  std::map<std::string, Rows> members_;   // by the group's name
};

}  // namespace warpschool
