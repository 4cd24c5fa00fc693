// This is no parser: brackets and a few keywords tell where statements end, and a name counts as
// used if any other statement spells it. Both do for text that does not compile, too.
#include "grade/review/statements.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpschool {
namespace {

using Tokens = std::vector<SourceToken>;
using Statements = std::vector<Statement>;

std::set<std::string> words(std::string_view list) {
  const Strings parts = split(list, ' ');
  return {parts.begin(), parts.end()};
}

bool is_ornament(const std::string& token) {
  static const std::set<std::string> kOrnaments = words(
      "const constexpr static inline volatile register __restrict__ __restrict __forceinline__ "
      "__noinline__ __inline__ maybe_unused");
  return kOrnaments.contains(token);
}

// The position after the braces, or the one statement, that start at `at`.
std::size_t end_of_body(const Tokens& code, std::size_t at) {
  for (int depth = 0; at < code.size();) {
    const std::string& text = code[at++].text;
    depth += (text == "{" || text == "(" ? 1 : 0) - (text == "}" || text == ")" ? 1 : 0);
    if (depth <= 0 && (text == "}" || text == ";")) break;
  }
  return at;
}

bool never_runs(const Strings& head) {
  return head.size() == 4 && head[0] != "switch" && (head[2] == "0" || head[2] == "false");
}

// Empty unless these tokens, which a brace follows, are the head of a function.
std::string function_in(const Strings& head) {
  for (std::size_t i = 1; i < head.size() && head[i - 1] != "="; ++i) {
    if (head[i - 1] == "operator") return "operator";
    if (head[i] == "(" && is_name(head[i - 1]) && !is_reserved(head[i - 1])) return head[i - 1];
  }
  return "";
}

class Cutter {
 public:
  Statements cut(const Tokens& code) {
    for (std::size_t at = 0; at < code.size();) {
      const SourceToken& token = code[at++];
      if (token.text == "{") {
        open_block();
      } else if (token.text == "}") {
        close_block();
      } else if (token.text == ";" && parentheses_ == 0) {
        if (function_.empty() && !function_in(tokens_).empty()) tokens_.clear();  // A prototype.
        end_statement();
      } else if (token.text == "std") {
        while (at < code.size() && code[at].text == ":") ++at;
      } else if (token.text == "else" || token.text == "do") {
        end_statement();
      } else if (add(token)) {
        if (never_runs(tokens_)) {
          tokens_.clear();
          at = end_of_body(code, at);
        }
        end_statement();
      }
    }
    end_statement();
    return std::move(statements_);
  }

 private:
  // Returns whether the token ends the head of a loop or a branch.
  bool add(const SourceToken& token) {
    if (is_ornament(token.text)) return false;
    if (tokens_.empty()) line_ = token.line;
    tokens_.push_back(token.text);
    if (token.text == "(") ++parentheses_;
    if (token.text != ")" || parentheses_ == 0) return false;
    return --parentheses_ == 0 && is_one_of(tokens_[0], {"if", "for", "while", "switch"});
  }

  void open_block() {
    if (function_.empty()) {
      function_ = function_in(tokens_);
      function_depth_ = depth_;
      is_on_device_ = is_one_of("__global__", tokens_) || is_one_of("__device__", tokens_);
      // A constructor or a method may be called without being named.
      if (!function_.empty() && class_depth_ >= 0) function_ = "operator";
      if (function_.empty() && class_depth_ < 0 &&
          (is_one_of("struct", tokens_) || is_one_of("class", tokens_))) {
        class_depth_ = depth_;
      }
    }
    if (!tokens_.empty() && tokens_[0] == "namespace") tokens_.clear();
    ++depth_;
    end_statement();
  }

  void close_block() {
    end_statement();
    depth_ = std::max(depth_ - 1, 0);
    if (depth_ <= function_depth_) function_.clear();
    if (depth_ <= class_depth_) class_depth_ = -1;
  }

  void end_statement() {
    parentheses_ = 0;
    if (tokens_.empty()) return;
    statements_.push_back(
        {std::exchange(tokens_, {}), line_, is_on_device_ && !function_.empty(), function_});
  }

  Statements statements_;
  Strings tokens_;
  int line_ = 0;
  int parentheses_ = 0;
  int depth_ = 0;
  int class_depth_ = -1;
  std::string function_;
  int function_depth_ = 0;
  bool is_on_device_ = false;
};

bool has_effect_of_its_own(const std::string& token) {
  return token.starts_with("cuda") || token.starts_with("atomic");
}

// The variable that a statement only declares, sets or casts to void. Empty if it does more.
std::string variable_set_by(const Strings& tokens) {
  if (tokens.size() == 4 && tokens[1] == "void" && tokens[2] == ")") return tokens[3];
  if (std::ranges::any_of(tokens, has_effect_of_its_own) || tokens[0] == "return") return "";
  if (tokens.size() == 3 && is_one_of(tokens[1], {"+", "-"})) {
    return is_name(tokens[0]) ? tokens[0] : tokens[2];
  }
  if (!is_name(tokens[0])) return "";
  std::size_t end = 1;
  while (end < tokens.size() && (is_name(tokens[end]) || tokens[end] == "*")) ++end;
  const std::string next = end < tokens.size() ? tokens[end] : "";
  if (end > 1 && is_name(tokens[end - 1]) && is_one_of(next, {"", "=", "["}))
    return tokens[end - 1];
  const bool assigns =
      next == "=" || (end == 1 && tokens.size() > 2 && tokens[2] == "=" && next != "[");
  return assigns ? tokens[0] : "";
}

// Returns whether there were any.
bool drop_unused(Statements& statements, const std::set<std::string>& given_names) {
  std::set<std::string> used = given_names;
  used.insert({"", "operator"});
  for (const Statement& statement : statements) {
    const std::string variable = variable_set_by(statement.tokens);
    for (const std::string& token : statement.tokens) {
      if (is_name(token) && token != variable && token != statement.function) used.insert(token);
    }
  }
  return std::erase_if(statements, [&](const Statement& statement) {
           return !used.contains(statement.function) ||
                  !used.contains(variable_set_by(statement.tokens));
         }) > 0;
}

}  // namespace

Statements live_statements(const ExpandedSource& source, const std::set<std::string>& given_names) {
  constexpr int kLongestChain = 8;  // of dead code that only other dead code uses
  Statements statements = Cutter().cut(source.code);
  for (int round = 0; round < kLongestChain; ++round) {
    if (!drop_unused(statements, given_names)) break;
  }
  return statements;
}

bool is_reserved(const std::string& name) {
  static const std::set<std::string> kWords = words(
      "alignas alignof asm auto bool break case char class continue decltype default delete double "
      "enum extern false float for goto if int long new nullptr operator return short signed "
      "sizeof "
      "struct switch template this true typedef typename union unsigned using void while "
      "const_cast reinterpret_cast static_cast size_t int32_t uint32_t int64_t uint64_t uint8_t "
      "blockDim blockIdx gridDim threadIdx warpSize dim3 float2 float4 int2 int4 "
      "min max fminf fmaxf fabsf expf logf sqrtf fmaf malloc free memcpy printf");
  return kWords.contains(name) || name.starts_with("__") || has_effect_of_its_own(name);
}

}  // namespace warpschool
