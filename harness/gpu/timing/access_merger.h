// Even optimised PTX is not what a GPU runs: ptxas merges neighbouring accesses to shared memory
// into wide ones, which changes their conflicts. This works out the same.
#pragma once

#include <set>
#include <unordered_map>

#include "gpu/vm/events.h"

namespace warpschool::sim {

class AccessMerger {
 public:
  // The width of the access that this one becomes; 0 if it becomes part of another.
  unsigned merged_size(const Access& access);

 private:
  // For a shared access, the offsets of those beside it that go through the same pointer.
  std::unordered_map<const Instruction*, std::set<std::uint64_t>> neighbours_;
};

}  // namespace warpschool::sim
