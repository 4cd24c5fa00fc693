// docs/grading.md describes every key.
#include "course/assignment.h"

#include <sstream>

#include "course/toml_table.h"

namespace warpschool {

Assignment read_assignment(const fs::path& path) {
  const toml::table document = parse_toml(path);
  const TomlTable table(document, {"title", "partial_credit", "points"});
  Assignment assignment{table.optional_text("title"),
                        table.get<bool>("partial_credit", "true or false").value_or(false)};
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
