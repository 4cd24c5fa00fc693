// Recognises the shapes that wrong results often take. The shape points at the cause better than
// any list of numbers, and a lesson can give advice for it by name.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "judge/compare.h"

namespace warpschool {

// By evidence::WrongPattern::Shape, as lessons and reports know them.
inline constexpr std::array<std::string_view, evidence::WrongPattern::kEdgesWrong + 1>
    kPatternNames = {"nothing-written", "all-zero",       "all-nan",   "first-row-only",
                     "tail-untouched",  "transposed",     "shifted",   "scaled",
                     "tail-wrong",      "partly-written", "one-field", "edges-wrong"};

// For outputs that differ somewhere.
std::optional<evidence::WrongPattern> find_pattern(const Comparison& values);

}  // namespace warpschool
