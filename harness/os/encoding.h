// Turns bytes in other encodings into UTF-8, with the C library's iconv.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpschool {

// Encodings are named as for iconv. Empty unless all of `bytes` is valid in the first.
std::optional<std::string> convert_encoding(std::string_view bytes, const char* from,
                                            const char* to = "UTF-8");

// The text of a file as an editor saved it: without a byte-order mark, in UTF-8 if the mark said
// UTF-16, and with a line feed at the end of each line. Any other bytes stay as they are.
std::string decode_text(std::string bytes);

// The same with the line ends as they are, for text that is to be written back.
std::string decode_keeping_line_ends(std::string bytes);

}  // namespace warpschool
