// Parses a function's body into a flat list of statements and a tree of scopes.
#include <algorithm>
#include <utility>

#include "gpu/ptx/declarations.h"
#include "gpu/ptx/unsupported.h"

namespace warpschool::sim::ptx {
namespace {

constexpr std::size_t kLongestInlineChain = 64;
// Each use of a name searches the scopes around it.
constexpr std::size_t kDeepestScope = 1000;

class BodyParser {
 public:
  explicit BodyParser(std::string_view text) : text_(text), lexer_(text) {
    body_.scopes.emplace_back();
  }

  Body parse() {
    while (!lexer_.at_end()) parse_item();
    return std::move(body_);
  }

 private:
  Scope& scope() { return body_.scopes[scope_]; }

  void parse_item() {
    if (lexer_.accept("{")) {
      if (++depth_ > kDeepestScope) throw Unsupported("PTX with braces over 1000 deep");
      body_.scopes.push_back({.parent = scope_});
      scope_ = body_.scopes.size() - 1;
    } else if (lexer_.accept("}")) {
      if (depth_-- == 0) throw Unsupported("PTX with a brace that closes nothing");
      scope_ = scope().parent;
    } else if (lexer_.accept(".loc")) {
      parse_loc();
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_past(";");
    } else if (lexer_.peek().starts_with('.')) {
      for (Variable& variable : parse_variables(lexer_)) {
        scope().variables.push_back(std::move(variable));
      }
    } else if (!lexer_.accept(";")) {
      parse_label_or_statement();
    }
  }

  Location parse_location() { return {lexer_.integer(), lexer_.integer(), lexer_.integer()}; }

  // A .loc names only the place that it was inlined at; that place's own .loc came earlier.
  void parse_loc() {
    std::vector<Location> chain = {parse_location()};
    while (lexer_.accept(",")) {
      if (lexer_.next() != "inlined_at") {
        parse_operand(lexer_);
        continue;
      }
      const Location caller = parse_location();
      const std::vector<Location>& outer =
          chains_.try_emplace(caller, std::vector{caller}).first->second;
      chain.insert(chain.end(), outer.begin(), outer.end());
      chain.resize(std::min(chain.size(), kLongestInlineChain));
    }
    chains_[chain.front()] = chain;
    if (chain.front().line == 0) return;
    passed_.push_back(chain.back());
    locations_ = std::move(chain);
  }

  void parse_label(std::string_view name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skip_past(";");
    } else if (lexer_.accept(".branchtargets")) {
      do {
        scope().branch_tables[name].push_back(lexer_.next());
      } while (lexer_.accept(","));
    } else {
      scope().labels[name] = body_.statements.size();
    }
  }

  void parse_label_or_statement() {
    Statement statement{.scope = scope_};
    if (lexer_.accept("@")) statement.guard = parse_operand(lexer_);
    statement.spelling = lexer_.next();
    if (lexer_.accept(":")) {
      parse_label(statement.spelling);
      return;
    }
    while (!lexer_.accept(";")) {
      if (!statement.operands.empty()) lexer_.expect(",");
      statement.operands.push_back(parse_operand(lexer_));
    }
    statement.position = statement.spelling.data() - text_.data();
    statement.locations = locations_;
    statement.passed = std::exchange(passed_, {});
    body_.statements.push_back(std::move(statement));
  }

  std::string_view text_;
  Lexer lexer_;
  Body body_;
  std::size_t scope_ = 0;
  std::size_t depth_ = 0;
  std::vector<Location> locations_;
  std::vector<Location> passed_;
  std::map<Location, std::vector<Location>> chains_;
};

}  // namespace

Body parse_body(std::string_view text) { return BodyParser(text).parse(); }

}  // namespace warpschool::sim::ptx
