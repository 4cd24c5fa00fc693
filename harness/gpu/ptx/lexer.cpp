// The lexer always holds the next token, so that the parser can look before it takes.
#include "gpu/ptx/lexer.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "gpu/ptx/unsupported.h"

namespace warpschool::sim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { advance(); }

bool Lexer::at_number() const { return !at_end() && is_digit(token_.front()); }

std::string_view Lexer::next() {
  if (at_end()) fail("more text");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail(token);
}

std::uint64_t Lexer::integer() {
  std::string_view digits = token_;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char mark = static_cast<char>(digits[1] | ' ');
    base = mark == 'x' ? 16 : (mark == 'b' ? 2 : 8);
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end) fail("an integer");
  advance();
  return value;
}

void Lexer::skip_past(std::string_view token) {
  while (!accept(token)) next();
}

std::string_view Lexer::skip_braces() {
  if (token_ != "{") fail("{");
  const std::size_t start = position_;
  for (std::size_t depth = 1; depth > 0;) {
    if (position_ >= text_.size()) fail("}");
    const char c = text_[position_];
    if (c == '/' && skip_comment()) continue;
    if (c == '"') {
      skip_string();
      continue;
    }
    if (c == '{') ++depth;
    if (c == '}') --depth;
    ++position_;
  }
  const std::string_view inside = text_.substr(start, position_ - 1 - start);
  advance();
  return inside;
}

void Lexer::fail(std::string_view expected) const {
  throw Unsupported("PTX with `" + std::string(token_.substr(0, 60)) + "` in place of " +
                    std::string(expected));
}

bool Lexer::skip_comment() {
  const std::string_view opening = text_.substr(position_, 2);
  if (opening != "//" && opening != "/*") return false;
  const std::string_view closing = opening == "//" ? "\n" : "*/";
  const std::size_t end = text_.find(closing, position_ + 2);
  position_ = end == std::string_view::npos ? text_.size() : end + closing.size();
  return true;
}

void Lexer::skip_string() {
  for (++position_; position_ < text_.size() && text_[position_] != '"'; ++position_) {
    if (text_[position_] == '\\') ++position_;
  }
  position_ = std::min(position_ + 1, text_.size());
}

void Lexer::advance() {
  while (position_ < text_.size()) {
    if (static_cast<unsigned char>(text_[position_]) <= ' ') {
      ++position_;
    } else if (text_[position_] != '/' || !skip_comment()) {
      break;
    }
  }
  const std::size_t start = position_;
  while (position_ < text_.size()) {
    // ".reg.b32" is two directives, though "mov.b32" is one word.
    if (text_[position_] == '.' && position_ > start && text_[start] == '.') break;
    if (is_word_part(text_[position_])) {
      ++position_;
    } else if (position_ > start && text_.substr(position_, 2) == "::") {
      position_ += 2;
    } else {
      break;
    }
  }
  if (position_ == start && position_ < text_.size()) {
    if (text_[position_] == '"') {
      skip_string();
    } else {
      ++position_;
    }
  }
  token_ = text_.substr(start, position_ - start);
}

}  // namespace warpschool::sim::ptx
