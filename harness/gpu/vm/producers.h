// Which instruction made each value that a register or a piece of memory holds.
//
// Only data has a producer: whatever was loaded from memory or from another lane, and all that is
// computed from that. Indices and loop counters have none, so they cost nothing to follow.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/ir/lanes.h"

namespace warpschool::sim {

// A position in the DependenceGraph. 0 is no node.
using NodeId = std::uint32_t;
// What one lane of a node made.
using ValueId = std::uint32_t;

constexpr ValueId value_of(NodeId node, unsigned lane) { return node * kWarpSize + lane; }
constexpr NodeId node_of(ValueId value) { return value / kWarpSize; }
constexpr unsigned lane_of(ValueId value) { return value % kWarpSize; }

// Each of these lanes holds what the same lane of `node` made.
struct Producer {
  NodeId node = 0;
  Mask lanes = 0;

  [[nodiscard]] Producer in(Mask some) const { return {node, lanes & some}; }
  bool operator==(const Producer&) const = default;
};

inline constexpr unsigned kWordBytes = 4;

// One ValueId for each word, or for each byte once part of a word has been written.
class MemoryProducers {
 public:
  [[nodiscard]] unsigned granule() const { return 1U << shift_; }
  [[nodiscard]] ValueId at(std::uint64_t offset) const {
    return offset >> shift_ < cells_.size() ? cells_[offset >> shift_] : 0;
  }
  void set(std::uint64_t offset, std::uint64_t size, ValueId value);
  void copy(std::uint64_t offset, const MemoryProducers& from, std::uint64_t from_offset,
            std::uint64_t size);

 private:
  void split_into_bytes();

  unsigned shift_ = 2;
  std::vector<ValueId> cells_;  // as far as any has been set
};

}  // namespace warpschool::sim
