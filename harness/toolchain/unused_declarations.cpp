// This is what bundlers call tree shaking. The text is split into the declarations of its
// namespaces. A name that is used keeps every declaration of it, so no overload or specialisation
// is lost, and all the names in those are then used too.
//
// Only a header's functions, classes, aliases and templates can go. The file's own text, operators,
// plain variables and whatever is not recognised always stay.
#include "toolchain/unused_declarations.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace warpschool {
namespace {

using Words = std::span<const std::string_view>;

// The compiler looks these up by itself: for a launch, a range's loop or a structured binding.
constexpr std::array<std::string_view, 14> kImplicitNames = {"__cudaPushCallConfiguration",
                                                             "cudaGetParameterBufferV2",
                                                             "cudaLaunchDeviceV2",
                                                             "dim3",
                                                             "uint3",
                                                             "vprintf",
                                                             "begin",
                                                             "end",
                                                             "get",
                                                             "tuple_size",
                                                             "tuple_element",
                                                             "initializer_list",
                                                             "type_info",
                                                             "align_val_t"};

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_identifier(std::string_view word) {
  return !word.empty() && word[0] > '9' && is_word_character(word[0]);
}

std::size_t end_of_literal(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && text[at] != quote && text[at] != '\n'; ++at)
    at += text[at] == '\\' ? 1 : 0;
  return std::min(at + 1, text.size());
}

bool is_line_marker(std::string_view line) { return line.starts_with("# "); }

std::size_t end_of_token(std::string_view text, std::size_t at) {
  const char c = text[at];
  if (c == '#') return std::min(text.find('\n', at), text.size());
  if (c == '"' || c == '\'') return end_of_literal(text, at);
  if (!is_word_character(c)) {
    // These are no angle brackets, and start no initialiser.
    const std::string_view two = text.substr(at, 2);
    return at + (two == ">=" || two == "<=" || two == "==" || two == "->" || two == "<<" ? 2 : 1);
  }
  const bool is_number = c <= '9';
  while (at < text.size() && (is_word_character(text[at]) || (is_number && text[at] == '\''))) ++at;
  return at;
}

// Removes a word, a literal, a mark or a whole directive from the start. Empty at the end.
std::string_view take_token(std::string_view& text) {
  while (!text.empty() && (text[0] == ' ' || text[0] == '\n' || text[0] == '\t'))
    text.remove_prefix(1);
  const std::string_view token = text.substr(0, text.empty() ? 0 : end_of_token(text, 0));
  text.remove_prefix(token.size());
  return token;
}

// The first tokens of a text, as all of them would take megabytes. Of the directives, it has only
// those that belong to the next declaration.
struct Window {
  std::vector<std::string_view> words;
  std::vector<bool> is_in_header;
  bool is_last = false;
};

Window window_on(std::string_view text, bool is_in_header, std::size_t most_tokens) {
  Window window;
  while (window.words.size() < most_tokens && !window.is_last) {
    const std::string_view word = take_token(text);
    window.is_last = word.empty();
    // The compiler is run in the file's own folder, so only a header's path is absolute.
    if (is_line_marker(word)) is_in_header = word.find(" \"/") != std::string_view::npos;
    if (word.empty() || (word[0] == '#' && !word.ends_with("_disable"))) continue;
    window.words.push_back(word);
    window.is_in_header.push_back(is_in_header);
  }
  return window;
}

// One past the bracket that closes the one at `at`. Angle brackets count only if it is one.
std::size_t past_brackets(Words words, std::size_t at) {
  const bool is_angle = words[at] == "<";
  int depth = 0;
  for (; at < words.size(); ++at) {
    const char c = words[at].size() == 1 ? words[at][0] : ' ';
    if (is_angle && (c == ';' || c == '{')) return at;  // there was a comparison among them
    if (is_angle && c == '(') at = past_brackets(words, at) - 1;
    if (is_angle ? c == '<' : c == '(' || c == '[' || c == '{') ++depth;
    if (is_angle ? c == '>' : c == ')' || c == ']' || c == '}') --depth;
    if (depth == 0) return at + 1;
  }
  return at;
}

bool takes_parentheses(std::string_view word) {
  return word == "__attribute__" || word == "decltype" || word == "__decltype" ||
         word.starts_with("__typeof") || word == "alignas" || word == "__declspec";
}

struct Declaration {
  std::string_view text;
  std::string_view name;  // empty if it must stay
};

// Its words outside all brackets, of which only the opening one is kept, and without attributes.
std::vector<std::string_view> outline_of(Words words, std::size_t& at) {
  std::vector<std::string_view> outline;
  bool is_function = false;
  bool is_in_head = true;  // later, `<` may be a comparison
  while (at < words.size()) {
    const std::string_view word = words[at];
    if (takes_parentheses(word) && at + 1 < words.size()) {
      at = past_brackets(words, at + 1);
      continue;
    }
    if (word[0] != '#') outline.push_back(word);
    is_function |= word == "operator" || (word == "(" && is_in_head);
    is_in_head &= !is_function && word != "=";
    const bool opens = word == "(" || word == "[" || word == "{" || (word == "<" && is_in_head);
    at = opens ? past_brackets(words, at) : at + 1;
    if (word == ";" || (word == "{" && is_function)) break;
  }
  return outline;
}

// Then the first parentheses were a pointer's, or belonged to a keyword that is not known here.
bool has_second_parameters(Words rest) {
  std::string_view before;
  return std::ranges::any_of(rest, [&](std::string_view word) {
    const std::string_view previous = std::exchange(before, word);
    return word == "(" && previous != "noexcept" && previous != "throw" && previous != "__asm__" &&
           previous != "__asm" && previous != "asm";
  });
}

std::string_view name_declared_by(Words outline) {
  const auto has = [&](std::string_view word) { return std::ranges::count(outline, word) != 0; };
  const bool is_template = has("template");
  while (outline.size() > 2 && outline[0] == "template" && outline[1] == "<")
    outline = outline.subspan(2);
  if (outline.size() < 3 || has("operator") || has("namespace") || has("static_assert")) return {};
  const std::string_view last = outline[outline.size() - 2];
  // A body in the middle may mean that several declarations were taken for one.
  if (std::count(outline.begin(), outline.end() - 2, "{") != 0) return {};
  if (outline[0] == "using") return has("=") ? outline[1] : has(",") ? "" : last;
  if (has("typedef")) return has("{") || has("(") || has(",") ? "" : last;
  const bool is_class = outline[0] == "struct" || outline[0] == "class" || outline[0] == "union";
  const bool is_qualified = outline.size() > 3 && outline[2] == ":" && outline[3] == ":";
  if (is_class && is_qualified) return {};
  if (is_class && !has("(")) return last == "{" || outline.size() == 3 ? outline[1] : "";
  const auto after =
      std::ranges::find_if(outline, [](auto word) { return word == "(" || word == "="; });
  if (after - outline.begin() < 2 || outline.end() - after < 2) return {};
  if (*after == "=" && !is_template) return {};
  const auto name = after - (after[-1] == "<" && after - outline.begin() > 2 ? 2 : 1);
  const bool is_member = name[-1] == ":" || name[-1] == "~";
  return is_member || has_second_parameters({after + 1, outline.end()}) ? "" : *name;
}

// How many words open a namespace or an `extern "C"` block here, or close one.
std::size_t length_of_enclosure(Words words) {
  if (words[0] == "}") return 1;
  if (words.size() > 2 && words[0] == "extern" && words[1][0] == '"' && words[2] == "{") return 3;
  if (words[words[0] == "inline" && words.size() > 1 ? 1 : 0] != "namespace") return 0;
  const auto end =
      std::ranges::find_if(words, [](auto word) { return word == "{" || word == ";"; });
  return end != words.end() && *end == "{" ? end - words.begin() + 1 : 0;
}

// Returns how many of the window's words it has dealt with. One that the window cuts is left.
std::size_t add_declarations(const Window& window, std::vector<Declaration>& declarations) {
  const Words words = window.words;
  for (std::size_t at = 0; at < words.size();) {
    const std::size_t first = at;
    const std::size_t enclosure = length_of_enclosure(words.subspan(at));
    at += enclosure;
    const std::string_view name = enclosure == 0 ? name_declared_by(outline_of(words, at)) : "";
    if (at == words.size() && !window.is_last) return first;
    if (enclosure != 0) continue;
    const bool may_go =
        is_identifier(name) && window.is_in_header[first] && window.is_in_header[at - 1];
    declarations.push_back({{words[first].begin(), words[at - 1].end()}, may_go ? name : ""});
  }
  return words.size();
}

std::vector<Declaration> declarations_of(std::string_view text) {
  constexpr std::size_t kUsualTokens = 2048;
  std::vector<Declaration> declarations;
  bool is_in_header = false;
  for (std::size_t tokens = kUsualTokens;;) {
    const Window window = window_on(text, is_in_header, tokens);
    const std::size_t done = add_declarations(window, declarations);
    if (window.is_last) return declarations;
    text = {window.words[done].begin(), text.end()};
    is_in_header = window.is_in_header[done];
    tokens = done == 0 ? 2 * tokens : kUsualTokens;
  }
}

// Takes the name from each declaration that has to stay.
void mark_used(std::vector<std::vector<Declaration>>& pieces) {
  std::vector<Declaration*> pending;
  std::unordered_multimap<std::string_view, Declaration*> unused;
  for (std::vector<Declaration>& declarations : pieces) {
    for (Declaration& each : declarations) unused.emplace(each.name, &each);
  }
  const auto use = [&](std::string_view name) {
    const auto [first, end] = unused.equal_range(name);
    for (auto entry = first; entry != end; ++entry) pending.push_back(entry->second);
    unused.erase(first, end);
  };
  use("");
  std::ranges::for_each(kImplicitNames, use);
  while (!pending.empty()) {
    Declaration& kept = *pending.back();
    pending.pop_back();
    kept.name = {};
    for (std::string_view rest = kept.text; !rest.empty();) {
      if (const std::string_view word = take_token(rest); is_identifier(word)) use(word);
    }
  }
}

void add_line_ends_and_markers(std::string_view dropped, std::string& text) {
  for (auto at = dropped.find('\n'); at != std::string_view::npos;) {
    const std::size_t next = dropped.find('\n', at + 1);
    text += dropped.substr(at, is_line_marker(dropped.substr(at + 1)) ? next - at : 1);
    at = next;
  }
}

}  // namespace

std::string without_unused_declarations(const std::vector<std::string_view>& pieces) {
  std::vector<std::vector<Declaration>> declarations(pieces.size());
  std::ranges::transform(pieces, declarations.begin(), declarations_of);
  mark_used(declarations);
  std::string text;
  std::size_t most = 0;
  for (const std::string_view piece : pieces) most += piece.size();
  text.reserve(most);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    auto copied_to = pieces[i].begin();
    for (const Declaration& each : declarations[i]) {
      if (each.name.empty()) continue;
      text.append(copied_to, each.text.begin());
      copied_to = each.text.end();
      add_line_ends_and_markers(each.text, text);
    }
    text.append(copied_to, pieces[i].end());
  }
  return text;
}

}  // namespace warpschool
