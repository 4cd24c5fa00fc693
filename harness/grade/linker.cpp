// A number alone is not trusted. Moodle numbers groups and participants separately, so group 7 and
// participant 7 have nothing to do with each other, and Canvas gives a group one member's id.
#include "grade/linker.h"

#include <algorithm>

#include "grade/names.h"
#include "os/error.h"

namespace warpschool {
namespace {

using Rows = RosterIndex::Rows;
using Groups = RosterIndex::Groups;

// "lab1-team-red" gives itself, "team-red" and "red".
Strings name_and_endings(const std::string& name) {
  Strings endings = {name};
  for (auto at = name.find_first_of("-_"); at != std::string::npos;
       at = name.find_first_of("-_", at + 1)) {
    endings.push_back(name.substr(at + 1));
  }
  return endings;
}

class Linker {
 public:
  Linker(const Roster& roster, const RosterIndex& index) : roster_(roster), index_(index) {}

  Link link(const Student& student) const {
    // If the roster has the system's own ids and lacks this one, a like name is someone else.
    if (student.origin == Origin::kMoodle && roster_.is_moodle_worksheet()) {
      return by_moodle_number(student);
    }
    if (student.origin == Origin::kCanvas && roster_.has_canvas_ids() && !student.id.empty()) {
      return by_canvas_id(student);
    }
    return by_name(student);
  }

 private:
  // The one person or the one group that fits.
  Link only_one(const Rows& people, const Groups& groups) const {
    if (groups.size() > 1) {
      return {.doubt = fmt::format("fits the groups {} on the roster, and is linked to none",
                                   join({groups.begin(), groups.end()}, " and "))};
    }
    if (groups.size() == 1) {
      const std::string& group = *groups.begin();
      const Rows& members = index_.members_of(group);
      if (people.empty() || people == members) return {members, group};
      return {.doubt = fmt::format("fits both {} and the group {}, and is linked to neither",
                                   roster_.name_in(*people.begin()), group)};
    }
    if (people.size() > 1) {
      return {.doubt = "fits several people on the roster, and is linked to none"};
    }
    return {people};
  }

  Link by_name(const Student& student) const {
    // A cloned repository is called ASSIGNMENT-HANDLE, and Blackboard's files ASSIGNMENT_USER.
    Strings names = {student.name};
    if (student.origin == Origin::kFolder) names = name_and_endings(student.name);
    if (!student.prefixed_name.empty()) names = name_and_endings(student.prefixed_name);
    for (const std::string& name : names) {
      const bool is_whole = name == student.name;
      Rows people = index_.with_handle(name);
      if (people.empty() && is_whole) people = index_.with_name(name);
      // An ending as short as that of `ada-2` is no sign of group 2.
      constexpr std::size_t kShortestGroupEnding = 3;
      const Groups groups =
          is_whole || name.size() >= kShortestGroupEnding ? index_.groups_called(name) : Groups{};
      if (people.empty() && groups.empty()) continue;
      Link link = only_one(people, groups);
      if (!link.group.empty() && student.origin == Origin::kFolder) {
        link.prefix = student.name.substr(0, student.name.size() - name.size());
      }
      return link;
    }
    return {};
  }

  // Moodle before 4.1 puts the group's name in front of each member's. Under blind marking the name
  // is the word in the row's identifier: "Participant".
  bool is_named_after(const std::string& folder, std::size_t row) const {
    std::string participant = folded(roster_.rows()[row][0]);
    participant.erase(participant.find_last_not_of("0123456789") + 1);
    return index_.with_name(folder).contains(row) || folded(folder) == participant ||
           std::ranges::any_of(name_and_endings(folder), [&](const std::string& ending) {
             return is_one_of(folded(ending), {participant, folded(roster_.name_in(row))});
           });
  }

  // The same name with a middle name more or less, or with a new family name.
  bool is_variant_of_name(const std::string& name, std::size_t row) const {
    Strings ours = folded_words(name);
    Strings listed = folded_words(roster_.name_in(row));
    if (ours.empty() || listed.empty()) return false;
    if (ours[0] == listed[0]) return true;
    if (ours.size() > listed.size()) std::swap(ours, listed);
    return ours.size() > 1 &&
           std::ranges::all_of(ours, [&](auto& word) { return is_one_of(word, listed); });
  }

  Link by_moodle_number(const Student& student) const {
    const Groups groups = index_.groups_called(student.name);
    const Rows people = index_.with_system_id(student.id);
    if (people.empty() || is_named_after(student.name, *people.begin())) {
      return only_one(people, groups);
    }
    if (!groups.empty()) return only_one({}, groups);
    const std::size_t row = *people.begin();
    if (!roster_.has_groups() && is_variant_of_name(student.name, row)) return only_one(people, {});
    return {
        .doubt = fmt::format(
            "is no group on the roster, and its number {} is that of {}; it is linked to nobody",
            student.id, roster_.name_in(row))};
  }

  // Canvas runs a name's words together, so only the longer ones are evidence.
  bool is_canvas_name_of(const std::string& name, std::size_t row) const {
    constexpr std::size_t kShortestWord = 4;
    return index_.with_name(name).contains(row) ||
           std::ranges::any_of(folded_words(roster_.name_in(row)), [&](const std::string& word) {
             return word.size() >= kShortestWord && contains(folded(name), word);
           });
  }

  Link by_canvas_id(const Student& student) const {
    const Rows people = index_.with_system_id(student.id);
    if (people.size() != 1) return only_one(people, {});
    const std::size_t row = *people.begin();
    Groups groups;
    for (const std::string& group : roster_.groups_of(row)) {
      if (folded(group) == folded(student.name)) groups.insert(group);
    }
    if (!groups.empty()) {
      return only_one(index_.with_name(student.name).contains(row) ? people : Rows{}, groups);
    }
    if (!roster_.has_names() || is_canvas_name_of(student.name, row)) return {people};
    return {.rows = people, .group = student.name, .has_unlisted_members = true};
  }

  const Roster& roster_;
  const RosterIndex& index_;
};

}  // namespace

Link link_to_roster(const Student& submission, const Roster& roster, const RosterIndex& index) {
  return Linker(roster, index).link(submission);
}

Plausibility plausibility_on(const Roster& roster) {
  return [&roster, index = RosterIndex(roster)](const Owner& owner) {
    const Link link = link_to_roster({owner.name, owner.origin, owner.id}, roster, index);
    if (link.rows.empty()) return 0;
    return link.has_unlisted_members ? 1 : 2;
  };
}

}  // namespace warpschool
