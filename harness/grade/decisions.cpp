// A name exactly as in grades.csv is that student's. Any other key is looked up as a name, an id,
// an address and a group at once, and must fit just one of them.
#include "grade/decisions.h"

#include <algorithm>
#include <set>

#include "grade/names.h"
#include "grade/roster_index.h"
#include "os/error.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

using Rows = std::set<std::size_t>;

struct Named {
  Rows rows;
  bool is_group = false;
};

class Directory {
 public:
  Directory(const Gradebook& book, const Roster& roster) : book_(book), index_(roster) {
    for (std::size_t row = 0; row < book.rows.size(); ++row) {
      const Student& student = *book.rows[row].student;
      exact_[book.rows[row].name].insert(row);
      exact_[student.name].insert(row);
      for (const std::string& key : {book.rows[row].name, student.name, student.id}) {
        folded_[folded(key)].insert(row);
      }
      if (student.roster_row) by_roster_row_[*student.roster_row].insert(row);
    }
    folded_.erase("");
  }

  // No rows if it fits nobody.
  Named find(const Strings& keys) const {
    Named named = find(keys[0]);
    for (std::size_t i = 1; i < keys.size(); ++i) {
      const Rows others = find(keys[i]).rows;
      std::erase_if(named.rows, [&](std::size_t row) { return !others.contains(row); });
      named.is_group = false;
    }
    if (named.is_group || named.rows.size() < 2) return named;
    Strings names;
    for (const std::size_t row : named.rows) names.push_back(book_.rows[row].name);
    throw Error("`{}` fits {}; give an id, a user name or an email address", one_line(keys[0]),
                one_line(join(names, " and ")));
  }

 private:
  void add_people(const RosterIndex::Rows& people, Rows& rows) const {
    for (const std::size_t person : people) {
      const auto found = by_roster_row_.find(person);
      if (found != by_roster_row_.end()) rows.insert(found->second.begin(), found->second.end());
    }
  }

  Named find(const std::string& key) const {
    if (exact_.contains(key)) return {exact_.at(key)};
    Rows people = folded_.contains(folded(key)) ? folded_.at(folded(key)) : Rows{};
    for (const RosterIndex::Rows& found :
         {index_.with_system_id(key), index_.with_handle(key), index_.with_name(key)}) {
      add_people(found, people);
    }
    const RosterIndex::Groups groups = index_.groups_called(key);
    if (groups.empty()) return {people};
    if (groups.size() > 1 || !people.empty()) {
      throw Error("`{}` fits both the group {} and {}", one_line(key), one_line(*groups.begin()),
                  people.empty() ? one_line(*groups.rbegin()) : book_.rows[*people.begin()].name);
    }
    add_people(index_.members_of(*groups.begin()), people);
    return {people, true};
  }

  const Gradebook& book_;
  RosterIndex index_;
  std::map<std::string, Rows> exact_;
  std::map<std::string, Rows> folded_;
  std::map<std::size_t, Rows> by_roster_row_;
};

// What a line says of a matter, in a form that can be compared. Empty if nothing.
std::string ruling_of(const Override& line, Decisions::Matter matter) {
  const auto text_of = [](const std::optional<Moment>& moment) {
    return moment ? fmt::format("{} {}", moment->minutes, moment->offset.value_or(0)) : "";
  };
  switch (matter) {
    case Decisions::kPoints:
      return points_text(line.points) + (line.is_percentage ? "%" : "");
    case Decisions::kDue:
      return line.is_never_late ? "any" : text_of(line.due);
    case Decisions::kSubmitted:
      return text_of(line.submitted);
    default:
      return line.comment;
  }
}

}  // namespace

Decisions::Decisions(const std::vector<Override>& lines, const Gradebook& book,
                     const Roster& roster, Strangers strangers) {
  if (lines.empty()) return;
  const Directory directory(book, roster);
  for (const Override& line : lines) try {
      const Named named = directory.find(line.keys);
      if (named.rows.empty() && strangers == Strangers::kAreRefused) {
        Strings names;
        for (const Gradebook::Row& row : book.rows) names.push_back(row.name);
        throw Error("nobody in the class is `{}`; the nearest is `{}`",
                    one_line(join(line.keys, "` and `")), nearest(one_line(line.keys[0]), names));
      }
      for (const std::size_t row : named.rows) add(line, row, named.is_group, book.rows[row].name);
    } catch (const Error& error) {
      throw Error("{}: {}", line.place, error.what());
    }
}

void Decisions::add(const Override& line, std::size_t row, bool is_groups,
                    const std::string& name) {
  for (const Matter matter : {kPoints, kDue, kSubmitted, kComment}) {
    const std::string ruling = ruling_of(line, matter);
    if (ruling.empty()) continue;
    const Override& first =
        *lines_.emplace(Key{row, line.lesson, matter, is_groups}, &line).first->second;
    if (matter != kComment && ruling_of(first, matter) != ruling) {
      throw Error("it contradicts {} about {}; remove one of them", first.place, name);
    }
  }
}

const Override* Decisions::find(std::size_t row, std::optional<int> lesson, Matter matter) const {
  for (const bool is_groups : {false, true}) {
    const auto found = lines_.find({row, lesson, matter, is_groups});
    if (found != lines_.end()) return found->second;
  }
  return nullptr;
}

const Override* Decisions::find_either(std::size_t row, int lesson, Matter matter) const {
  const Override* own = find(row, lesson, matter);
  return own != nullptr ? own : find(row, std::nullopt, matter);
}

}  // namespace warpschool
