// An import overwrites whatever a column held, so a column is taken only if it is certainly this
// assignment's, and a maximum only if it has one reading.
#include "grade/grade_column.h"

#include <algorithm>
#include <functional>
#include <set>

#include "grade/names.h"
#include "os/error.h"
#include "os/pattern.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

using HeadingPredicate = std::function<bool(const std::string& heading)>;

Strings headings_that(const Roster& roster, const HeadingPredicate& fits) {
  Strings headings = roster.headings();
  std::erase_if(headings, std::not_fn(fits));
  return headings;
}

std::string listed(const Strings& texts) { return "`" + join(texts, "` and `") + "`"; }

std::optional<std::size_t> only_column(const Roster& roster, const HeadingPredicate& fits) {
  const Strings found = headings_that(roster, fits);
  if (found.empty()) return std::nullopt;
  if (found.size() > 1) {
    throw Error("the marks could go under {}. Name one with --grade-column, or remove the other",
                listed(found));
  }
  return std::ranges::find(roster.headings(), found[0]) - roster.headings().begin();
}

// Canvas heads an assignment's column with its title and its id: "Lab 1 (123)". Blackboard
// has "Lab 1 [Total Pts: 100 Score] |123".
std::string title_in(const std::string& heading) {
  static const Pattern kId(R"(\(\d+\)$|(?:\[[^\[\]]*\] *)?\| ?\d+$|\[Total Pts:[^\[\]]*\]$)");
  const std::optional<Match> id = kId.search(heading);
  return std::string(trim(heading.substr(0, id ? id->offset : heading.size())));
}

// They differ only in letter case, accents, spaces or punctuation, though "1.1" is not "11".
bool are_alike(const std::string& one, const std::string& other) {
  const auto squeezed = [](const std::string& text) {
    return replace_all(lower_case(text), " ", "");
  };
  return squeezed(one) == squeezed(other) ||
         (!folded(one).empty() && folded_words(one) == folded_words(other));
}

std::optional<std::size_t> column_by_title(const Roster& roster, const std::string& title) {
  const std::optional<std::size_t> exact = only_column(
      roster, [&](auto& heading) { return heading == title || title_in(heading) == title; });
  if (exact) return exact;
  // Such a column may be this assignment's, or another's.
  const Strings alike =
      headings_that(roster, [&](auto& heading) { return are_alike(title_in(heading), title); });
  if (alike.empty()) return std::nullopt;
  throw Error(
      "no assignment is called exactly `{}`, but there is {}. If the marks belong there, say so "
      "with --grade-column",
      title, listed(alike));
}

std::optional<std::size_t> column_index(const Roster& roster, const std::string& title,
                                        const std::string& chosen) {
  if (!chosen.empty()) return only_column(roster, [&](auto& heading) { return heading == chosen; });
  if (roster.is_canvas_gradebook() || roster.is_blackboard_gradebook()) {
    return column_by_title(roster, std::string(trim(title)));
  }
  if (!roster.is_moodle_worksheet()) return std::nullopt;
  return only_column(roster, [](auto& heading) { return folded(heading) == "grade"; });
}

std::optional<std::size_t> feedback_index(const Roster& roster, const std::string& chosen) {
  if (chosen.empty()) return roster.column({"feedbackcomments"});
  if (!roster.is_moodle_worksheet()) throw Error("--feedback-column is for Moodle's worksheet");
  const auto found = std::ranges::find(roster.headings(), chosen);
  if (found != roster.headings().end()) return found - roster.headings().begin();
  throw Error("it has no column `{}`; the nearest is `{}`", chosen,
              nearest(chosen, roster.headings()));
}

struct ParsedNumber {
  double value = 0;
  bool has_decimal_comma = false;
};

// "100", "100.00", "12,5", "1,000.00", "1.000,00" or "1 000,00". Empty for anything else.
std::optional<ParsedNumber> number_in(const std::string& cell) {
  static const Pattern kPlain(R"(^(\d{1,9})()(?:([.,])(\d{0,9}))?$)");
  static const Pattern kGrouped(R"(^(\d{1,3}([.,' ])\d{3})(?:(?!\2)([.,])(\d{0,9}))?$)");
  const std::string text = replace_all(cell, "\u202f", " ");
  std::optional<Match> match = kPlain.search(text);
  if (!match) match = kGrouped.search(text);
  if (!match) return std::nullopt;
  std::string whole = match->groups[1];
  std::erase_if(whole, [](char c) { return c < '0' || c > '9'; });
  return ParsedNumber{std::stod(whole + "." + match->groups[4]), match->groups[3] == ","};
}

// The cells that say what the marks are out of.
Strings maxima_of(const Roster& roster, std::optional<std::size_t> grade) {
  if (roster.is_blackboard_gradebook()) {
    static const Pattern kTotal(R"(\[[^\[\]:]*: *([^ \[\]]+)[^\[\]]*\][ |\d]*$)");
    const std::optional<Match> total =
        grade ? kTotal.search(roster.headings()[*grade]) : std::nullopt;
    return total ? Strings{total->groups[1]} : Strings{};
  }
  if (roster.is_canvas_gradebook() || !roster.points_possible().empty()) {
    if (!grade || roster.points_possible().empty()) return {};
    return {roster.points_possible()[*grade]};
  }
  std::optional<std::size_t> at = roster.column(
      {"maximumgrade", "maxgrade", "maximumpoints", "maxpoints", "pointspossible", "outof"});
  if (!at && roster.is_moodle_worksheet() && grade) {
    at = roster.column({"scale"});
    // In any language the grade is followed by its maximum, or by a scale with a step on each line.
    const Strings& first = roster.rows()[0];
    if (!at && !roster.column({"grade"}) && *grade + 1 < first.size() &&
        (number_in(first[*grade + 1]) || contains(first[*grade + 1], "\n"))) {
      at = *grade + 1;
    }
  }
  std::set<std::string> cells;
  for (const Strings& row : roster.rows()) cells.insert(at ? row[*at] : "");
  return {cells.begin(), cells.end()};
}

ParsedNumber read_maximum(const std::string& cell) {
  static const Pattern kOneOrAThousand(R"(^[1-9][.,]\d{3}$)");
  const std::optional<ParsedNumber> number = number_in(cell);
  if (!number || number->value == 0) {
    throw Error("it gives the maximum grade as `{}`, and marks need a number of points above 0",
                one_line(cell));
  }
  if (kOneOrAThousand.search(cell)) {
    throw Error("the maximum grade `{}` may have decimals or thousands. Write it without either",
                cell);
  }
  return *number;
}

}  // namespace

GradeColumn find_grade_column(const Roster& roster, const std::string& title,
                              const std::string& chosen, const std::string& feedback) try {
  GradeColumn column{column_index(roster, title, chosen)};
  column.feedback = feedback_index(roster, feedback);
  if (column.feedback && column.feedback == column.index) {
    throw Error("the marks and the feedback need a column each");
  }
  for (const std::string& cell : maxima_of(roster, column.index)) {
    if (cell.empty()) continue;
    const ParsedNumber maximum = read_maximum(cell);
    if (column.maximum.value_or(maximum.value) != maximum.value) {
      throw Error("it gives the maximum grade as both {:g} and {:g}", *column.maximum,
                  maximum.value);
    }
    column.maximum = maximum.value;
    column.has_decimal_comma = maximum.has_decimal_comma;
  }
  return column;
} catch (const Error& error) {
  return {.refusal = fmt::format("no import file is written for the roster {}: {}",
                                 roster.path().string(), error.what())};
}

}  // namespace warpschool
