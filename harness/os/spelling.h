// Suggests the word that a misspelt one was meant to be.
#pragma once

#include <string>
#include <string_view>

#include "os/text.h"

namespace warpschool {

// The candidate with the fewest edits from `word`; empty if there are no candidates.
std::string nearest(std::string_view word, const Strings& candidates);

}  // namespace warpschool
