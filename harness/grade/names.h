// People's names, as other systems spell and encode them. Needs the locale that main() sets.
#pragma once

#include <string>
#include <string_view>

#include "os/text.h"

namespace warpschool {

// The words of a name in lower case, without accents, however those were composed.
Strings folded_words(std::string_view name);

// Those words run together: "O'Neil, José" gives "oneiljose".
std::string folded(std::string_view name);

// Printable, on one line, and cut to a length that fits a table.
std::string one_line(std::string_view text);

}  // namespace warpschool
