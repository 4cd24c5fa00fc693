// What toml++ refuses is told in its own words, with any pasted character that may be the cause.
#include "course/toml_table.h"

#include "course/source.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr int kMostPoints = 1'000'000;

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

}  // namespace

void reject(const toml::source_region& where, std::string_view fault) {
  throw Error("{}:{}: {}", where.path ? *where.path : "", where.begin.line, fault);
}

toml::table parse_toml(const fs::path& path) {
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

}  // namespace warpschool
