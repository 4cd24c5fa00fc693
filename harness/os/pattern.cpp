// The only user of PCRE2, set to read ECMAScript's syntax (pcre2api(3)).
//
// A manifest may use lookahead and backreferences, which linear-time engines such as RE2 lack.
// PCRE2 backtracks, but on the heap, so no text can overflow the stack. Its own match limit starts
// again at each position of the text, and so allows quadratic time. Instead, a callout before each
// item of the expression (pcre2callout(3)) counts the steps of the whole search.
#include "os/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>

#include "os/error.h"

namespace warpschool {
namespace {

constexpr std::uint32_t kLongestExpression = 1000;
constexpr std::size_t kStepsOfAnySearch = 10'000'000;
constexpr std::size_t kStepsPerByte = 20;
constexpr std::uint32_t kBacktrackingKibibytes = 64 * 1024;

// \uHHHH, `[^]`, a backreference to a group that took no part, and `$` only at the very end.
// Unlike ECMAScript's, `.` also matches a carriage return, but decode_text() leaves none.
constexpr std::uint32_t kLikeEcmaScript =
    PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;

template <typename T>
using Pcre2Pointer = std::unique_ptr<T, void (*)(T*)>;

// In ECMAScript \v is one character, and a letter such as \h or \R stands for itself.
std::string with_ecmascript_escapes(std::string_view expression) {
  std::string result;
  for (std::size_t i = 0; i < expression.size(); ++i) {
    if (expression[i] != '\\' || i + 1 == expression.size()) {
      result += expression[i];
      continue;
    }
    const char escaped = expression[++i];
    const bool is_plain_letter = std::isalpha(static_cast<unsigned char>(escaped)) != 0 &&
                                 !contains("bBcdDfnrsStuwWx", {&escaped, 1});
    if (is_plain_letter) {
      result += fmt::format("\\x{:02x}", static_cast<int>(escaped == 'v' ? '\v' : escaped));
    } else {
      result += {'\\', escaped};
    }
  }
  return result;
}

struct StepBudget {
  std::size_t left;
  bool has_backreferences;
  std::size_t position = 0;
};

std::size_t longest_capture(const pcre2_callout_block& state) {
  std::size_t longest = 0;
  for (std::size_t group = 1; group < state.capture_top; ++group) {
    longest =
        std::max(longest, state.offset_vector[2 * group + 1] - state.offset_vector[2 * group]);
  }
  return longest;
}

// One item, such as `\s*`, can pass over any number of bytes, so each of those is a step too.
int spend_steps(pcre2_callout_block* state, void* data) {
  // Bytes that memcmp() compares in the time of a step.
  constexpr std::size_t kComparedPerStep = 64;
  StepBudget& budget = *static_cast<StepBudget*>(data);
  const std::size_t position = state->current_position;
  std::size_t steps = 1 + (position > budget.position ? position - budget.position : 0);
  // A backreference that fails has read the text without moving.
  if (budget.has_backreferences) steps += longest_capture(*state) / kComparedPerStep;
  if (steps > budget.left) return PCRE2_ERROR_CALLOUT;
  budget.left -= steps;
  budget.position = position;
  return 0;
}

}  // namespace

struct Pattern::Compiled {
  Pcre2Pointer<pcre2_code> code;
  bool has_backreferences;
};

Pattern::Pattern(const std::string& expression) {
  // The compiler recurses on parentheses.
  if (expression.size() > kLongestExpression) {
    throw Error("a regular expression is longer than {} bytes", kLongestExpression);
  }
  const Pcre2Pointer<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                                    pcre2_compile_context_free);
  pcre2_set_parens_nest_limit(context.get(), kLongestExpression);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  const std::string source = with_ecmascript_escapes(expression);
  int failure = 0;
  std::size_t failed_at = 0;
  Pcre2Pointer<pcre2_code> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.c_str()), source.size(),
                    kLikeEcmaScript | PCRE2_AUTO_CALLOUT, &failure, &failed_at, context.get()),
      pcre2_code_free);
  if (!code) {
    std::array<char, 256> reason{};
    pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
    throw Error("`{}` is not a regular expression: {}", expression, reason.data());
  }
  std::uint32_t highest_backreference = 0;
  pcre2_pattern_info(code.get(), PCRE2_INFO_BACKREFMAX, &highest_backreference);
  compiled_ =
      std::make_shared<const Compiled>(Compiled{std::move(code), highest_backreference != 0});
}

std::optional<Match> Pattern::search(std::string_view text) const {
  // Before 10.40, PCRE2 refuses a null pointer even for empty text.
  if (text.empty()) text = "";
  const Pcre2Pointer<pcre2_match_context> context(pcre2_match_context_create(nullptr),
                                                  pcre2_match_context_free);
  const Pcre2Pointer<pcre2_match_data> found(
      pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr), pcre2_match_data_free);
  if (!context || !found) throw std::bad_alloc();
  StepBudget budget{kStepsOfAnySearch + kStepsPerByte * text.size(), compiled_->has_backreferences};
  pcre2_set_callout(context.get(), spend_steps, &budget);
  pcre2_set_match_limit(context.get(), UINT32_MAX);
  pcre2_set_heap_limit(context.get(), kBacktrackingKibibytes);
  const int groups_set =
      pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                  0, found.get(), context.get());
  if (groups_set < 0) return std::nullopt;

  const std::size_t* bounds = pcre2_get_ovector_pointer(found.get());
  Match match{bounds[0], Strings(pcre2_get_ovector_count(found.get()))};
  for (std::size_t group = 0; group < static_cast<std::size_t>(groups_set); ++group) {
    const std::size_t start = bounds[2 * group];
    if (start == PCRE2_UNSET) continue;
    match.groups[group] = text.substr(start, bounds[2 * group + 1] - start);
  }
  return match;
}

}  // namespace warpschool
