// All of these work on bytes, and none depends on the locale.
#include "os/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>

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

void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_one_of(std::string_view word, const Strings& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  // Not in place, which would move the rest of the text once for every match.
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done == 0) return text;
  return result.append(text, done);
}

std::string_view line_of(std::string_view text, int number) {
  if (number < 1) return {};
  for (; number > 1; --number) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

int line_number_at(std::string_view text, std::size_t offset) {
  text = text.substr(0, offset);
  return 1 + static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

std::optional<int> to_int(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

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
