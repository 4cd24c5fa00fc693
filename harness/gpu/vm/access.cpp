// Moving a warp's bytes, and with them what is known of their definedness.
#include "gpu/vm/access.h"

#include <utility>

#include "gpu/vm/data_flow.h"
#include "gpu/vm/resolver.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

template <class T>
[[gnu::always_inline]] inline void offset_row(const Lanes<T>& row, std::uint64_t offset,
                                              bool shared, Addresses& __restrict addresses) {
  const std::uint64_t window = shared ? kSharedWindow : 0;
  const std::uint64_t kept = low_bits(shared ? 32 : 64);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = window | ((row.at[lane] + offset) & kept);
  }
}

WARPSCHOOL_WIDE void find_addresses(const Frame& frame, const Operand& base, bool shared,
                                    std::uint64_t offset, Addresses& __restrict addresses) {
  if (base.width == Operand::kWide) {
    offset_row(frame.row<std::uint64_t>(base), offset, shared, addresses);
  } else {
    offset_row(frame.row<std::uint32_t>(base), offset, shared, addresses);
  }
}

// Memory that was never written has no origin until something reads it.
Taint first_read(const Place& place, Allocation* allocation, std::uint64_t offset, Taint taint) {
  Origin origin;
  if (allocation != nullptr) {
    origin.kind = Origin::kMemory;
    origin.offset = offset;
    if (allocation->is_shared()) {
      origin.shared_variable = shared_variable_at(allocation->base);
    } else {
      origin.allocation = allocation;
    }
  }
  return new_taint(place, origin, taint.bytes);
}

Taint taint_at(const Place& place, const Region& region, std::uint64_t offset, unsigned size) {
  Taint taint = region.definedness->read(offset, size);
  if (taint.bytes == 0) return taint;
  if (region.allocation != nullptr && region.allocation->host_visible()) {
    region.allocation->notice_host_writes(offset, size);
    taint = region.definedness->read(offset, size);
  }
  return taint.bytes == 0 || taint.origin != 0
             ? taint
             : first_read(place, region.allocation, offset, taint);
}

bool is_global(const Region& region) {
  return region.allocation != nullptr && !region.allocation->is_shared();
}

// A value computed from undefined ones has had its effect once it reaches global memory.
Taint report_if_result(Step& step, const Place& place, const Region& region, Taint taint) {
  if (taint.bytes == 0 || !is_global(region)) return taint;
  const Origin& origin = step.machine().origins[taint.origin];
  if (origin.computed_at == 0 && origin.kind != Origin::kAbsentLane) return taint;
  step.machine().notify(&Observer::on_undefined_use, place, Use::kResult, origin);
  return {};
}

template <unsigned kSize>
void read_lanes(const Region& region, const Addresses& addresses, Payload& into) {
  std::uint8_t* out = into.bytes.data();
  const std::uint8_t* bytes = region.bytes;
  const std::uint64_t base = region.base;
  if (region.consecutive) {
    std::memcpy(out, bytes + region.low, std::size_t{kWarpSize} * kSize);
    return;
  }
  if (region.lanes == kAllLanes) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      std::memcpy(out + std::size_t{lane} * kSize, bytes + (addresses[lane] - base), kSize);
    }
    return;
  }
  for (const unsigned lane : each(region.lanes)) {
    std::memcpy(out + std::size_t{lane} * kSize, bytes + (addresses[lane] - base), kSize);
  }
}

// These two return the lanes that changed something.
WARPSCHOOL_WIDE Mask write_words(std::uint8_t* __restrict target, const std::uint8_t* values) {
  auto& now = *reinterpret_cast<Lanes<std::uint32_t>*>(target);
  const auto& next = *reinterpret_cast<const Lanes<std::uint32_t>*>(values);
  Mask changing = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    changing |= -static_cast<Mask>(now.at[lane] != next.at[lane]) & kLaneBits[lane];
  }
  now = next;
  return changing;
}

template <unsigned kSize>
Mask write_lanes(const Region& region, const Addresses& addresses, const Payload& from) {
  if (kSize == sizeof(std::uint32_t) && region.consecutive) {
    return write_words(region.bytes + region.low, from.bytes.data());
  }
  Mask changing = 0;
  for (const unsigned lane : each(region.lanes)) {
    std::uint8_t* target = region.bytes + (addresses[lane] - region.base);
    const std::uint8_t* value = from.bytes.data() + std::size_t{lane} * kSize;
    changing |= Mask{std::memcmp(target, value, kSize) != 0} << lane;
    std::memcpy(target, value, kSize);
  }
  return changing;
}

void copy_piece(void* to, const void* from, unsigned size) {
  if (size < Payload::kLargest) return copy_small(to, from, size);
  std::memcpy(to, from, Payload::kLargest);
}

// By the logarithm of the size.
constexpr std::array kReaders = {read_lanes<1>, read_lanes<2>, read_lanes<4>, read_lanes<8>,
                                 read_lanes<16>};
constexpr std::array kWriters = {write_lanes<1>, write_lanes<2>, write_lanes<4>, write_lanes<8>,
                                 write_lanes<16>};

}  // namespace

Addresses addresses_of(Step& step, const Instruction& instruction, const Operand& base,
                       ptx::Space space, std::uint64_t offset) {
  Addresses addresses;
  find_addresses(step.frame, base, space == ptx::Space::kShared, offset, addresses);
  if (step.frame.tainted) report_undefined(step, instruction, base, Use::kAddress);
  step.address = step.frame.producer(base);
  return addresses;
}

WARPSCHOOL_WIDE void load(Step& step, const Instruction& instruction, const Addresses& addresses,
                          Payload& into) {
  Resolver resolver(step, instruction, addresses, into.size, AccessKind::kLoad);
  const Place place = step.place(instruction);
  DataFlow* flow = into.is_followed ? step.data_flow() : nullptr;
  Mask local = 0;
  Mask refused = step.lanes;
  for (Region region; resolver.next(region); refused &= ~region.lanes) {
    resolver.announce(region, 0);
    if (region.allocation == nullptr) {
      local |= region.lanes;
    } else if (flow != nullptr) {
      flow->load(step, place.with(region.lanes), *region.allocation, addresses, into);
    }
    kReaders[first_lane(into.size)](region, addresses, into);
    if (region.is_defined()) continue;
    for (const unsigned lane : each(region.lanes)) {
      const std::uint64_t offset = addresses[lane] - region.base;
      if (region.definedness->undefined_bytes(offset, into.size) == 0) continue;
      into.add_taint(lane, taint_at(place, region, offset, into.size));
    }
  }
  if (flow != nullptr && local != 0) flow->load_local(step, local, addresses, into);
  for (const unsigned lane : each(refused)) std::memset(into.of(lane), 0, into.size);
}

WARPSCHOOL_WIDE void store(Step& step, const Instruction& instruction, const Addresses& addresses,
                           const Payload& from) {
  Resolver resolver(step, instruction, addresses, from.size, AccessKind::kStore);
  const Place place = step.place(instruction);
  DataFlow* flow = from.is_followed ? step.data_flow() : nullptr;
  Mask local = 0;
  for (Region region; resolver.next(region);) {
    const bool follows = flow != nullptr && region.allocation != nullptr;
    if (follows) flow->notice_host_writes(*region.allocation);
    resolver.announce(region, kWriters[first_lane(from.size)](region, addresses, from));
    if (follows) flow->store(step, place.with(region.lanes), *region.allocation, addresses, from);
    if (region.allocation == nullptr) local |= region.lanes;
    if (from.tainted == 0 && region.is_defined()) continue;
    if (from.tainted == 0 && region.consecutive) {
      region.definedness->define(region.low, region.high - region.low);
      continue;
    }
    for (const unsigned lane : each(region.lanes)) {
      const Taint taint = has(from.tainted, lane) ? report_if_result(step, place.with(bit(lane)),
                                                                     region, from.taints[lane])
                                                  : Taint{};
      region.definedness->write(addresses[lane] - region.base, from.size, taint);
    }
  }
  if (flow != nullptr && local != 0) flow->store_local(step, local, addresses, from);
}

WARPSCHOOL_WIDE void update_cells(Step& step, const Instruction& instruction,
                                  const Addresses& addresses, Payload& values,
                                  const std::function<Mask(const Cells&)>& change) {
  Resolver resolver(step, instruction, addresses, values.size, AccessKind::kUpdate);
  const Place place = step.place(instruction);
  const Mask tainted_operands = std::exchange(values.tainted, 0);
  Producer found;
  Mask refused = step.lanes;
  for (Region region; resolver.next(region); refused &= ~region.lanes) {
    const bool all_defined = tainted_operands == 0 && region.is_defined();
    for (const unsigned lane : each(all_defined ? 0 : region.lanes)) {
      const std::uint64_t offset = addresses[lane] - region.base;
      const Taint old_taint = taint_at(place, region, offset, values.size);
      Taint taint = has(tainted_operands, lane) ? values.taints[lane] : Taint{};
      if (taint.bytes == 0 && !instruction.has(kMovesBits)) taint = old_taint;
      if (taint.bytes != 0 && !instruction.has(kMovesBits)) {
        taint.origin = step.machine().origins.computed(taint.origin, place.site());
      }
      values.add_taint(lane, old_taint);
      region.definedness->write(offset, values.size,
                                report_if_result(step, place.with(bit(lane)), region, taint));
    }
    DataFlow* flow = region.allocation == nullptr ? nullptr : step.data_flow();
    if (flow != nullptr) flow->notice_host_writes(*region.allocation);
    resolver.announce(region, change({region.lanes, region.bytes, region.base}),
                      values.bytes.data());
    if (flow == nullptr) continue;
    const Place part = place.with(region.lanes);
    found =
        flow->graph.merge(found, flow->update(step, part, *region.allocation, addresses, values));
  }
  values.producers.fill(found);
  for (const unsigned lane : each(refused)) std::memset(values.of(lane), 0, values.size);
}

void load_frame(const Place& place, const Frame& frame, std::uint64_t offset, Payload& into) {
  into.take_producers(frame, offset, place.lanes);
  Taint fresh;
  for (const unsigned lane : each(place.lanes)) {
    const std::size_t at = frame.local_offset(lane, offset);
    copy_piece(into.of(lane), &frame.local[at], into.size);
    Taint taint = frame.local_definedness.read(at, into.size);
    if (taint.bytes == 0) continue;
    if (taint.origin == 0) {
      if (fresh.bytes != taint.bytes) fresh = new_taint(place, {}, taint.bytes);
      taint = fresh;
    }
    into.add_taint(lane, taint);
  }
}

void store_frame(Frame& frame, Mask lanes, std::uint64_t offset, const Payload& from) {
  from.give_producers(frame, offset, lanes);
  for (const unsigned lane : each(lanes)) {
    const std::size_t at = frame.local_offset(lane, offset);
    copy_piece(&frame.local[at], from.of(lane), from.size);
    frame.local_definedness.write(at, from.size, from.taint(lane));
  }
}

}  // namespace warpschool::sim
