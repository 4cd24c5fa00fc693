// Facts: what pictures are drawn from. docs/pictures.md lists their kinds.
//
// A figure is a few facts that go with one finding, and is sent only when that finding is made. The
// trace is a stream of facts about the whole run, and is sent only if the parent asks for it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "schema/site.h"

namespace warpschool {

// A report takes no number to be larger.
inline constexpr std::int64_t kLargestInFact = std::int64_t{1} << 40U;

struct Fact {
  std::string kind;
  std::map<std::string, std::int64_t> numbers;
  std::map<std::string, std::string> words;
  Site site;
  std::vector<std::int64_t> list;

  // What is absent reads as 0, or as empty.
  std::int64_t number(const std::string& name) const {
    const auto found = numbers.find(name);
    return found == numbers.end() ? 0 : found->second;
  }
  std::string word(const std::string& name) const {
    const auto found = words.find(name);
    return found == words.end() ? "" : found->second;
  }
};

using Facts = std::vector<Fact>;

}  // namespace warpschool
