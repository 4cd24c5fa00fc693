// Everything is filed under several keys, each a kind and a spelling, such as "name adalee". A
// lookup tries the most exact spelling first, so "Team 1-1" and "Team 11" stay apart wherever they
// can.
#include "grade/roster_index.h"

#include <algorithm>

#include "grade/names.h"

namespace warpschool {
namespace {

template <class Found>
Found first_found(const std::map<std::string, Found>& index, const Strings& keys) {
  for (const std::string& key : keys) {
    // A key that ends at its kind was made from nothing, or from punctuation alone.
    if (!key.ends_with(' ') && index.contains(key)) return index.at(key);
  }
  return {};
}

std::string in_any_order(const std::string& name) {
  Strings words = folded_words(name);
  std::ranges::sort(words);
  return join(words, " ");
}

// What Moodle leaves of a group's name in a folder's.
std::string as_folder_name(std::string name) {
  std::erase_if(name, [](char c) { return contains("&<>\"`|':\\/", {&c, 1}); });
  return std::string(trim(replace_all(std::move(name), "_", " ")));
}

Strings group_keys(const std::string& name) {
  return {"folder " + as_folder_name(name), "words " + join(folded_words(name), " "),
          "letters " + folded(name)};
}

}  // namespace

RosterIndex::RosterIndex(const Roster& roster) {
  for (std::size_t row = 0; row < roster.rows().size(); ++row) {
    add_person(roster, row);
    for (const std::string& group : roster.groups_of(row)) members_[group].insert(row);
  }
  for (const auto& [group, members] : members_) {
    // Moodle escapes a name for HTML before it makes a folder's name of it.
    for (const std::string& spelling : {group, replace_all(group, "&", "&amp;")}) {
      for (const std::string& key : group_keys(spelling)) groups_[key].insert(group);
    }
  }
}

void RosterIndex::add_person(const Roster& roster, std::size_t row) {
  const std::string name = roster.name_in(row);
  Strings keys = {"id " + roster.system_id_of(row), "name " + in_any_order(name),
                  "login " + lower_case(roster.cell(row, {"username", "login", "loginid"}))};
  // Canvas runs the words together, starting at the family name.
  constexpr std::size_t kMostTurns = 12;
  Strings words = folded_words(name);
  for (std::size_t turn = 0; turn < std::min(words.size(), kMostTurns); ++turn) {
    keys.push_back("name " + join(words, ""));
    std::rotate(words.begin(), words.begin() + 1, words.end());
  }
  for (const std::string& handle : roster.handles_of(row)) {
    append(keys, {"handle " + folded(handle), "handle " + folded(split(handle, '@')[0])});
  }
  for (const std::string& key : keys) people_[key].insert(row);
}

RosterIndex::Rows RosterIndex::with_system_id(const std::string& id) const {
  return first_found(people_, {"id " + id});
}

RosterIndex::Rows RosterIndex::with_handle(const std::string& handle) const {
  return first_found(people_, {"login " + lower_case(handle), "handle " + folded(handle)});
}

RosterIndex::Rows RosterIndex::with_name(const std::string& name) const {
  return first_found(people_, {"name " + folded(name), "name " + in_any_order(name)});
}

RosterIndex::Groups RosterIndex::groups_called(const std::string& name) const {
  return first_found(groups_, group_keys(name));
}

}  // namespace warpschool
