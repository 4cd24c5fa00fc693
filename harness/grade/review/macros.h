// A source as tokens, with its own macros expanded, so that a macro hides neither a copy nor a
// name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/text.h"

namespace warpschool {

struct SourceToken {
  std::string text;  // a name, a number, a literal with its quotes, or one other character
  int line = 0;
};

struct ExpandedSource {
  std::vector<SourceToken> code;
  std::vector<SourceToken> conditions;  // of #if and its kin, both as written and expanded
  Strings comments;
  bool is_cut_short = false;  // it is far larger than any answer, and only its start is here
};

// Headers are not read. Every branch of a condition counts as code, but for those that `#if 0` and
// `#if 1` rule out.
ExpandedSource expand_macros(std::string_view source);

bool is_name(std::string_view token);

}  // namespace warpschool
