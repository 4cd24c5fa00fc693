// The one way in which a warp reaches memory.
//
// Addresses are generic. Lanes are sorted by the allocation that they touch, each group is
// announced, and then bytes move together with their definedness. A lane that faults is announced
// and skipped: it reads zero, and goes on only where a GPU would probably have let it.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

#include "gpu/vm/step.h"

namespace warpschool::sim {

using Addresses = PerLane<std::uint64_t>;

// memcpy of 1, 2, 4 or 8 bytes, without the call.
inline void copy_small(void* to, const void* from, unsigned size) {
  if (size == 4) {
    std::memcpy(to, from, 4);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  } else if (size == 1) {
    std::memcpy(to, from, 1);
  } else {
    std::memcpy(to, from, 2);
  }
}

// Each lane's bytes, on their way between registers and memory.
struct Payload {
  static constexpr unsigned kLargest = kLargestAccess;

  explicit Payload(unsigned bytes_each) : size(bytes_each) {}

  std::uint8_t* of(unsigned lane) { return bytes.data() + std::size_t{lane} * size; }
  [[nodiscard]] const std::uint8_t* of(unsigned lane) const {
    return bytes.data() + std::size_t{lane} * size;
  }
  [[nodiscard]] Taint taint(unsigned lane) const {
    return has(tainted, lane) ? taints[lane] : Taint{};
  }
  void add_taint(unsigned lane, Taint taint);

  // Elements are laid side by side, each of its operand's type.
  void gather(const Frame& frame, std::span<const Operand> elements, Mask lanes);
  void scatter(Frame& frame, std::span<const Operand> elements, Mask lanes) const;

  // The producers of some of its bytes, kept for whole words.
  [[nodiscard]] Producer producer(DependenceGraph& graph, unsigned start, unsigned count) const;
  void add_producer(DependenceGraph& graph, unsigned start, unsigned count, Producer producer);
  // From and to the same bytes of a frame's local memory.
  void take_producers(const Frame& frame, std::uint64_t offset, Mask lanes);
  void give_producers(Frame& frame, std::uint64_t offset, Mask lanes, Producer address = {}) const;

  unsigned size;
  bool is_followed = true;  // false for the pieces of an access that is followed as a whole
  std::array<Producer, kLargest / kWordBytes> producers{};
  Mask tainted = 0;
  union {  // left unset, as clearing them would cost more than the access
    PerLane<Taint> taints;
  };
  alignas(64) std::array<std::uint8_t, std::size_t{kWarpSize} * kLargest> bytes;
};

// The generic addresses of `base` plus the instruction's offset, in `space`.
Addresses addresses_of(Step& step, const Instruction& instruction, const Operand& base,
                       ptx::Space space, std::uint64_t offset);

void load(Step& step, const Instruction& instruction, const Addresses& addresses, Payload& into);
void store(Step& step, const Instruction& instruction, const Addresses& addresses,
           const Payload& from);

// For an agent, which moves bytes itself: what is undefined of those that it reads, and what stays
// so of those that it writes once any use has been reported.
Taint taint_in(const Place& place, const Allocation& allocation, std::uint64_t offset,
               unsigned size);
Taint taint_to_store(Step& step, const Place& place, Allocation& allocation, Taint taint);

// Some lanes of an atomic, and the piece of memory that they have been found to lie in.
struct Cells {
  Mask lanes;
  std::uint8_t* bytes;
  std::uint64_t base;  // the address of bytes[0]
};

// `change` returns the lanes that altered their cell.
void update_cells(Step& step, const Instruction& instruction, const Addresses& addresses,
                  Payload& values, const std::function<Mask(const Cells&)>& change);

// Replaces each lane's word with change(lane, word), one lane after another in the block's order.
// On entry `values` says which operands are undefined; on return it holds what was there before.
template <class Word, class Change>
void update(Step& step, const Instruction& instruction, const Addresses& addresses, Payload& values,
            Change change) {
  const auto change_all = [&](Cells cells) {
    Mask changing = 0;
    Block& block = step.block();
    const Permutation turns = block.atomic_turns = block.shuffler.permutation(kWarpSize);
    for (unsigned i = 0; i < kWarpSize; ++i) {
      const unsigned lane = turns[i];
      if (!has(cells.lanes, lane)) continue;
      std::uint8_t* cell = cells.bytes + (addresses[lane] - cells.base);
      Word before;
      std::memcpy(&before, cell, sizeof before);
      const auto after = static_cast<Word>(change(lane, before));
      changing |= Mask{after != before} << lane;
      std::memcpy(cell, &after, sizeof after);
      std::memcpy(&values.bytes[lane * sizeof before], &before, sizeof before);
    }
    return changing;
  };
  update_cells(step, instruction, addresses, values, std::cref(change_all));
}

inline void tally_local(const Step& step, const Instruction& instruction, AccessKind kind,
                        std::uint64_t bytes) {
  if (!step.machine().config.counts) return;
  step.tally(instruction,
             kind == AccessKind::kLoad ? Tally::kLocalLoadBytes : Tally::kLocalStoreBytes, bytes);
}

// For bytes of a frame that the decoder has already found to be in bounds.
void load_frame(const Place& place, const Frame& frame, std::uint64_t offset, Payload& into);
void store_frame(Frame& frame, Mask lanes, std::uint64_t offset, const Payload& from);

}  // namespace warpschool::sim
