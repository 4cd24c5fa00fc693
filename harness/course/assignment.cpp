// docs/grading.md describes every key.
#include "course/assignment.h"

#include <sstream>

#include "course/toml_table.h"

namespace warpschool {
namespace {

// TOML has dates and times of its own, and people also put them in quotes.
std::string date_text(const toml::node& node) {
  std::ostringstream text;
  if (node.is_date()) text << node.as_date()->get();
  if (node.is_date_time()) text << node.as_date_time()->get();
  if (node.is_string()) text << node.as_string()->get();
  if (text.str().empty()) reject(node.source(), "`due` must be like 2026-03-01 23:59:00");
  return text.str();
}

LatePolicy read_late_policy(const toml::node& node) {
  const TomlTable table(node, {"due", "grace_minutes", "percent", "percent_per_day", "most_percent",
                               "submitted_column"});
  const auto amount = [&](const char* key, double usual, double most) {
    const double value = table.number(key).value_or(usual);
    table.require(value >= 0 && value <= most, fmt::format("`{}` must be from 0 to {}", key, most));
    return value;
  };
  constexpr int kMinutesOfYear = 365 * 24 * 60;
  table.require(table.has("due"), "[late] needs a deadline, such as due = 2026-03-01 23:59:00");
  table.require(table.has("percent") || table.has("percent_per_day"),
                "[late] needs `percent` or `percent_per_day`");
  return {date_text(*node.as_table()->get("due")),
          amount("grace_minutes", 0, kMinutesOfYear),
          amount("percent", 0, 100),
          amount("percent_per_day", 0, 100),
          amount("most_percent", 100, 100),
          table.optional_text("submitted_column")};
}

}  // namespace

Assignment read_assignment(const fs::path& path) {
  const toml::table document = parse_toml(path);
  const TomlTable table(document, {"title", "partial_credit", "points", "late"});
  Assignment assignment{table.optional_text("title"),
                        table.get<bool>("partial_credit", "true or false").value_or(false)};
  if (table.has("late")) assignment.late = read_late_policy(*document.get("late"));
  if (assignment.late && !table.has("points")) return assignment;
  const toml::table* points = document["points"].as_table();
  table.require(points != nullptr && !points->empty(), "it needs [points], with lines like 2 = 10");
  for (const auto& [lesson, node] : *points) assignment.points.emplace(lesson, to_points(node));
  return assignment;
}

std::string to_toml(const Assignment& assignment) {
  toml::table points;
  for (const auto& [lesson, worth] : assignment.points) points.insert(lesson, worth);
  std::ostringstream text;
  text << toml::table{{"title", assignment.title},
                      {"partial_credit", assignment.partial_credit},
                      {"points", points}}
       << '\n';
  return text.str();
}

}  // namespace warpschool
