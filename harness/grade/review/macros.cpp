// Expansion follows the C++ standard's [cpp.replace]: arguments are expanded first, except beside
// # and ##, and the result is scanned again with the macro itself switched off.
//
// The compiler's own preprocessor is no help here. It would cost a process for each answer, and its
// output does not show which names a condition tested.
#include "grade/review/macros.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "course/lexer.h"

namespace warpschool {
namespace {

using Tokens = std::vector<SourceToken>;

// An answer has a few thousand tokens.
constexpr std::size_t kMostSourceBytes = 512 << 10;
constexpr std::ptrdiff_t kMostExpandedBytes = 1 << 20;
constexpr int kDeepestArguments = 64;
// The line of a token that is no code, but ends the expansion of the macro that it names.
constexpr int kEndOfExpansion = -1;

std::vector<Tokens> lines_of(std::string_view source, Strings& comments) {
  const Code code = strip_to_code(source);
  const std::string_view text = code.text;
  const auto as_written = [&](std::size_t from, std::size_t to) {
    const std::size_t end = to < text.size() ? code.origins[to] : source.size();
    return source.substr(code.origins[from], end - code.origins[from]);
  };
  std::vector<Tokens> lines(1);
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const auto add = [&](std::string_view token) {
      lines.back().push_back({std::string(token), static_cast<int>(lines.size())});
    };
    const std::string_view rest = text.substr(at);
    end = at + 1;
    if (rest[0] == '\n') {
      lines.emplace_back();
    } else if (rest[0] == ' ') {
      const std::string_view comment = trim(as_written(at, end));
      if (comment.starts_with('/')) comments.emplace_back(comment);
    } else if (rest.starts_with("\"\"")) {
      add("\"" + std::string(as_written(at, ++end).substr(1)));
    } else if (rest.starts_with("##") || rest.starts_with("%:%:")) {
      end = at + (rest[0] == '#' ? 2 : 4);
      add("##");
    } else if (rest.starts_with("%:")) {
      ++end;
      add("#");
    } else {
      while (is_word_character(rest[0]) && end < text.size() && is_word_character(text[end])) ++end;
      add(text.substr(at, end - at));
    }
  }
  return lines;
}

struct Macro {
  bool takes_arguments = false;
  bool is_variadic = false;
  std::map<std::string, std::size_t> parameters;  // their positions
  Tokens body;
};

class Expander {
 public:
  explicit Expander(std::string_view source) : source_(source.substr(0, kMostSourceBytes)) {
    result_.is_cut_short = source.size() > kMostSourceBytes;
  }

  ExpandedSource run() {
    find_macros_with_arguments();
    Tokens pending;
    for (const Tokens& line : lines_of(source_, result_.comments)) {
      if (!line.empty() && line[0].text == "#") {
        add_to(result_.code, expand(std::exchange(pending, {})));
        if (line.size() > 1) obey(line[1].text, {line.begin() + 2, line.end()});
      } else if (!is_skipping()) {
        add_to(pending, line);
      }
    }
    add_to(result_.code, expand(pending));
    result_.is_cut_short = result_.is_cut_short || budget_ < 0;
    return std::move(result_);
  }

 private:
  struct Branch {
    bool is_skipped = false;
    bool are_others_skipped = false;
  };

  static void add_to(Tokens& list, const Tokens& more) {
    list.insert(list.end(), more.begin(), more.end());
  }

  // Only the space tells `#define F(x)` from `#define F (x)`, and tokens have none.
  void find_macros_with_arguments() {
    int number = 0;
    for (const std::string& line : split(strip_to_code(source_).text, '\n')) {
      ++number;
      std::size_t at = line.find("define ");
      if (at == std::string::npos) continue;
      for (at = line.find(' ', at) + 1; at < line.size() && is_word_character(line[at]);) ++at;
      if (at < line.size() && line[at] == '(') lines_with_parameters_.insert(number);
    }
  }

  bool is_skipping() const { return !branches_.empty() && branches_.back().is_skipped; }

  void obey(const std::string& directive, const Tokens& rest) {
    const std::string constant = directive == "if" && rest.size() == 1 ? rest[0].text : "";
    if (directive.starts_with("if")) {
      const bool outer = is_skipping();
      branches_.push_back({outer || constant == "0", outer || constant == "1"});
    } else if (directive.starts_with("el") && !branches_.empty()) {
      branches_.back().is_skipped = branches_.back().are_others_skipped;
    } else if (directive == "endif" && !branches_.empty()) {
      branches_.pop_back();
    }
    if (is_skipping() || rest.empty()) return;
    if (directive.starts_with("if") || directive.starts_with("elif")) {
      add_to(result_.conditions, rest);
      add_to(result_.conditions, expand(rest));
    } else if (directive == "define") {
      define(rest);
    } else if (directive == "undef") {
      macros_.erase(rest[0].text);
    }
  }

  void define(const Tokens& words) {
    Macro macro{lines_with_parameters_.contains(words[0].line)};
    auto at = words.begin() + 1;
    for (; macro.takes_arguments && at != words.end() && (at - 1)->text != ")"; ++at) {
      if (is_name(at->text)) macro.parameters.emplace(at->text, macro.parameters.size());
      if (at->text != "." || std::exchange(macro.is_variadic, true)) continue;
      if (!is_name((at - 1)->text))
        macro.parameters.emplace("__VA_ARGS__", macro.parameters.size());
    }
    macro.body.assign(at, words.end());
    macros_[words[0].text] = std::move(macro);
  }

  // The next token of `rest`, which is kept last first. Null at the end.
  const SourceToken* peek(Tokens& rest) {
    for (; !rest.empty() && rest.back().line == kEndOfExpansion; rest.pop_back()) {
      active_.erase(rest.back().text);
    }
    return rest.empty() ? nullptr : &rest.back();
  }

  std::optional<std::vector<Tokens>> take_arguments(const Macro& macro, Tokens& rest) {
    if (!macro.takes_arguments) return std::vector<Tokens>{};
    if (peek(rest) == nullptr || rest.back().text != "(") return std::nullopt;
    rest.pop_back();
    std::vector<Tokens> arguments(1);
    for (int depth = 1; peek(rest) != nullptr;) {
      SourceToken token = std::move(rest.back());
      rest.pop_back();
      --budget_;
      depth += (token.text == "(" ? 1 : 0) - (token.text == ")" ? 1 : 0);
      if (depth == 0) break;
      const bool is_in_last = macro.is_variadic && arguments.size() == macro.parameters.size();
      if (depth == 1 && token.text == "," && !is_in_last) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(token));
      }
    }
    arguments.resize(macro.parameters.size());
    return arguments;
  }

  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, int depth) {
    const Tokens& body = macro.body;
    Tokens result;
    for (std::size_t i = 0; i < body.size() && --budget_ >= 0; ++i) {
      if (body[i].text == "#" || body[i].text == "##") continue;
      const std::string before = i == 0 ? "" : body[i - 1].text;
      const bool is_pasted = before == "##" || (i + 1 < body.size() && body[i + 1].text == "##");
      Tokens part = {body[i]};
      if (const auto found = macro.parameters.find(body[i].text); found != macro.parameters.end()) {
        part = arguments[found->second];
        if (before == "#") {
          std::string literal = "\"";
          for (const SourceToken& token : part) literal += token.text;
          part = {{literal + "\""}};
        } else if (!is_pasted) {
          part = expand(part, depth + 1);
        }
      }
      for (const SourceToken& token : part) budget_ -= std::ssize(token.text);
      if (part.empty()) part.emplace_back();  // An empty argument can be pasted too.
      if (before == "##" && !result.empty() && result.back().text != ",") {
        result.back().text += part[0].text;
        part.erase(part.begin());
      }
      add_to(result, part);
    }
    std::erase_if(result, [](const SourceToken& token) { return token.text.empty(); });
    return result;
  }

  Tokens expand(const Tokens& tokens, int depth = 0) {
    if (depth > kDeepestArguments) budget_ = -1;
    Tokens rest(tokens.rbegin(), tokens.rend());
    Tokens result;
    while (peek(rest) != nullptr) {
      SourceToken token = std::move(rest.back());
      rest.pop_back();
      const auto macro = macros_.find(token.text);
      const bool expands = macro != macros_.end() && !active_.contains(token.text) && budget_ >= 0;
      const auto arguments = expands ? take_arguments(macro->second, rest) : std::nullopt;
      if (!arguments) {
        result.push_back(std::move(token));
        continue;
      }
      Tokens replacement = substitute(macro->second, *arguments, depth);
      for (SourceToken& each : replacement) each.line = token.line;
      active_.insert(token.text);
      rest.push_back({token.text, kEndOfExpansion});
      rest.insert(rest.end(), replacement.rbegin(), replacement.rend());
    }
    return result;
  }

  std::string_view source_;
  std::set<int> lines_with_parameters_;
  std::map<std::string, Macro> macros_;
  std::set<std::string> active_;
  std::vector<Branch> branches_;
  std::ptrdiff_t budget_ = kMostExpandedBytes;
  ExpandedSource result_;
};

}  // namespace

ExpandedSource expand_macros(std::string_view source) { return Expander(source).run(); }

bool is_name(std::string_view token) {
  return !token.empty() && is_word_character(token[0]) &&
         std::isdigit(static_cast<unsigned char>(token[0])) == 0;
}

}  // namespace warpschool
