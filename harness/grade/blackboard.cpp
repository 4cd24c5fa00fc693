// A receipt starts with these two lines, whose labels are in the course's language:
//
//   Name: Ada Lee (s_1001)
//   Assignment: Lab 1
//
// Either line shows where the assignment's name ends. Blackboard does not document this form; it is
// the one that other people's programs for its downloads read.
#include "grade/blackboard.h"

#include <algorithm>
#include <optional>
#include <set>

#include "os/pattern.h"

namespace warpschool {
namespace {

// "ASSIGNMENT_", if the receipt agrees with the name.
std::optional<std::string> prefix_by_receipt(const std::string& name, const std::string& receipt) {
  static const Pattern kUser(R"(\(([^()]+)\)$)");
  static const Pattern kAssignment(R"(: *(.+)$)");
  if (const std::optional<Match> user = kUser.search(trim(line_of(receipt, 1)));
      user && name.ends_with("_" + user->groups[1])) {
    return name.substr(0, name.size() - user->groups[1].size());
  }
  if (const std::optional<Match> title = kAssignment.search(trim(line_of(receipt, 2)));
      title && name.starts_with(title->groups[1] + "_")) {
    return title->groups[1] + "_";
  }
  return std::nullopt;
}

// Not all that the names share is the assignment's: `Lab_1_s_1001` and `Lab_1_s_1002` share the
// `s_` too. So this takes the shared words up to the last with a digit, or else the first alone.
std::string guessed_prefix(const Strings& names) {
  std::string shared = names.front();
  for (const std::string& name : names) {
    shared.erase(std::ranges::mismatch(shared, name).in1, shared.end());
  }
  shared.erase(shared.rfind('_') + 1);
  const std::size_t digit = shared.find_last_of("0123456789");
  return shared.substr(0, shared.find('_', digit == std::string::npos ? 0 : digit) + 1);
}

}  // namespace

std::map<std::string, BlackboardUser> blackboard_users(
    const std::map<std::string, std::string>& receipts) {
  std::map<std::string, BlackboardUser> users;
  std::set<std::string> prefixes;
  for (const auto& [name, receipt] : receipts) {
    if (const std::optional<std::string> prefix = prefix_by_receipt(name, receipt)) {
      users[name] = {name.substr(prefix->size())};
      prefixes.insert(*prefix);
    }
  }
  // Somebody else's receipt may name the same assignment.
  Strings unknown;
  for (const auto& [name, receipt] : receipts) {
    for (auto at = name.find('_'); at != std::string::npos; at = name.find('_', at + 1)) {
      if (prefixes.contains(name.substr(0, at + 1))) users.insert({name, {name.substr(at + 1)}});
    }
    if (!users.contains(name)) unknown.push_back(name);
  }
  const std::size_t guessed = unknown.empty() ? 0 : guessed_prefix(unknown).size();
  for (const std::string& name : unknown) users[name] = {name.substr(guessed), true};
  return users;
}

}  // namespace warpschool
