// First each submission is linked to the rows that its name and number point to. Then each row gets
// the marks of the one submission that is linked to it; with two, it gets neither.
#include "grade/matching.h"

#include <algorithm>

#include "grade/linker.h"
#include "os/error.h"

namespace warpschool {
namespace {

class Matcher {
 public:
  Matcher(const Roster& roster, std::vector<Student> submissions)
      : roster_(roster), submissions_(std::move(submissions)), claims_(roster.rows().size()) {
    const RosterIndex index(roster);
    for (const Student& submission : submissions_) {
      Link link = link_to_roster(submission, roster, index);
      if (!is_usual_prefix(link.prefix)) link = {};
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
  // `lab1-red` is group Red's among other `lab1-` folders, but a stray `joe-red` is not.
  bool is_usual_prefix(const std::string& prefix) const {
    if (prefix.empty()) return true;
    const auto has_it = [&](const Student& other) { return other.name.starts_with(prefix); };
    return 2 * std::ranges::count_if(submissions_, has_it) >= std::ssize(submissions_);
  }

  Student linked(std::size_t submission, std::size_t row) const {
    Student student = submissions_[submission];
    const Link& link = links_[submission];
    student.roster_row = row;
    student.group = link.group;
    if (student.origin != Origin::kFolder || !link.group.empty()) {
      student.name = roster_.name_in(row);
    }
    if (student.origin == Origin::kFolder || !link.group.empty()) student.username.clear();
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

}  // namespace

void match_to_roster(const Roster& roster, std::vector<Student>& students) {
  if (!roster.rows().empty()) students = Matcher(roster, std::move(students)).students();
}

}  // namespace warpschool
