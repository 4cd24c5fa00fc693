// Tells code from comments and literals, as the first phases of a C++ compiler do.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

struct Code {
  // Spliced lines are joined, literals emptied, and each run of spaces and comments is one space.
  // Other line breaks stay.
  std::string text;
  // For each character of `text`, its offset in the source.
  std::vector<std::size_t> origins;
};

Code strip_to_code(std::string_view source);

bool is_word_character(char c);

}  // namespace warpschool
