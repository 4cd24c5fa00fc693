// Sorts the lanes of one access by the memory that they touch, and refuses those that fault.
//
// It is all in this header so that its usual path becomes part of each load and store.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "gpu/vm/access.h"

namespace warpschool::sim {

// Lanes whose addresses all fall in one piece of memory.
struct Region {
  Mask lanes = 0;
  Allocation* allocation = nullptr;  // null for local memory
  std::uint8_t* bytes = nullptr;
  Definedness* definedness = nullptr;
  std::uint64_t base = 0;  // the address of bytes[0]
  Pattern pattern = Pattern::kScattered;
  // Offsets between which all the lanes' bytes lie. Both are 0 if that is not known.
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // A quick test, which may say no where a look at each lane would say yes.
  [[nodiscard, gnu::always_inline]] bool is_defined(const Addresses& addresses,
                                                    std::uint64_t size) const {
    constexpr std::uint64_t kWidestSpan = 2048;
    if (definedness->all_defined()) return true;
    if (pattern == Pattern::kScattered)
      return high - low - 1 < kWidestSpan && definedness->find_undefined(low, high) == high;
    const std::uint64_t length = pattern == Pattern::kRuns ? kPieceLanes * size : size;
    for (unsigned lane = 0; lane < kWarpSize; lane += kPieceLanes) {
      const std::uint64_t start = addresses[lane] - base;
      if (definedness->find_undefined(start, start + length) != start + length) return false;
    }
    return true;
  }
};

[[gnu::always_inline]] inline Pattern pattern_of(const Addresses& addresses, std::uint64_t size) {
  const Chunk first_half = {0, size, 2 * size, 3 * size};
  const Chunk second_half = first_half + 4 * size;
  Chunk off_run{};
  Chunk off_repeat{};
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; lane += kPieceLanes) {
    const Chunk early = reinterpret_cast<const Chunk*>(&addresses[lane])[0] - addresses[lane];
    const Chunk late = reinterpret_cast<const Chunk*>(&addresses[lane])[1] - addresses[lane];
    off_run |= (early ^ first_half) | (late ^ second_half);
    off_repeat |= early | late;
  }
  if (is_zero(off_run)) return Pattern::kRuns;
  return is_zero(off_repeat) ? Pattern::kRepeats : Pattern::kScattered;
}

// What some lanes' offsets from `base` have in common, found without a branch.
struct Spread {
  std::uint64_t outside = 0;   // its top bit is set if one is past `last`
  std::uint64_t any_bits = 0;  // those set in some offset
  std::uint64_t all_bits = ~std::uint64_t{0};
};

[[gnu::always_inline]] inline Spread spread_of(const Addresses& addresses, Mask lanes,
                                               std::uint64_t base, std::uint64_t last) {
  Spread spread;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t counts = -std::uint64_t{(lanes & kLaneBits[lane]) != 0};
    const std::uint64_t offset = addresses[lane] - base;
    spread.outside |= (offset | (last - offset)) & counts;
    spread.any_bits |= offset & counts;
    spread.all_bits &= offset | ~counts;
  }
  return spread;
}

// Of every `kStride`th lane of a whole warp.
template <unsigned kStride>
[[gnu::always_inline]] inline Spread spread_of_all(const Addresses& addresses, std::uint64_t base,
                                                   std::uint64_t last) {
  Spread spread;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += kStride) {
    const std::uint64_t offset = addresses[lane] - base;
    spread.outside |= offset | (last - offset);
    spread.any_bits |= offset;
    spread.all_bits &= offset;
  }
  return spread;
}

[[gnu::always_inline]] inline void note_store(const Step& step, Mask lanes, Mask changing) {
  step.warp.strayed |= step.warp.awaited & lanes;
  if (changing != 0) ++step.grid().changes;
}

// Tells the observers of an access, and notes what the scheduler needs to know of it.
[[gnu::always_inline]] inline void announce(Step& step, const Instruction& instruction,
                                            const Addresses& addresses, unsigned size,
                                            AccessKind kind, const Region& region, Mask changing,
                                            const std::uint8_t* old_values = nullptr) {
  if (region.allocation == nullptr) return tally_local(step, instruction, kind, size);
  const Allocation& allocation = *region.allocation;
  if (allocation.kind == Allocation::kParameters) return;
  Grid& grid = step.grid();
  if (!step.machine().watchers[allocation.kind].empty()) {
    step.machine().notify_watchers({step.place(instruction).with(region.lanes), &allocation,
                                    &addresses, size, kind, instruction.ordering, changing,
                                    region.pattern, old_values});
  }
  if (kind != AccessKind::kStore && changing == 0 &&
      (instruction.ordering.atomic || instruction.ordering.is_volatile) &&
      !allocation.is_shared() && (kind == AccessKind::kLoad || instruction.is_result_read)) {
    ++grid.polls;
    grid.polls_host |= allocation.host_visible();
  }
  if (kind == AccessKind::kLoad) {
    if (allocation.is_shared()) ++step.warp.shared_loads;
    return;
  }
  note_store(step, region.lanes, changing);
}

class Resolver {
 public:
  Resolver(Step& step, const Instruction& instruction, const Addresses& addresses, unsigned size,
           AccessKind kind)
      : step_(step),
        instruction_(instruction),
        addresses_(addresses),
        size_(size),
        kind_(kind),
        remaining_(step.lanes & ~step.warp.killed) {}

  // Finds the next group of lanes that may go ahead, refusing any on the way.
  [[gnu::always_inline]] bool next(Region& region) {
    if (remaining_ == 0 || !(take_all(region) || take_some(region))) return false;
    if (!step_.machine().pagers.empty()) prepare(region);
    return true;
  }

  [[gnu::always_inline]] void announce(const Region& region, Mask changing,
                                       const std::uint8_t* old_values = nullptr) const {
    sim::announce(step_, instruction_, addresses_in(region), size_, kind_, region, changing,
                  old_values);
  }

  // As the region's allocation has them, which for another block's memory is not as they were
  // given.
  [[nodiscard, gnu::always_inline]] const Addresses& addresses_in(const Region& region) const {
    const bool is_remote = region.allocation != nullptr && region.base != region.allocation->base;
    return is_remote ? owners_addresses_ : addresses_;
  }

 private:
  // Takes all the lanes at once, if as usual they lie in one allocation.
  [[gnu::always_inline]] bool take_all(Region& region) {
    const std::uint64_t first = addresses_[first_lane(remaining_)];
    Allocation* allocation = LocalAddress::matches(first) ? nullptr : nearest(first);
    if (objection(allocation, first)) return false;
    const std::uint64_t base = allocation->base;
    const Pattern pattern =
        remaining_ == kAllLanes ? pattern_of(addresses_, size_) : Pattern::kScattered;
    const std::uint64_t length = pattern == Pattern::kRuns ? kPieceLanes * size_ : size_;
    if (length > allocation->size) return false;
    const std::uint64_t last = allocation->size - length;
    // Told apart so that the compiler drops the masks from the commoner ones.
    Spread spread;
    if (pattern != Pattern::kScattered) {
      spread = spread_of_all<kPieceLanes>(addresses_, base, last);
    } else if (remaining_ == kAllLanes) {
      spread = spread_of_all<1>(addresses_, base, last);
    } else {
      spread = spread_of(addresses_, remaining_, base, last);
    }
    if (spread.outside >> 63U != 0 || ((spread.any_bits | base) & (size_ - 1)) != 0) return false;
    region = {std::exchange(remaining_, 0),
              allocation,
              allocation->bytes,
              &allocation->definedness,
              base,
              pattern,
              spread.all_bits,
              std::min(spread.any_bits + length, allocation->size)};
    return true;
  }

  [[gnu::noinline]] void prepare(const Region& region) const {
    if (region.allocation == nullptr || region.allocation->kind >= Allocation::kParameters) return;
    const Access access{step_.place(instruction_).with(region.lanes), region.allocation,
                        &addresses_, size_};
    access.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
      step_.machine().prepare(*region.allocation, offset, size, kind_ != AccessKind::kLoad);
    });
  }

  [[nodiscard, gnu::always_inline]] Allocation* nearest(std::uint64_t address) const {
    if (is_shared_address(address))
      return step_.block().shared_variable(shared_variable_at(address));
    if (address - kParameterBase < kSharedSpacing) return &step_.grid().parameters;
    return step_.machine().memory.nearest(address);
  }

  [[nodiscard]] Fault fault(unsigned lane, Fault::Reason reason) const {
    return {step_.place(instruction_).with(bit(lane)), reason, kind_, addresses_[lane], size_};
  }

  [[nodiscard]] Region refuse(const Fault& fault) const {
    step_.machine().notify(&Observer::on_fault, fault);
    if (fault.reason == Fault::kMisaligned) {
      step_.kill(fault.place.lanes, DeviceError::kMisalignedAddress);
    } else if (fault.reason == Fault::kNowhere || fault.reason == Fault::kReadOnly) {
      step_.kill(fault.place.lanes, DeviceError::kIllegalAddress);
    }
    return {};
  }

  [[nodiscard, gnu::always_inline]] std::optional<Fault::Reason> objection(
      const Allocation* allocation, std::uint64_t address) const {
    if (allocation == nullptr) return Fault::kNowhere;
    if (allocation->freed) return Fault::kFreed;
    if ((address & (size_ - 1)) != 0) return Fault::kMisaligned;
    if (!allocation->holds(address, size_)) return Fault::kOutOfBounds;
    if (allocation->kind == Allocation::kConstant && kind_ != AccessKind::kLoad) {
      return Fault::kReadOnly;
    }
    return std::nullopt;
  }

  [[gnu::noinline]] bool take_some(Region& region) {
    while (remaining_ != 0) {
      const unsigned lane = first_lane(remaining_);
      region = LocalAddress::matches(addresses_[lane]) ? resolve_local(lane) : resolve(lane);
      remaining_ &= ~(region.lanes | bit(lane));
      if (region.lanes != 0) return true;
    }
    return false;
  }

  [[nodiscard]] Mask lanes_within(const Allocation& allocation, Address base) const {
    const std::uint64_t last = allocation.size - size_;
    const std::uint64_t misalignment = size_ - 1;
    Mask within = 0;
    for (const unsigned lane : each(remaining_)) {
      const std::uint64_t address = addresses_[lane];
      if (address - base <= last && (address & misalignment) == 0) within |= bit(lane);
    }
    return within;
  }

  [[nodiscard]] Region resolve(unsigned lane) {
    const SharedPlace place = locate_shared(step_.block(), addresses_[lane]);
    const std::uint64_t shift = addresses_[lane] - place.address;
    Allocation* allocation = shift == 0 ? nearest(place.address) : place.allocation();
    if (const auto reason = objection(allocation, place.address)) {
      Fault refused = fault(lane, *reason);
      refused.address = place.address;
      refused.allocation = allocation;
      return refuse(refused);
    }
    const Address base = allocation->base + shift;
    const Mask lanes = lanes_within(*allocation, base);
    for (const unsigned other : each(shift == 0 ? 0 : kAllLanes))
      owners_addresses_[other] = addresses_[other] - shift;
    return {lanes, allocation, allocation->bytes, &allocation->definedness, base};
  }

  [[nodiscard]] Region resolve_local(unsigned lane) const {
    const LocalAddress address = LocalAddress::decode(addresses_[lane]);
    Frame* frame = &step_.frame;
    while (frame->depth > address.depth) frame = frame->caller;
    if (address.thread != step_.warp.thread(lane) || frame->depth != address.depth ||
        address.object >= frame->code->local_objects.size()) {
      return refuse(fault(lane, Fault::kForeignStack));
    }
    const LocalObject object = frame->code->local_objects[address.object];
    const bool aligned = (address.offset & (size_ - 1)) == 0;
    if (!aligned || address.offset < object.start || address.offset + size_ > object.end) {
      Fault refused = fault(lane, aligned ? Fault::kOutOfBounds : Fault::kMisaligned);
      refused.local_size = object.end - object.start;
      refused.local_offset = address.offset - object.start;
      return refuse(refused);
    }
    return {bit(lane), nullptr, frame->local.data(), &frame->local_definedness,
            addresses_[lane] - frame->local_offset(lane, address.offset)};
  }

  Step& step_;
  const Instruction& instruction_;
  const Addresses& addresses_;
  unsigned size_;
  AccessKind kind_;
  Mask remaining_;
  Addresses owners_addresses_;  // set only with a region in another block
};

}  // namespace warpschool::sim
