// Words are compared by their Levenshtein distance in bytes, computed one row at a time.
#include "os/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace warpschool {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t kCompared = 100;
  word = word.substr(0, kCompared);
  const auto closer = [&](std::string_view a, std::string_view b) {
    return edit_distance(word, a.substr(0, kCompared)) <
           edit_distance(word, b.substr(0, kCompared));
  };
  const auto best = std::min_element(candidates.begin(), candidates.end(), closer);
  return best == candidates.end() ? "" : *best;
}

}  // namespace warpschool
