// The only user of toml++. A misspelt key would silently switch a rule off, so each table lists
// the keys that it may have.
#include "course/manifest.h"

#include <toml++/toml.h>

#include <cmath>
#include <sstream>

#include "course/source.h"
#include "os/error.h"
#include "os/spelling.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr double kStandardPoints = 10;
constexpr int kMostPoints = 1'000'000;

[[noreturn]] void reject(const toml::source_region& where, std::string_view fault) {
  throw Error("{}:{}: {}", where.path ? *where.path : "", where.begin.line, fault);
}

class Table {
 public:
  Table(const toml::node& node, const Strings& keys) : table_(node.as_table()) {
    if (table_ == nullptr) reject(node.source(), "expected a table");
    for (const auto& [key, value] : *table_) {
      if (is_one_of(key.str(), keys)) continue;
      reject(value.source(), fmt::format("unknown key `{}`; the nearest is `{}`", key.str(),
                                         nearest(key.str(), keys)));
    }
  }

  void require(bool holds, std::string_view fault) const {
    if (!holds) reject(table_->source(), fault);
  }

  bool has(std::string_view key) const { return table_->contains(key); }

  template <class T>
  std::optional<T> get(std::string_view key, std::string_view kind) const {
    const toml::node* node = table_->get(key);
    if (node == nullptr) return std::nullopt;
    std::optional<T> value = node->value<T>();
    if (!value) reject(node->source(), fmt::format("`{}` must be {}", key, kind));
    return value;
  }

  std::optional<double> number(std::string_view key) const { return get<double>(key, "a number"); }

  std::string optional_text(std::string_view key) const {
    return get<std::string>(key, "a string").value_or("");
  }

  std::string text(std::string_view key) const {
    require(has(key), fmt::format("`{}` is missing", key));
    return optional_text(key);
  }

  std::vector<const toml::node*> list(std::string_view key) const {
    std::vector<const toml::node*> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_array()) reject(node->source(), fmt::format("`{}` must be a list", key));
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }

  Strings texts(std::string_view key) const {
    Strings items;
    for (const toml::node* item : list(key)) items.push_back(text_of(*item, key));
    return items;
  }

  std::map<std::string, std::string> texts_by_name(std::string_view key) const {
    std::map<std::string, std::string> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_table()) reject(node->source(), fmt::format("`{}` must be a table", key));
    for (const auto& [name, item] : *node->as_table()) items.emplace(name, text_of(item, key));
    return items;
  }

  std::map<std::string, std::size_t> counts_by_name(std::string_view key, std::size_t most) const {
    std::map<std::string, std::size_t> items;
    const toml::node* node = table_->get(key);
    if (node == nullptr) return items;
    if (!node->is_table()) reject(node->source(), fmt::format("`{}` must be a table", key));
    for (const auto& [name, item] : *node->as_table()) {
      const std::size_t count = items[std::string(name.str())] = item.value_or(std::size_t{0});
      if (count >= 1 && count <= most) continue;
      reject(item.source(), fmt::format("`{}` must hold numbers from 1 to {}", key, most));
    }
    return items;
  }

 private:
  static std::string text_of(const toml::node& item, std::string_view key) {
    if (!item.is_string()) reject(item.source(), fmt::format("`{}` must hold strings", key));
    return std::string(trim(item.as_string()->get()));
  }

  const toml::table* table_;
};

// toml++ recurses on each part of a dotted key, and a key lies on one line.
void require_short_lines(const Source& source) {
  constexpr std::size_t kLongestLine = 10'000;
  const std::string& text = source.text;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (end - start <= kLongestLine) continue;
    throw Error("{}:{}: the line is longer than {} bytes", display_path(source.path),
                line_number_at(text, start), kLongestLine);
  }
}

toml::table parse(const fs::path& path) {
  const Source source = read_source(path);
  require_short_lines(source);
  try {
    return toml::parse(source.text, display_path(path));
  } catch (const toml::parse_error& error) {
    const std::string_view line = line_of(source.text, static_cast<int>(error.source().begin.line));
    std::string fault(error.description());
    if (const std::string lookalike = lookalike_in(line); !lookalike.empty()) {
      fault += fmt::format(" (the line has {})", lookalike);
    }
    reject(error.source(), fault);
  }
}

double to_points(const toml::node& node) {
  const double worth = node.value<double>().value_or(-1);
  if (worth >= 0 && worth <= kMostPoints) return worth;
  reject(node.source(),
         fmt::format("points are a number from 0 to {}, with no quotes", kMostPoints));
}

// Which functions there are depends on the toolkit, so the judge checks the measures of calls.
Measure to_measure(const toml::node& node) {
  const auto is_for_rules = [](const Measure& measure) {
    return policy_of(measure.kind).source != MeasurePolicy::kTimedGpuRun;
  };
  const std::string name(trim(node.value_or(std::string_view())));
  const std::optional<Measure> measure = measure_called(name);
  if (measure && is_for_rules(*measure)) return *measure;
  Strings known;
  for (const Measure& each : fixed_measures()) {
    if (is_for_rules(each)) known.push_back(name_of(each));
  }
  const std::size_t function = name.find("cuda");
  if (function != std::string::npos)
    known.push_back(name_of({Measure::kCalls, 0, name.substr(function)}));
  reject(node.source(),
         fmt::format("unknown measure `{}`; the nearest is `{}`", name, nearest(name, known)));
}

Rule to_rule(const toml::node& node) {
  const Table table(node, {"name", "measures", "at_least", "at_most", "of_reference", "cases",
                           "message", "help"});
  Rule rule{table.text("name"),
            {},
            table.number("at_least"),
            table.number("at_most"),
            table.get<bool>("of_reference", "true or false").value_or(false),
            table.optional_text("cases"),
            table.text("message"),
            table.optional_text("help"),
            static_cast<int>(node.source().begin.line)};
  table.require(!table.texts("measures").empty(), "a rule needs `measures`");
  for (const toml::node* each : table.list("measures")) rule.measures.push_back(to_measure(*each));
  table.require(rule.at_least || rule.at_most, "a rule needs `at_least` or `at_most`");
  table.require(std::isfinite(rule.at_least.value_or(0)) && std::isfinite(rule.at_most.value_or(0)),
                "a rule's bounds must be finite");
  return rule;
}

Pattern to_pattern(const toml::node& node, const std::string& expression) {
  try {
    return Pattern(expression);
  } catch (const Error& error) {
    reject(node.source(), error.what());
  }
}

StyleNote to_note(const toml::node& node) {
  const Table table(node, {"name", "pattern", "message", "help"});
  return {table.text("name"), to_pattern(node, table.text("pattern")), table.text("message"),
          table.optional_text("help")};
}

std::vector<Edit> edits_of(const Table& table) {
  table.require(table.has("edits") != table.has("from"), "give either `edits` or `from` and `to`");
  if (table.has("from")) return {{table.text("from"), table.text("to")}};
  std::vector<Edit> edits;
  for (const toml::node* node : table.list("edits")) {
    const Table edit(*node, {"from", "to"});
    edits.push_back({edit.text("from"), edit.text("to")});
  }
  return edits;
}

Mistake to_mistake(const toml::node& node) {
  const Table table(node, {"name", "edits", "from", "to", "finding", "line", "pattern", "rule"});
  return {table.text("name"), edits_of(table), table.text("finding"), table.optional_text("line"),
          table.optional_text(table.has("rule") ? "rule" : "pattern")};
}

Answer to_answer(const toml::node& node) {
  const Table table(node, {"name", "edits", "from", "to", "note"});
  return {table.text("name"), edits_of(table), table.optional_text("note")};
}

}  // namespace

Manifest read_manifest(const fs::path& path) {
  const toml::table document = parse(path);
  const Table table(document, {"title", "points", "hints", "rule", "advice", "note", "nvcc_flags",
                               "compute_capability", "first_hint", "worked_example"});
  Manifest manifest{table.text("title"),
                    table.has("points") ? to_points(*document.get("points")) : kStandardPoints,
                    table.texts("hints")};
  manifest.nvcc_flags = table.texts("nvcc_flags");
  manifest.compute_capability = table.get<int>("compute_capability", "a whole number").value_or(0);
  manifest.first_hints = table.counts_by_name("first_hint", manifest.hints.size());
  manifest.worked_example = table.get<bool>("worked_example", "true or false").value_or(false);
  manifest.advice = table.texts_by_name("advice");
  for (const toml::node* node : table.list("rule")) manifest.rules.push_back(to_rule(*node));
  for (const toml::node* node : table.list("note")) manifest.notes.push_back(to_note(*node));
  return manifest;
}

Variants read_variants(const fs::path& path) {
  const toml::table document = parse(path);
  const Table table(document, {"blank", "mistake", "answer", "harmless"});
  Variants variants;
  for (const toml::node* node : table.list("blank")) {
    for (const Edit& edit : edits_of(Table(*node, {"edits", "from", "to"}))) {
      variants.blanks.push_back(edit);
    }
  }
  for (const toml::node* node : table.list("mistake")) {
    variants.mistakes.push_back(to_mistake(*node));
  }
  for (const toml::node* node : table.list("answer")) variants.answers.push_back(to_answer(*node));
  for (const toml::node* node : table.list("harmless")) {
    const Table entry(*node, {"mutant", "why"});
    variants.harmless.push_back({entry.text("mutant"), entry.text("why")});
  }
  return variants;
}

Assignment read_assignment(const fs::path& path) {
  const toml::table document = parse(path);
  const Table table(document, {"title", "partial_credit", "points"});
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
