// Characters that mislead a reader or a terminal: finding them, and making text safe to show.
#pragma once

#include <string>
#include <string_view>

namespace warpschool {

// Names a character in `line` that passes for a plain one, as text from a web page or a word
// processor has them: "a no-break space". Empty if there is none.
std::string lookalike_in(std::string_view line);

// Valid UTF-8 that is safe for a terminal, XML and JSON. Control characters other than tab and
// line feed, those that change the direction of text, and bytes that are not UTF-8, become U+FFFD.
std::string printable(std::string_view bytes);

}  // namespace warpschool
