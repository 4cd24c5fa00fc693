// Joins what the workers' atomics have accumulated, each in its own copy of memory.
//
// Integers are joined by their differences from what memory held before. Rounding makes the order
// of floats matter, so those additions are repeated, in the order that one core would have had.
#pragma once

#include <map>
#include <span>

#include "gpu/vm/machine.h"
#include "server/coverage.h"

namespace warpschool::sim {

struct BlocksAddition {
  std::uint64_t block;  // by its turn
  FloatAddition addition;
};

class AtomicTotals {
 public:
  explicit AtomicTotals(Machine& machine) : machine_(machine) {}

  // `bytes` are the page's as one worker left them.
  void add(Allocation& allocation, const Coverage::Page& page, std::span<const std::uint8_t> bytes);
  void add(std::span<BlocksAddition> additions);

 private:
  Machine& machine_;
  std::map<Address, Bytes> pages_before_;
};

}  // namespace warpschool::sim
