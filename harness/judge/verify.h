// A lesson's own tests: its starter, solution, oracle, other right answers and classic mistakes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "course/lesson.h"
#include "judge/examiner.h"

namespace warpschool {

struct Verified {
  std::string fault;  // empty if the item holds
  std::optional<Verdict> verdict;
};

struct VerifyItem {
  std::string kind;  // "mistake", "answer", or empty for those that every lesson has
  std::string name;
  std::function<Verified()> verify;  // throws an Error if its edits do not apply
};

struct Thoroughness {
  std::uint64_t seeds = 1;  // on which the solution is held to the oracle
  bool sanitize = false;    // whether it also runs under compute-sanitizer
};

// Whether the starter, which got this verdict, is the solution but for comments, spacing or
// additions.
bool gives_solution_away(const Lesson& lesson, const Verdict& on_starter);

// The items refer to both arguments.
std::vector<VerifyItem> items_to_verify(const Lesson& lesson, Examiner& examiner,
                                        const Thoroughness& thoroughness = {});

}  // namespace warpschool
