// One call of a function by one warp: its registers, its local memory, and what is undefined.
//
// Lanes that make the same call from the same frame share a frame, even if they arrive apart.
// So two groups of lanes are at the same point exactly when frame and position are equal.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "gpu/ir/instruction.h"
#include "gpu/vm/definedness.h"
#include "gpu/vm/dependence_graph.h"

namespace warpschool::sim {

// Registers are read as whatever type an instruction names.
template <class T>
struct [[gnu::may_alias]] Lanes {
  T at[kWarpSize];  // NOLINT(modernize-avoid-c-arrays): the attribute must cover the elements
};

// As wide as the widest vectors that are used. memcpy would move half as much at a time.
// Never deduce it with `auto`, which forgets that a Chunk may lie at any address.
using Chunk [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;

[[gnu::always_inline]] inline bool is_zero(const Chunk& bits) {
  using Half [[gnu::vector_size(sizeof(Chunk) / 2)]] = std::uint64_t;
  const Half either = Half{bits[0], bits[1]} | Half{bits[2], bits[3]};
  return (either[0] | either[1]) == 0;
}

// Sets some lanes of a row of words, with no branch for each.
template <class Word, class T>
[[gnu::always_inline]] inline void blend(Lanes<Word>& __restrict row, const Lanes<T>& values,
                                         Mask lanes) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned at = 0; at < sizeof row / sizeof(Chunk); ++at)
      reinterpret_cast<Chunk*>(&row)[at] = reinterpret_cast<const Chunk*>(&values)[at];
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Word keep = (lanes & kLaneBits[lane]) != 0 ? 0 : ~Word{0};
    row.at[lane] = (row.at[lane] & keep) | (std::bit_cast<Word>(values.at[lane]) & ~keep);
  }
}

struct Frame {
  const Code* code = nullptr;
  Frame* caller = nullptr;
  std::uint32_t call_pc = 0;
  unsigned depth = 0;
  Mask live = 0;  // lanes that have entered and not returned
  std::vector<Frame*> callees;
  SiteId caller_site = 0;          // the user's line that led here
  bool trusted = false;            // called on behalf of CUB or Thrust
  std::uint64_t stack_bytes = 0;   // that a GPU would be using for the calls that have recursed
  std::uint64_t prologue_for = 0;  // the grid for which its registers hold the prologue's results

  std::array<Row*, 2> banks{};
  std::vector<Row> registers;
  std::vector<std::uint8_t> local;  // each lane's bytes in turn
  Definedness local_definedness;
  std::vector<Allocation*> allocas;

  bool tainted = false;  // while false, the two tables below are not even set up
  std::vector<Mask> tainted_lanes;
  std::vector<PerLane<Taint>> taints;

  DependenceGraph* graph = nullptr;  // if data is followed
  bool has_producers = false;        // while false, their table is not set up
  std::vector<Producer> producers;   // of each register, and then of each word of local memory

  void start(const Code& function);

  template <class T>
  [[nodiscard]] Lanes<T>& row(const Operand& operand) const {
    return *reinterpret_cast<Lanes<T>*>(banks[operand.bank] + operand.row);
  }
  [[nodiscard]] Mask mask(const Operand& predicate) const {
    return row<Mask>(predicate).at[0] ^ (predicate.negated ? kAllLanes : 0);
  }
  void set_mask(const Operand& predicate, Mask lanes, Mask value) const {
    Mask& bits = row<Mask>(predicate).at[0];
    bits = (bits & ~lanes) | (value & lanes);
  }

  [[nodiscard]] std::uint64_t get(const Operand& operand, unsigned lane) const {
    if (operand.width == Operand::kMask) return mask(operand) >> lane & 1U;
    return operand.type.extend(operand.width == Operand::kWide
                                   ? row<std::uint64_t>(operand).at[lane]
                                   : row<std::uint32_t>(operand).at[lane]);
  }
  void set(const Operand& operand, unsigned lane, std::uint64_t value) const {
    value = operand.type.extend(value);
    if (operand.width == Operand::kMask) {
      set_mask(operand, bit(lane), value != 0 ? kAllLanes : 0);
    } else if (operand.width == Operand::kWide) {
      row<std::uint64_t>(operand).at[lane] = value;
    } else {
      row<std::uint32_t>(operand).at[lane] = static_cast<std::uint32_t>(value);
    }
  }

  [[nodiscard]] Mask undefined_lanes(const Operand& operand) const {
    return tainted && operand.bank == Operand::kRegisters ? tainted_lanes[operand.row] : 0;
  }
  // Only the bytes of the operand's type count.
  [[nodiscard]] Taint taint(const Operand& operand, unsigned lane) const {
    if (!has(undefined_lanes(operand), lane)) return {};
    const Taint whole = taints[operand.row][lane];
    return {static_cast<std::uint16_t>(whole.bytes & low_bits(operand.type.bytes())), whole.origin};
  }
  void define(const Operand& reg, Mask lanes) {
    if (tainted) tainted_lanes[reg.row] &= ~lanes;
  }
  void set_taint(const Operand& reg, unsigned lane, Taint taint);
  // Defines the registers and local bytes whose origin passes the test.
  void define_if(const std::function<bool(OriginId)>& test);

  [[nodiscard]] Producer producer(const Operand& operand) const {
    return has_producers && operand.bank == Operand::kRegisters ? producers[operand.row]
                                                                : Producer{};
  }
  [[nodiscard]] Producer local_producer(std::uint64_t offset) const {
    return has_producers ? producers[code->register_rows + offset / kWordBytes] : Producer{};
  }
  void set_producer(const Operand& reg, Mask lanes, Producer made_by) {
    if (has_producers || made_by.lanes != 0) replace_producer(reg.row, lanes, made_by);
  }
  void set_local_producer(std::uint64_t offset, Mask lanes, Producer made_by) {
    if (has_producers || made_by.lanes != 0)
      replace_producer(code->register_rows + offset / kWordBytes, lanes, made_by);
  }
  void replace_producer(std::size_t index, Mask lanes, Producer made_by);

  [[nodiscard]] std::size_t local_offset(unsigned lane, std::uint64_t offset) const {
    return std::size_t{lane} * code->local_size + offset;
  }
};

// Calls are frequent in a debug build, so frames are reused with their buffers.
class FramePool {
 public:
  Frame& take(const Code& code);
  void give_back(Frame& frame) { free_.push_back(&frame); }
  void give_back_all();
  void follow_into(DependenceGraph& graph) { graph_ = &graph; }

 private:
  DependenceGraph* graph_ = nullptr;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Frame*> free_;
};

}  // namespace warpschool::sim
