// Recursive descent, with precedence climbing for the binary operators.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

#include "debug/expression.h"
#include "os/error.h"
#include "os/text.h"

namespace warpschool::debug {
namespace {

// As in C++. gdb puts @ between the shifts and the sums.
int precedence_of(const std::string& token) {
  static const std::map<std::string, int> levels = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
      {"<", 7},  {"<=", 7}, {">", 7},  {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9},
      {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  const auto found = levels.find(token);
  return found == levels.end() ? 0 : found->second;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}
bool is_name(const std::string& token) {
  return !token.empty() && is_in_name(token[0]) && !is_digit(token[0]);
}
bool starts_number(std::string_view text) {
  return !text.empty() &&
         (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])));
}

std::size_t token_length(std::string_view text) {
  std::size_t length = 1;
  if (starts_number(text)) {
    const auto is_exponents_sign = [&] {
      return (text[length] == '-' || text[length] == '+') &&
             std::tolower(text[length - 1]) == 'e' && !text.starts_with("0x");
    };
    while (length < text.size() &&
           (is_in_name(text[length]) || text[length] == '.' || is_exponents_sign()))
      ++length;
  } else if (is_in_name(text[0])) {
    while (length < text.size() && is_in_name(text[length])) ++length;
  } else if (text.size() > 2 && text[0] == '\'' && text[2] == '\'') {
    length = 3;
  } else if (const std::string pair(text.substr(0, 2));
             pair == "->" || pair == "::" || precedence_of(pair) != 0) {
    length = pair.size();
  }
  return length;
}

Expression literal(const std::string& token) {
  const std::string text = lower_case(token);
  const bool is_hexadecimal = text.starts_with("0x");
  char* end = nullptr;
  if (!is_hexadecimal && text.find_first_of(".e") != std::string::npos) {
    const double real = std::strtod(text.c_str(), &end);
    if (is_one_of(end, {"", "f"}))
      return {Expression::kLiteral,
              *end == 'f' ? "float" : "double",
              {},
              {.is_float = true, .real = real}};
  } else {
    const std::uint64_t bits = std::strtoull(text.c_str(), &end, 0);
    // One that is not decimal is unsigned if that saves it from being wider.
    const bool fills_an_int = !contains(end, "l") && bits > INT32_MAX && bits <= UINT32_MAX;
    const bool is_unsigned =
        contains(end, "u") || bits > INT64_MAX || (text.starts_with('0') && fills_an_int);
    const bool is_long = contains(end, "l") || bits > (is_unsigned ? UINT32_MAX : INT32_MAX);
    if (is_one_of(end, {"", "u", "l", "ll", "ul", "ull"}))
      return {Expression::kLiteral,
              std::string(is_unsigned ? "unsigned " : "") + (is_long ? "long" : "int"),
              {},
              {.integer = static_cast<std::int64_t>(bits)}};
  }
  throw Error("`{}` is not a number", token);
}

class Parser {
 public:
  explicit Parser(std::string_view text) {
    if (text.size() > kLongestExpression)
      throw Error("an expression can have {} characters at most", kLongestExpression);
    while (!(text = trim(text)).empty()) {
      tokens_.emplace_back(text.substr(0, token_length(text)));
      text.remove_prefix(tokens_.back().size());
    }
  }

  Expression parse() {
    Expression whole = choice();
    if (peek() == "=") throw Error("a recorded run cannot be changed; to compare, write ==");
    if (!peek().empty()) throw Error("`{}` cannot come here", peek());
    return whole;
  }

 private:
  [[nodiscard]] std::string peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }
  std::string take() {
    if (next_ == tokens_.size()) throw Error("the expression ends too soon");
    return tokens_[next_++];
  }
  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) throw Error("`{}` is missing", token);
  }

  static Expression node(Expression::Kind kind, std::string text, Expression first,
                         std::optional<Expression> second = {}) {
    Expression made{kind, std::move(text)};
    made.operands.push_back(std::move(first));
    if (second) made.operands.push_back(std::move(*second));
    return made;
  }

  Expression choice() {
    Expression test = binary(1);
    if (!accept("?")) return test;
    Expression made = node(Expression::kChoice, "", std::move(test), choice());
    expect(":");
    made.operands.push_back(choice());
    return made;
  }

  Expression binary(int least) {
    Expression left = unary();
    for (int level = 0; (level = precedence_of(peek())) >= least;) {
      std::string sign = take();
      left = node(Expression::kBinary, std::move(sign), std::move(left), binary(level + 1));
    }
    return left;
  }

  // Without the program's names, a cast is known by a word of C's, or by a star before the bracket.
  std::optional<std::string> take_cast() {
    if (peek() != "(") return std::nullopt;
    std::size_t ahead = 1;
    Strings words;
    for (; is_name(peek(ahead)); ++ahead) {
      if (peek(ahead) != "const") words.push_back(peek(ahead));
    }
    std::string stars;
    for (; peek(ahead) == "*"; ++ahead) stars += '*';
    const Strings numbers = {"bool",     "char",   "short", "int",   "long",
                             "unsigned", "size_t", "float", "double"};
    if (words.empty() || peek(ahead) != ")" || (stars.empty() && !is_one_of(words[0], numbers)))
      return std::nullopt;
    next_ += ahead + 1;
    return join(words, " ") + stars;
  }

  Expression unary() {
    if (std::optional<std::string> type = take_cast())
      return node(Expression::kCast, std::move(*type), unary());
    if (!is_one_of(peek(), {"-", "+", "!", "~", "*", "&"})) return postfix();
    std::string sign = take();
    return node(Expression::kUnary, std::move(sign), unary());
  }

  Expression postfix() {
    for (Expression made = primary();;) {
      if (accept("[")) {
        made = node(Expression::kIndex, "", std::move(made), choice());
        expect("]");
      } else if (accept(".") || accept("->")) {
        made = node(Expression::kMember, take(), std::move(made));
      } else if (peek() == "(") {
        throw Error("a recorded run cannot call a function");
      } else {
        return made;
      }
    }
  }

  Expression primary() {
    const std::string token = take();
    if (token == "(") {
      Expression inner = choice();
      expect(")");
      return inner;
    }
    if (token == "true" || token == "false")
      return {Expression::kLiteral, "bool", {}, {.integer = token == "true" ? 1 : 0}};
    if (token == "nullptr") return {Expression::kLiteral, "long"};
    if (token.size() == 3 && token[0] == '\'')
      return {Expression::kLiteral, "char", {}, {.integer = token[1]}};
    if (starts_number(token)) return literal(token);
    if (!is_name(token)) throw Error("`{}` cannot come here", token);
    return {Expression::kName, accept("::") ? token + "::" + take() : token};
  }

  Strings tokens_;
  std::size_t next_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text) { return Parser(text).parse(); }

}  // namespace warpschool::debug
