// The C library's iconv knows which letter lies under an accent.
#include "grade/names.h"

#include <cstring>
#include <cwctype>

#include "os/encoding.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

// Scripts other than Latin have no plain spelling, and stay as they are.
std::string plain_spelling(wchar_t letter) {
  const auto lower = static_cast<wchar_t>(std::towlower(static_cast<wint_t>(letter)));
  if (lower < 0x80) return {static_cast<char>(lower)};
  const std::string_view bytes(reinterpret_cast<const char*>(&lower), sizeof lower);
  const std::string plain = convert_encoding(bytes, "WCHAR_T", "ASCII//TRANSLIT").value_or("?");
  return plain == "?" ? convert_encoding(bytes, "WCHAR_T").value_or("") : plain;
}

}  // namespace

Strings folded_words(std::string_view name) {
  // Far longer than a name, and as long as a path in an archive can be.
  constexpr std::size_t kMostBytes = 4096;
  const std::string wide =
      convert_encoding(printable(name.substr(0, kMostBytes)), "UTF-8", "WCHAR_T").value_or("");
  Strings words(1);
  for (std::size_t at = 0; at < wide.size(); at += sizeof(wchar_t)) {
    wchar_t letter = 0;
    std::memcpy(&letter, &wide[at], sizeof letter);
    for (const unsigned char byte : plain_spelling(letter)) {
      if (byte >= 0x80 || std::isalnum(byte) != 0) {
        words.back() += static_cast<char>(byte);
      } else if (byte != '\'' && !words.back().empty()) {
        words.emplace_back();
      }
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string folded(std::string_view name) { return join(folded_words(name), ""); }

std::string one_line(std::string_view text) {
  constexpr std::size_t kMaxBytes = 400;
  const std::string line = printable(text.substr(0, kMaxBytes));
  return replace_all(replace_all(line, "\n", " "), "\t", " ") +
         (text.size() > kMaxBytes ? "..." : "");
}

}  // namespace warpschool
