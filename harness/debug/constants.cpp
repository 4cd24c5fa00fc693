// Two passes over the tokens. One reads the definitions that stand outside all braces but those of
// an unnamed namespace. The other counts each place that could be a declaration of a name, in any
// scope. A constant that is counted twice may be hidden by a template's parameter, a static member
// or a macro, of which the debug information says nothing either.
#include "debug/constants.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "course/lexer.h"
#include "os/error.h"
#include "os/text.h"

namespace warpschool::debug {
namespace {

constexpr std::size_t kMostTokensInValue = 64;

struct Token {
  std::string text;
  std::uint32_t line = 0;
  bool is_in_directive = false;
};
using Tokens = std::span<const Token>;

bool is_identifier(std::string_view text) {
  return !text.empty() && is_word_character(text[0]) &&
         std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::size_t length_of_token(std::string_view rest) {
  static const Strings pairs = {"::", "==", "!=", "<=", ">=", "<<", "&&", "||", "->"};
  if (is_one_of(rest.substr(0, 2), pairs)) return 2;
  const bool is_number = !is_identifier(rest) && is_word_character(rest[0]);
  std::size_t length = 0;
  while (length < rest.size() &&
         (is_word_character(rest[length]) || (is_number && contains(".'", rest.substr(length, 1)))))
    ++length;
  return std::max<std::size_t>(length, 1);
}

std::vector<Token> tokens_of(std::string_view source) {
  const Code code = strip_to_code(source);
  std::vector<Token> tokens;
  std::uint32_t line = 1;
  std::size_t counted_to = 0;
  bool is_in_directive = false;
  for (std::size_t at = 0; at < code.text.size();) {
    const std::string_view rest = std::string_view(code.text).substr(at);
    const std::string_view text = rest.substr(0, length_of_token(rest));
    line += std::ranges::count(source.substr(counted_to, code.origins[at] - counted_to), '\n');
    counted_to = code.origins[at];
    at += text.size();
    if (text == "\n") is_in_directive = false;
    if (text == "\n" || text == " ") continue;
    if (is_in_directive && tokens.back().text == "#" && tokens.back().line == line) {
      tokens.back().text += text;
      continue;
    }
    is_in_directive |= text == "#";
    tokens.push_back({std::string(text), line, is_in_directive});
  }
  return tokens;
}

// An index before the first wraps around, and so is outside too.
std::string_view text_at(Tokens tokens, std::size_t index) {
  return index < tokens.size() ? std::string_view(tokens[index].text) : "";
}

std::size_t position_of(Tokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) - tokens.begin();
}

bool has_token(Tokens tokens, std::string_view text) {
  return position_of(tokens, text) < tokens.size();
}

// At the commas outside brackets.
std::vector<Tokens> items_of(Tokens list) {
  std::vector<Tokens> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (contains("([{", list[i].text)) ++depth;
    if (contains(")]}", list[i].text)) --depth;
    if (depth != 0 || list[i].text != ",") continue;
    items.push_back(list.subspan(start, i - start));
    start = i + 1;
  }
  if (start < list.size()) items.push_back(list.subspan(start));
  return items;
}

// Empty for what the debugger would not compute as C++ does: it gives the arms of `?:` no common
// type, and takes a `char` to be signed on every machine.
std::string expression_from(Tokens value) {
  if (value.size() > kMostTokensInValue || has_token(value, "?") || has_token(value, "char"))
    return "";
  std::string text;
  for (const Token& token : value) {
    if (token.is_in_directive) return "";
    // Without other spaces, `>>` and the sign of an exponent are whole again.
    if (!text.empty() && is_word_character(text.back()) && is_word_character(token.text[0]))
      text += ' ';
    text += replace_all(token.text, "'", "");
  }
  return text;
}

// "?" unless the words name one of C++'s numbers.
std::string number_type(Tokens words) {
  static const std::map<std::string, std::string> types = {
      {"auto", ""},
      {"bool", "bool"},
      {"float", "float"},
      {"double", "double"},
      {"int8_t", "char"},
      {"signed char", "char"},
      {"uint8_t", "unsigned char"},
      {"unsigned char", "unsigned char"},
      {"short", "short"},
      {"int16_t", "short"},
      {"unsigned short", "unsigned short"},
      {"uint16_t", "unsigned short"},
      {"int", "int"},
      {"int32_t", "int"},
      {"unsigned", "unsigned int"},
      {"unsigned int", "unsigned int"},
      {"uint32_t", "unsigned int"},
      {"long", "long"},
      {"long long", "long long"},
      {"int64_t", "long"},
      {"ptrdiff_t", "long"},
      {"unsigned long", "unsigned long"},
      {"unsigned long long", "unsigned long long"},
      {"uint64_t", "unsigned long"},
      {"size_t", "size_t"}};
  Strings kept;
  for (const Token& word : words) {
    if (!is_one_of(word.text, {"const", "constexpr", "static", "inline", "std", "::"}))
      kept.push_back(word.text);
  }
  const auto found = types.find(join(kept, " "));
  return found == types.end() ? "?" : found->second;
}

// Whether the brace after `head` opens a named namespace, a derived class, or a member function
// outside its class.
bool opens_scope_of_others(Tokens head, bool is_at_top) {
  if (has_token(head, "namespace")) return head.back().text != "namespace";
  if (has_token(head, "enum")) return false;
  if ((has_token(head, "struct") || has_token(head, "class")) &&
      (has_token(head, ":") || has_token(head, "::")) && head.back().text != ")")
    return true;
  for (std::size_t i = 0; is_at_top && i < head.size(); ++i) {
    if (head[i].text == "::" &&
        (text_at(head, i + 2) == "(" || is_one_of(text_at(head, i + 1), {"~", "operator"})))
      return true;
  }
  return false;
}

class DefinitionReader {
 public:
  explicit DefinitionReader(Tokens tokens) : tokens_(tokens) {}

  // Nothing, if the lines are renumbered or the branches of an #if leave the braces unbalanced.
  FileConstants read() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      if (token.text == "#line" || (token.text == "}" && !token.is_in_directive && braces_.empty()))
        return {};
      if (token.is_in_directive) {
        follow_directive(token);
        if (start_ == i) ++start_;
      } else if (token.text == "{") {
        open_brace(i);
      } else if (token.text == "}") {
        close_brace(i);
      } else if (token.text == ";") {
        if (is_at_top()) read_statement(tokens_.subspan(start_, i - start_));
        start_ = i + 1;
      }
    }
    return braces_.empty() ? std::move(found_) : FileConstants{};
  }

 private:
  struct Brace {
    std::size_t start = 0;   // of its statement
    bool is_at_top = false;  // what it holds is
    bool is_open_scope = false;
    bool is_in_statement = false;  // which goes on after it
  };

  [[nodiscard]] bool is_at_top() const { return braces_.empty() || braces_.back().is_at_top; }

  void follow_directive(const Token& token) {
    if (!branches_.empty() && (token.text.starts_with("#el") || token.text == "#endif")) {
      for (Constant* constant : branches_.back()) constant->lines.last = token.line;
      branches_.pop_back();
    }
    if (token.text.starts_with("#if") || token.text.starts_with("#el")) branches_.emplace_back();
  }

  void open_brace(std::size_t at) {
    const Tokens head = tokens_.subspan(start_, at - start_);
    braces_.push_back({start_, is_at_top() && text_at(tokens_, at - 1) == "namespace",
                       opens_scope_of_others(head, is_at_top()),
                       has_token(head, "enum") && !has_token(head, "(")});
    start_ = at + 1;
  }

  void close_brace(std::size_t at) {
    const Brace brace = braces_.back();
    braces_.pop_back();
    if (brace.is_open_scope)
      found_.open_scopes.push_back({tokens_[brace.start].line, tokens_[at].line});
    const bool goes_on =
        brace.is_in_statement || is_one_of(text_at(tokens_, at + 1), {";", ",", "{"});
    // A longer statement is a table or a class. Reading it again at each brace would be slow.
    constexpr std::size_t kLongestStatement = 2000;
    start_ = goes_on && at - brace.start < kLongestStatement ? brace.start : at + 1;
  }

  void read_statement(Tokens statement) {
    if (text_at(statement, 0) == "typedef") statement = statement.subspan(1);
    if (text_at(statement, 0) == "enum") {
      read_enumeration(statement.subspan(1));
    } else if (!statement.empty()) {
      read_variables(items_of(statement));
    }
  }

  // `constexpr int a = 1, b{2}`
  void read_variables(std::vector<Tokens> items) {
    if (items.empty()) return;
    const std::size_t sign = std::min(position_of(items[0], "="), position_of(items[0], "{"));
    if (sign < 2) return;
    const Tokens words = items[0].first(sign - 1);
    if (!has_token(words, "constexpr") && !has_token(words, "const")) return;
    items[0] = items[0].subspan(words.size());
    for (const Tokens item : items) {
      if (item.size() < 3 || !is_identifier(item[0].text)) continue;
      const bool has_braces = item[1].text == "{" && item.back().text == "}";
      if (item[1].text != "=" && !has_braces) continue;
      add(item[0].text, item[0].line,
          {number_type(words),
           expression_from(item.subspan(2, item.size() - (has_braces ? 3 : 2)))});
    }
  }

  // `class Name : int {a = 1, b}`, of which only the braces are needed.
  void read_enumeration(Tokens rest) {
    const bool is_scoped = is_one_of(text_at(rest, 0), {"class", "struct"});
    if (is_scoped) rest = rest.subspan(1);
    const std::size_t open = position_of(rest, "{");
    const std::size_t close = position_of(rest, "}");
    if (close == rest.size() || close < open) return;
    const std::size_t colon = position_of(rest.first(open), ":");
    const Tokens body = rest.subspan(open + 1, close - open - 1);
    Constant next{colon < open ? number_type(rest.first(open).subspan(colon + 1)) : "int", "0",
                  true};
    // Which of them exist would depend on the directive.
    if (std::ranges::any_of(body, &Token::is_in_directive)) next.type = "?";
    for (const Tokens item : items_of(body)) {
      if (item.size() > 1) {
        next.expression = item[1].text == "=" ? expression_from(item.subspan(2)) : "";
        next.added = 0;
      }
      if (item.empty()) return;
      if (!is_scoped) add(item[0].text, item[0].line, next);
      if (colon == 1) add(rest[0].text + "::" + item[0].text, item[0].line, next);
      ++next.added;
    }
  }

  void add(const std::string& name, std::uint32_t line, Constant constant) {
    if (constant.type == "?") constant.expression.clear();
    constant.lines.first = line;
    Constant& kept = found_.by_name.emplace(name, std::move(constant)).first->second;
    if (!branches_.empty()) branches_.back().push_back(&kept);
  }

  Tokens tokens_;
  std::size_t start_ = 0;  // of the present statement
  std::vector<Brace> braces_;
  std::vector<std::vector<Constant*>> branches_;  // what each open #if has defined
  FileConstants found_;
};

// Follows the places where names are declared with no type before them.
class DeclaringLists {
 public:
  // Whether the token is in the place of such a name.
  bool declares(Tokens tokens, std::size_t at) {
    const std::string_view text = tokens[at].text;
    const std::string_view before = text_at(tokens, at - 1);
    if (text == "<" && (template_depth_ > 0 || before == "template")) ++template_depth_;
    if (text == ">" && template_depth_ > 0) --template_depth_;
    if (text == "{" || text == ";") template_depth_ = 0;
    if (text == "enum") list_end_ = "}";
    if (text == "[" && is_one_of(before, {"auto", "const", "&", "&&"})) list_end_ = "]";
    if (text == list_end_ || text == ";") list_end_ = "";
    if (text == "using" || text == ";") is_in_using_ = text == "using";
    return (template_depth_ > 0 && is_one_of(before, {">", "*", "&", "."})) ||
           (!list_end_.empty() && is_one_of(before, {"{", "[", ","})) ||
           (is_in_using_ && before == "::");
  }

 private:
  int template_depth_ = 0;
  std::string_view list_end_;  // of an enumeration or a structured binding
  bool is_in_using_ = false;
};

// How often each name may be declared: as anything, and with "::" after it, as a type.
std::map<std::string, unsigned> count_declarations(Tokens tokens) {
  static const Strings before_values = {"return", "case", "else", "sizeof", "unroll"};
  static const Strings before_types = {"enum",     "class", "struct",    "union",
                                       "typename", "using", "namespace", "#define"};
  std::map<std::string, unsigned> counts;
  DeclaringLists lists;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_listed = lists.declares(tokens, i);
    if (!is_identifier(tokens[i].text)) continue;
    const std::string_view before = text_at(tokens, i - 1);
    const std::string_view after = text_at(tokens, i + 1);
    if (is_listed || (is_identifier(before) && !is_one_of(before, before_values)) ||
        before == "#define" || is_one_of(after, {"=", "{", "("}))
      ++counts[tokens[i].text];
    if (is_one_of(before, before_types) || after == ";") ++counts[tokens[i].text + "::"];
  }
  return counts;
}

}  // namespace

const Constant* FileConstants::find(const std::string& name, std::uint32_t line) const {
  const auto entry = by_name.find(name);
  if (entry == by_name.end()) return nullptr;
  const Constant& constant = entry->second;
  if (constant.is_declared_again)
    throw Error("`{}` may be declared more than once in this file; write its value", name);
  if (line < constant.lines.first) return nullptr;
  if (line > constant.lines.last)
    throw Error("`{}` is defined under an #if; write its value", name);
  if (std::ranges::any_of(open_scopes, [&](LineRange scope) { return scope.has(line); }))
    throw Error("a member of this class or namespace may hide `{}`; write its value", name);
  return &constant;
}

FileConstants read_constants(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  FileConstants constants = DefinitionReader(tokens).read();
  std::map<std::string, unsigned> counts = count_declarations(tokens);
  for (auto& [name, constant] : constants.by_name) {
    const std::size_t colons = name.find("::");
    constant.is_declared_again =
        counts[colons == std::string::npos ? name : name.substr(0, colons + 2)] > 1;
  }
  return constants;
}

}  // namespace warpschool::debug
