// The time is found first, then the date in what is left. Nothing is guessed: a wrong month would
// cost a student their marks.
#include "grade/moment.h"

#include <chrono>

#include "grade/names.h"
#include "os/error.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

constexpr int kMinutesOfDay = 24 * 60;

int number(const std::string& digits) { return to_int(digits).value_or(0); }

std::chrono::year_month_day date_of(int year, int month, int day) {
  return std::chrono::year(year) / month / day;
}

// From 1; 0 for another word. In English, German, French, Spanish, Italian, Portuguese and Dutch.
int month_called(const std::string& word) {
  static const Strings kMonths = {
      "january jan januar janvier enero gennaio janeiro januari",
      "february feb februar fevrier febrero febbraio fevereiro februari",
      "march mar marz mars marzo marco maart",
      "april apr avril abril aprile",
      "may mai mayo maggio maio mei",
      "june jun juni juin junio giugno junho",
      "july jul juli juillet julio luglio julho",
      "august aug aout agosto augustus",
      "september sep sept septembre septiembre settembre setembro",
      "october oct oktober octobre octubre ottobre outubro",
      "november nov novembre noviembre novembro",
      "december dec dezember decembre diciembre dicembre dezembro"};
  for (std::size_t i = 0; i < kMonths.size(); ++i) {
    if (is_one_of(word, split(kMonths[i], ' '))) return static_cast<int>(i) + 1;
  }
  return 0;
}

std::chrono::year_month_day date_in_words(const std::string& text) {
  int year = 0;
  int month = 0;
  int day = 0;
  int numbers = 0;
  for (const std::string& word : folded_words(text)) {
    if (month_called(word) != 0) month = month_called(word);
    if (!to_int(word)) continue;
    (word.size() == 4 ? year : day) = std::min(number(word), word.size() == 4 ? 9999 : 99);
    ++numbers;
  }
  if (numbers != 2 || year == 0 || month == 0) throw Error("is not a date such as 2026-03-01");
  return date_of(year, month, day);
}

std::chrono::year_month_day date_in(const std::string& text) {
  static const Pattern kYearFirst(R"(^(\d{4})[-/](\d\d?)[-/](\d\d?)[ ,T]*$)");
  static const Pattern kYearLast(R"(^(\d\d?)([-./])(\d\d?)\2(\d{4}|\d\d)[ ,]*$)");
  if (const std::optional<Match> match = kYearFirst.search(text)) {
    return date_of(number(match->groups[1]), number(match->groups[2]), number(match->groups[3]));
  }
  const std::optional<Match> match = kYearLast.search(text);
  if (!match) return date_in_words(text);
  const int first = number(match->groups[1]);
  const int second = number(match->groups[3]);
  const int year = number(match->groups[4]) + (match->groups[4].size() == 2 ? 2000 : 0);
  if (match->groups[2] == "." || first > 12 || first == second) return date_of(year, second, first);
  if (second > 12) return date_of(year, first, second);
  throw Error("may have the day or the month first; write it as 2026-03-01");
}

// "Z", "UTC", "+01:00" or "-0800". Empty for no text.
std::optional<int> offset_in(const std::string& text) {
  static const Pattern kOffset(R"(^(?:Z|UTC|GMT|(?:UTC|GMT)?([-+])(\d\d):?(\d\d)?)$)");
  if (text.empty()) return std::nullopt;
  const std::optional<Match> match = kOffset.search(text);
  if (!match) throw Error("has `{}` after the time, which is no offset such as +01:00", text);
  const int minutes = 60 * number(match->groups[2]) + number(match->groups[3]);
  return match->groups[1] == "-" ? -minutes : minutes;
}

}  // namespace

Moment read_moment(std::string_view text, DateAlone date_alone) try {
  static const Pattern kTime(
      R"((\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? *(?:([AaPp])\.? ?[Mm]\.?)?(.*)$)");
  std::string date(trim(replace_all(one_line(text), "\u202f", " ")));
  Moment moment{kMinutesOfDay - 1};
  if (const std::optional<Match> time = kTime.search(date)) {
    const Strings& part = time->groups;
    const std::string half = lower_case(part[3]);
    int hour = number(part[1]);
    if (hour > (half.empty() ? 23 : 12) || number(part[2]) > 59) throw Error("has no such time");
    if (!half.empty()) hour = hour % 12 + (half == "p" ? 12 : 0);
    moment = {60 * hour + number(part[2]), offset_in(std::string(trim(part[4])))};
    date.resize(time->offset);
  }
  const std::chrono::year_month_day day = date_in(date);
  if (!day.ok()) throw Error("is no day of the calendar");
  if (!contains(text, ":") && date_alone == DateAlone::kIsRefused)
    throw Error("has no time of day");
  moment.minutes += std::chrono::sys_days(day).time_since_epoch().count() * kMinutesOfDay;
  return moment;
} catch (const Error& error) {
  throw Error("`{}` {}", one_line(text), error.what());
}

std::int64_t minutes_after(const Moment& moment, const Moment& due) {
  if (moment.offset && !due.offset) {
    throw Error("the time of handing in has an offset from UTC, and the deadline has none");
  }
  return moment.minutes - due.minutes - (moment.offset ? *moment.offset - *due.offset : 0);
}

std::string delay_text(std::int64_t minutes) {
  Strings parts;
  if (minutes >= kMinutesOfDay) parts.push_back(counted(minutes / kMinutesOfDay, "day"));
  if (minutes / 60 % 24 != 0) parts.push_back(counted(minutes / 60 % 24, "hour"));
  if (minutes % 60 != 0) parts.push_back(counted(minutes % 60, "minute"));
  return join(parts, " ");
}

}  // namespace warpschool
