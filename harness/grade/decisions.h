// Works out whom each override is about, and which of them holds for a student and a lesson.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "grade/gradebook.h"
#include "grade/overrides.h"
#include "grade/roster.h"

namespace warpschool {

class Decisions {
 public:
  enum Matter : std::uint8_t { kPoints, kDue, kSubmitted, kComment };
  // Whether an override may name somebody who is not there, as when one student is graded.
  enum class Strangers : std::uint8_t { kAreRefused, kArePassedOver };

  // Throws an Error for a line that fits nobody or several people, or that contradicts another.
  // The result refers to `lines`.
  Decisions(const std::vector<Override>& lines, const Gradebook& book, const Roster& roster,
            Strangers strangers);

  // The line that settles this for one lesson, or with none for the whole assignment. Null if there
  // is none. A student's own line comes before their group's.
  const Override* find(std::size_t row, std::optional<int> lesson, Matter matter) const;
  // The lesson's, or else the whole assignment's.
  const Override* find_either(std::size_t row, int lesson, Matter matter) const;

 private:
  // A row, a lesson, a matter, and whether the line names a group.
  using Key = std::tuple<std::size_t, std::optional<int>, Matter, bool>;

  void add(const Override& line, std::size_t row, bool is_groups, const std::string& name);

  std::map<Key, const Override*> lines_;
};

}  // namespace warpschool
