// Blackboard's file names and Moodle's worksheet give times. Canvas's download only marks what is
// late. A file's own date is never used: copying changes it, and a student can set it.
#include "grade/lateness.h"

#include <algorithm>

#include "grade/names.h"
#include "os/error.h"
#include "os/pattern.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

// Moodle writes a dash for no time.
std::optional<Moment> moment_in_cell(const std::string& cell) {
  if (cell.empty() || cell == "-") return std::nullopt;
  return read_moment(cell, DateAlone::kIsRefused);
}

}  // namespace

Deadline::Deadline(LatePolicy policy, const Roster& roster)
    : policy_(std::move(policy)),
      roster_(roster),
      times_(roster.column({"lastmodifiedsubmission", "submitted", "submittedat", "submissiontime",
                            "submissiondate", "datesubmitted"})) {
  try {
    due_ = read_moment(policy_.due, DateAlone::kMeansItsEnd);
  } catch (const Error& error) {
    throw Error("the deadline under [late]: {}", error.what());
  }
  const std::string& heading = policy_.submitted_column;
  if (heading.empty()) return;
  const Strings& headings = roster.headings();
  if (headings.empty()) throw Error("submitted_column names a column of the --roster");
  if (!is_one_of(heading, headings)) {
    throw Error("the roster {}: it has no column `{}`; the nearest is `{}`", roster.path().string(),
                heading, nearest(heading, headings));
  }
  times_ = std::ranges::find(headings, heading) - headings.begin();
}

std::optional<Moment> Deadline::time_of(const Student& student, const HandIn& answer) const {
  if (!answer.time.empty()) return read_moment(answer.time, DateAlone::kIsRefused);
  if (!times_ || !student.roster_row) return std::nullopt;
  return moment_in_cell(roster_.rows()[*student.roster_row][*times_]);
}

// The worksheet tells of an extension in the status, and of a user's or a group's own deadline in a
// column that it has only if somebody has one.
std::optional<Moment> Deadline::extension_in_moodle(const Student& student) const {
  static const Pattern kGranted(R"(Extension granted until:? *(.*?\d:\d\d(?: ?[AaPp][Mm])?))");
  if (!roster_.is_moodle_worksheet()) return std::nullopt;
  const std::optional<Match> granted =
      kGranted.search(roster_.cell(student.roster_row, {"status"}));
  return moment_in_cell(granted ? granted->groups[1]
                                : roster_.cell(student.roster_row, {"duedate"}));
}

Lateness Deadline::by_time(std::int64_t minutes) const {
  constexpr std::int64_t kMinutesOfDay = 24 * 60;
  if (static_cast<double>(minutes) <= policy_.grace_minutes) return {};
  const std::int64_t days_begun = (minutes + kMinutesOfDay - 1) / kMinutesOfDay;
  const double percent =
      policy_.percent + policy_.percent_per_day * static_cast<double>(days_begun);
  return {true, delay_text(minutes), std::min(percent, policy_.most_percent)};
}

Lateness Deadline::without_time(const Student& student, bool has_extension) const {
  if (student.origin != Origin::kCanvas) {
    return {.doubt = "neither the download nor the roster says when it was handed in"};
  }
  if (!student.late) return {};
  if (has_extension || policy_.percent_per_day > 0 || policy_.grace_minutes > 0) {
    return {.is_late = true, .doubt = "Canvas marks it as late, but does not say by how much"};
  }
  return {true, "", std::min(policy_.percent, policy_.most_percent)};
}

Lateness Deadline::of(const Student& student, const HandIn& answer, const Override* due,
                      const Override* submitted) const try {
  if (due != nullptr && due->is_never_late) return {};
  const std::optional<Moment> time =
      submitted != nullptr ? submitted->submitted : time_of(student, answer);
  if (!time) return without_time(student, due != nullptr);
  const auto minutes_past = [&](Moment deadline) {
    if (!deadline.offset) deadline.offset = due_.offset;
    Moment local = *time;
    if (!local.offset) local.offset = due_.offset;
    return minutes_after(local, deadline);
  };
  if (due != nullptr) return by_time(minutes_past(*due->due));
  const std::optional<Moment> extension = extension_in_moodle(student);
  return by_time(std::min(minutes_past(due_), minutes_past(extension.value_or(due_))));
} catch (const Error& error) {
  return {.is_late = student.late, .doubt = error.what()};
}

}  // namespace warpschool
