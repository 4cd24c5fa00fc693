// How late an answer is, by what the course system and the instructor say, and what that costs.
#pragma once

#include <optional>
#include <string>

#include "course/assignment.h"
#include "grade/moment.h"
#include "grade/overrides.h"
#include "grade/roster.h"
#include "grade/student.h"

namespace warpschool {

struct Lateness {
  bool is_late = false;
  std::string delay;   // "2 days 3 hours"; empty if that is not known
  double percent = 0;  // of the points earned, which it loses
  std::string doubt;   // why the penalty cannot be told
};

class Deadline {
 public:
  // Throws an Error if the policy names a column that the roster lacks. It refers to `roster`.
  Deadline(LatePolicy policy, const Roster& roster);

  // `due` and `submitted` are the overrides that say so, or null.
  Lateness of(const Student& student, const HandIn& answer, const Override* due,
              const Override* submitted) const;

 private:
  std::optional<Moment> time_of(const Student& student, const HandIn& answer) const;
  std::optional<Moment> extension_in_moodle(const Student& student) const;
  Lateness by_time(std::int64_t minutes) const;
  Lateness without_time(const Student& student, bool has_extension) const;

  LatePolicy policy_;
  const Roster& roster_;
  Moment due_;
  std::optional<std::size_t> times_;  // the roster's column
};

}  // namespace warpschool
