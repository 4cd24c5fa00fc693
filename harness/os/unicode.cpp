// UTF-8 is decoded here, since the C library's decoder depends on the locale.
#include "os/unicode.h"

#include <bit>
#include <utility>

#include "os/text.h"

namespace warpschool {
namespace {

// Unicode's Bidi_Control characters reorder what follows them, so that a line of code can be made
// to read as another (UAX #9). The two separators break a line where no compiler does.
bool rearranges_text(char32_t code) {
  return code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

bool is_printable(char32_t code) {
  const bool control =
      (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return !control && !surrogate && !rearranges_text(code) && code != 0xfffe && code != 0xffff &&
         code <= 0x10ffff;
}

struct Character {
  char32_t code;
  std::size_t bytes;
};

// The character that starts `bytes`. A byte that is not UTF-8 reads as a control character.
Character first_character(std::string_view bytes) {
  constexpr Character kInvalid{0, 1};
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1};
  if (length == 1 || length > 4 || length > bytes.size()) return kInvalid;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : bytes.substr(1, length - 1)) {
    if ((byte & 0xc0U) != 0x80) return kInvalid;
    code = (code << 6U) | (byte & 0x3fU);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kSmallest[length] ? Character{code, length} : kInvalid;
}

}  // namespace

std::string lookalike_in(std::string_view line) {
  constexpr std::pair<std::string_view, const char*> kLookalikes[] = {
      {"\u00a0", "a no-break space"},
      {"\u202f", "a no-break space"},
      {"\u3000", "a wide space"},
      {"\u200b", "an invisible space"},
      {"\ufeff", "an invisible space"},
      {"\u2018", "a curly quote"},
      {"\u2019", "a curly quote"},
      {"\u201c", "a curly quote"},
      {"\u201d", "a curly quote"},
      {"\u2013", "a dash in place of a minus"},
      {"\u2212", "a dash in place of a minus"},
      {"\uff1b", "a wide semicolon"}};
  for (const auto& [bytes, name] : kLookalikes) {
    if (contains(line, bytes)) return name;
  }
  return "";
}

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (bytes.starts_with("\r\n")) bytes.remove_prefix(1);
    const Character next = first_character(bytes);
    text += is_printable(next.code) ? bytes.substr(0, next.bytes) : "\ufffd";
    bytes.remove_prefix(next.bytes);
  }
  return text;
}

}  // namespace warpschool
