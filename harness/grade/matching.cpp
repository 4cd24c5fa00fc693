// First each submission is linked to the rows that its name and number point to. Then each row gets
// the marks of the one submission that is linked to it; with two, it gets neither.
//
// A number alone is not trusted. Moodle numbers groups and participants separately, so group 7 and
// participant 7 have nothing to do with each other, and Canvas gives a group one member's id.
#include "grade/matching.h"

#include <algorithm>

#include "grade/names.h"
#include "grade/roster_index.h"
#include "os/error.h"

namespace warpschool {
namespace {

using Rows = RosterIndex::Rows;
using Groups = RosterIndex::Groups;

struct Link {
  Rows rows;
  std::string group;  // its name, if the submission is a group's
  std::string doubt;  // why there are no rows, unless the roster simply lacks the name
  bool has_unlisted_members = false;
};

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
  explicit Linker(const Roster& roster) : roster_(roster), index_(roster) {}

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
      if (!people.empty() || !groups.empty()) return only_one(people, groups);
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
  RosterIndex index_;
};

class Matcher {
 public:
  Matcher(const Roster& roster, std::vector<Student> submissions)
      : roster_(roster), submissions_(std::move(submissions)), claims_(roster.rows().size()) {
    const Linker linker(roster);
    for (const Student& submission : submissions_) {
      const Link link = linker.link(submission);
      for (const std::size_t row : link.rows) claims_[row].push_back(links_.size());
      if (link.has_unlisted_members) unlisted_groups_.push_back(link.group);
      is_group_work_ = is_group_work_ || !link.group.empty();
      links_.push_back(link);
    }
  }

  std::vector<Student> students() const {
    std::vector<Student> all;
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const std::size_t before = all.size();
      for (const std::size_t row : links_[i].rows) {
        if (claims_[row].size() == 1) all.push_back(linked(i, row));
      }
      if (all.size() == before) all.push_back(unlinked(i));
    }
    for (std::size_t row = 0; row < claims_.size(); ++row) {
      // Somebody whose own submissions are in doubt is listed through those.
      const bool is_listed = std::ranges::any_of(
          claims_[row], [&](std::size_t claim) { return links_[claim].group.empty(); });
      if (claims_[row].size() == 1 || is_listed || roster_.name_in(row).empty()) continue;
      all.push_back(without_work(row));
    }
    return all;
  }

 private:
  Student linked(std::size_t submission, std::size_t row) const {
    Student student = submissions_[submission];
    const Link& link = links_[submission];
    student.roster_row = row;
    student.group = link.group;
    if (student.origin != Origin::kFolder || !link.group.empty()) {
      student.name = roster_.name_in(row);
    }
    if (!link.group.empty()) {
      const bool same_system = roster_.is_moodle_worksheet() == (student.origin == Origin::kMoodle);
      student.id = same_system ? roster_.system_id_of(row) : "";
    }
    if (link.has_unlisted_members) {
      student.notes.push_back(fmt::format(
          "handed in as {}, a group whose members the roster does not list. Give the group set's "
          "list from Canvas's People page as a second --roster",
          link.group));
    }
    return student;
  }

  Student unlinked(std::size_t submission) const {
    Student student = submissions_[submission];
    const Link& link = links_[submission];
    student.doubt = link.doubt;
    if (!link.rows.empty()) {
      const std::size_t row = *link.rows.begin();
      student.doubt = fmt::format("is one of {} submissions that fit {} on the roster: {}",
                                  claims_[row].size(), roster_.name_in(row), claimants_of(row));
    }
    if (student.doubt.empty()) student.notes.emplace_back("not on the roster");
    return student;
  }

  Student without_work(std::size_t row) const {
    Student student{.name = roster_.name_in(row), .origin = Origin::kRosterOnly, .roster_row = row};
    const Strings& groups = roster_.groups_of(row);
    if (!claims_[row].empty()) {
      student.doubt =
          fmt::format("is in {}, and nothing says whose marks count", claimants_of(row));
    } else if (!unlisted_groups_.empty()) {
      student.doubt = "may be in a group whose members the roster does not list, such as " +
                      unlisted_groups_.front();
    } else if (is_group_work_ && roster_.has_groups() && !groups.empty()) {
      student.notes.push_back(fmt::format("no submission is linked to the group `{}`", groups[0]));
    }
    return student;
  }

  std::string claimants_of(std::size_t row) const {
    constexpr std::size_t kMostNamed = 10;
    Strings names;
    for (const std::size_t claim : claims_[row]) {
      if (names.size() == kMostNamed) break;
      const Student& submission = submissions_[claim];
      names.push_back(submission.name + (submission.id.empty() ? "" : " (" + submission.id + ")"));
    }
    return join(names, " and ");
  }

  const Roster& roster_;
  std::vector<Student> submissions_;
  std::vector<Link> links_;                       // by submission
  std::vector<std::vector<std::size_t>> claims_;  // the submissions that are linked to each row
  Strings unlisted_groups_;
  bool is_group_work_ = false;
};

// The rows of `roster` that may be the person in a row of `other`.
Rows same_person(const Roster& roster, const RosterIndex& index, const Roster& other,
                 std::size_t row) {
  if (roster.has_canvas_ids() && other.has_canvas_ids()) {
    return index.with_system_id(other.system_id_of(row));
  }
  for (const std::string& handle : other.handles_of(row)) {
    if (Rows found = index.with_handle(handle); !found.empty()) return found;
  }
  return index.with_name(other.name_in(row));
}

void add_groups_from(const Roster& other, Roster& roster) {
  if (!other.has_groups()) {
    throw Error("{} lists the class, so {} must list groups, but it has no column Group or Team",
                roster.path().string(), other.path().string());
  }
  const RosterIndex index(roster);
  for (std::size_t row = 0; row < other.rows().size(); ++row) {
    const Rows found = same_person(roster, index, other, row);
    if (found.size() > 1) {
      throw Error("{} in {} fits several people in {}", other.name_in(row), other.path().string(),
                  roster.path().string());
    }
    if (!found.empty()) roster.add_groups(*found.begin(), other.groups_of(row));
  }
}

}  // namespace

Roster read_rosters(const Strings& paths, const std::string& grade_column) {
  if (paths.empty()) return {};
  std::vector<Roster> files;
  for (const std::string& path : paths) files.emplace_back(path, grade_column);
  std::ranges::stable_partition(files, [](const Roster& file) {
    return file.is_canvas_gradebook() || file.is_moodle_worksheet();
  });
  Roster& roster = files.front();
  if (!grade_column.empty() && !is_one_of(grade_column, roster.headings())) {
    throw Error("the roster {}: it has no column `{}`; the nearest is `{}`", roster.path().string(),
                grade_column, nearest(grade_column, roster.headings()));
  }
  for (std::size_t i = 1; i < files.size(); ++i) add_groups_from(files[i], roster);
  return std::move(roster);
}

Plausibility plausibility_on(const Roster& roster) {
  return [linker = Linker(roster)](const Owner& owner) {
    const Link link = linker.link({owner.name, owner.origin, owner.id});
    if (link.rows.empty()) return 0;
    return link.has_unlisted_members ? 1 : 2;
  };
}

void match_to_roster(const Roster& roster, std::vector<Student>& students) {
  if (!roster.rows().empty()) students = Matcher(roster, std::move(students)).students();
}

}  // namespace warpschool
