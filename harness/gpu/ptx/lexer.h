// Splits PTX into tokens, one at a time and without copying.
//
// A word keeps its dots ("ld.global.f32", "%tid.x"), and a directive is a word that starts with
// one. Anything else is a number, a string or one character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace warpschool::sim::ptx {

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] bool at_end() const { return token_.empty(); }
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool at_number() const;
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::uint64_t integer();
  void skip_past(std::string_view token);

  // At "{": moves past its match, and returns the text between the two.
  std::string_view skip_braces();

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  void advance();
  bool skip_comment();
  void skip_string();

  std::string_view text_;
  std::string_view token_;
  std::size_t position_ = 0;
};

}  // namespace warpschool::sim::ptx
