// Finds the answers to one lesson that are more alike than its blanks force them to be.
// docs/grading.md gives the rules and their numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "grade/review/macros.h"

namespace warpschool {

// What an answer adds to the starter, in a form that renaming and reformatting do not change.
struct OwnWork {
  struct Piece {
    std::uint64_t shape = 0;  // a hash
    int tokens = 0;

    auto operator<=>(const Piece&) const = default;
  };
  using Pieces = std::vector<Piece>;  // sorted

  Pieces statements;
  Pieces wording;  // its own comments and longer names, which a careless copy keeps
  int tokens = 0;
  int device_tokens = 0;
  std::string kernels;  // a digest of the compiled kernels; empty if there is none
  bool has_solutions_kernels = false;
};

struct Likeness {
  std::size_t other = 0;
  int percent = 0;  // of the shorter one's statements; 0 if only the compiled kernels agree
};

class LikenessFinder {
 public:
  // `solution` is empty if the course is a hand-out.
  LikenessFinder(const std::string& starter, const std::string& solution);

  OwnWork own_work(const ExpandedSource& answer) const;

  // Empty unless it is taken for a copy of the solution. Otherwise, as Likeness::percent.
  std::optional<int> likeness_to_solution(const OwnWork& work) const;

  // For each work, a few of those that it is like. The time grows in step with their number. Pairs
  // that `may_share` are passed over, and so are copies of the solution that share nothing else.
  std::vector<std::vector<Likeness>> alike(
      const std::vector<OwnWork>& works,
      const std::function<bool(std::size_t, std::size_t)>& may_share) const;

 private:
  std::set<std::string> given_names_;
  OwnWork::Pieces given_statements_;
  OwnWork::Pieces given_wording_;
  OwnWork solution_;
  int forced_tokens_ = 0;  // what anybody would write in the blanks
};

}  // namespace warpschool
