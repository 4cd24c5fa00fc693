// cp.async and mbarrier.
//
// A copy is as late as the manual lets it be: its destination is undefined from the moment it is
// issued until its thread waits for it. So a missing wait is seen on every run.
#include <algorithm>

#include "sim/exec/access.h"
#include "sim/exec/ops/ops.h"
#include "sim/exec/undefined.h"

namespace warpschool::sim {
namespace {

using I = const Instruction&;
using U = std::uint64_t;

// Reads the first `count` bytes of a lane's piece; the rest are zero.
void read_source(Step& lane_step, I instruction, Addresses addresses, U count, PendingCopy& copy) {
  const unsigned piece = count >= copy.size ? copy.size : 1;
  for (unsigned done = 0; done < std::min<U>(count, copy.size); done += piece) {
    Payload payload(piece);
    load(lane_step, instruction, addresses, payload);
    std::memcpy(&copy.bytes[done], payload.of(copy.lane), piece);
    const Taint taint = payload.taint(copy.lane);
    if (taint.bytes != 0)
      copy.taint = {static_cast<std::uint16_t>(copy.taint.bytes | taint.bytes << done),
                    taint.origin};
    addresses[copy.lane] += piece;
  }
}

// Inputs: destination, source, the source's offset, and how much of it to read or whether not to.
void run_copy(Step& step, I instruction) {
  const unsigned size = instruction.variant;
  const Addresses targets = addresses_of(step, instruction, instruction.input(0),
                                         ptx::Space::kShared, instruction.offset);
  const Addresses sources =
      addresses_of(step, instruction, instruction.input(1), ptx::Space::kGlobal,
                   step.frame.get(instruction.input(2), 0));
  const Place place = step.place(instruction);
  Payload in_flight(size);
  in_flight.bytes.fill(kPoisonByte);
  Mask reading = 0;
  for (const unsigned lane : each(step.lanes)) {
    U count = step.frame.get(instruction.input(3), lane);
    if (instruction.input(3).width == Operand::kMask) count = count != 0 ? 0 : size;
    if (count != 0) reading |= bit(lane);
    PendingCopy copy{place.site(), lane, step.warp.copy_groups[lane], targets[lane], size};
    Step lane_step{step.warp, step.frame, step.split, bit(lane)};
    read_source(lane_step, instruction, sources, count, copy);
    copy.shared_loads = step.warp.shared_loads;
    step.warp.pending_copies.push_back(copy);
    in_flight.add_taint(lane, new_taint(place, {.kind = Origin::kPendingCopy}, low_bits(size)));
  }
  store(step, instruction, targets, in_flight);
  step.machine().tell(&Observer::on_request, Request{place.with(reading), &sources, size});
  step.tally(instruction, Tally::kAsyncCopyBytes, U{size} * std::popcount(step.lanes));
}

// Delivers the copies of all but the `spared` newest groups. Spared is -1 for uncommitted ones too.
void deliver_copies(Step& step, std::int64_t spared) {
  std::erase_if(step.warp.pending_copies, [&](const PendingCopy& copy) {
    const auto age = static_cast<std::int64_t>(step.warp.copy_groups[copy.lane] - copy.group);
    if (!has(step.lanes, copy.lane) || age <= spared) return false;
    Payload payload(copy.size);
    std::memcpy(payload.of(copy.lane), copy.bytes.data(), copy.size);
    payload.add_taint(copy.lane, copy.taint);
    Addresses addresses;
    addresses.fill(copy.address);
    Instruction issued;
    issued.site = copy.site;
    issued.in_pieces = true;
    Step lane_step{step.warp, step.frame, step.split, bit(copy.lane)};
    store(lane_step, issued, addresses, payload);
    if (copy.shared_loads != step.warp.shared_loads)
      lane_step.tally(issued, Tally::kOverlappedCopyBytes, copy.size);
    return true;
  });
}

void run_commit(Step& step, I /*instruction*/) {
  for (const unsigned lane : each(step.lanes)) ++step.warp.copy_groups[lane];
}

void run_wait(Step& step, I instruction) {
  deliver_copies(step, static_cast<std::int64_t>(instruction.offset));
}

// An mbarrier's 64 bits are opaque to programs, so they hold this.
struct BarrierState {
  U pending : 21;
  U expected : 21;
  U phase : 22;
};

enum BarrierOperation : std::uint8_t {
  kInit,
  kInvalidate,
  kArrive,
  kArriveAndDrop,
  kTestPhase,
  kTestParity,
  kTouch
};

U advance(BarrierOperation operation, U bits, U count) {
  if (operation == kInit) return std::bit_cast<U>(BarrierState{count, count, 0});
  if (operation != kArrive && operation != kArriveAndDrop) return bits;
  auto state = std::bit_cast<BarrierState>(bits);
  if (operation == kArriveAndDrop) state.expected -= count;
  state.pending -= count;
  if (state.pending == 0) {
    state.pending = state.expected;
    ++state.phase;
  }
  return std::bit_cast<U>(state);
}

// Inputs: the barrier's address, and a count or the phase to test.
void run_mbarrier(Step& step, I instruction) {
  const auto operation = static_cast<BarrierOperation>(instruction.variant);
  const Addresses addresses =
      addresses_of(step, instruction, instruction.input(0), instruction.space, instruction.offset);
  const auto operand = [&](unsigned lane) { return step.frame.get(instruction.input(1), lane); };
  const bool tests = operation == kTestPhase || operation == kTestParity;
  Payload before(sizeof(U));
  if (tests) {
    load(step, instruction, addresses, before);
  } else {
    update<U>(step, instruction, addresses, before,
              [&](unsigned lane, U bits) { return advance(operation, bits, operand(lane)); });
  }
  step.warp.polled |= tests;
  if (instruction.results == 0) return;
  for (const unsigned lane : each(step.lanes)) {
    U result = 0;
    std::memcpy(&result, before.of(lane), sizeof result);
    const U phase = std::bit_cast<BarrierState>(result).phase;
    if (operation == kTestPhase)
      result = static_cast<U>(phase != std::bit_cast<BarrierState>(operand(lane)).phase);
    if (operation == kTestParity) result = (phase ^ operand(lane)) & 1U;
    step.frame.set(instruction.operands[0], lane, result);
    step.frame.set_taint(instruction.operands[0], lane, before.taint(lane));
  }
}

void emit_mbarrier(Decoder& d, BarrierOperation operation, const std::vector<Operand>& results) {
  const ptx::Space space = d.take_space();
  take_ordering(d);
  d.need_type();
  const std::size_t address_at = results.size();
  const Operand operand = address_at + 1 < d.count()
                              ? d.in(address_at + 1, operation == kTestPhase ? kB64 : kB32)
                              : d.names().constant(1, kB32);
  Instruction& instruction =
      d.emit(run_mbarrier, results, {d.address_base(address_at, space), operand});
  instruction.variant = operation;
  instruction.space = space;
  instruction.offset = d.syntax(address_at).value;
  instruction.moves_bits = operation == kInit;
  instruction.ordering = {.atomic = true, .releases = true, .scope = Scope::kBlock};
}

void decode_mbarrier(Decoder& d) {
  if (d.take("pending_count")) {
    const Scalar pending = [](I /*i*/, In in) -> U {
      return std::bit_cast<BarrierState>(in[0]).pending;
    };
    d.compute(pending, d.need_type(), d.out(0, kB32), {d.in(1, kB64)});
    return;
  }
  d.take("noComplete");
  const auto operation = static_cast<BarrierOperation>(
      d.need_one_of({"init", "inval", "arrive", "arrive_drop", "test_wait"}) +
      (d.take("parity") ? 1 : 0));
  std::vector<Operand> results;
  if (operation >= kArrive) results.push_back(d.out(0, operation >= kTestPhase ? kPred : kB64));
  emit_mbarrier(d, operation, results);
}

void decode_copy(Decoder& d) {
  d.need_one_of({"ca", "cg"});
  d.take_space();
  d.take_space();
  const bool has_policy = d.take("L2::cache_hint");
  d.take_prefixed("L2::");
  const U size = d.syntax(2).value;
  if (size != 4 && size != 8 && size != 16) d.refuse();
  const bool partial = d.count() > (has_policy ? 4 : 3);
  Instruction& instruction =
      d.emit(run_copy, {},
             {d.address_base(0, ptx::Space::kShared), d.address_base(1, ptx::Space::kGlobal),
              d.names().constant(d.syntax(1).value, kB64),
              partial ? d.in(3, kB32) : d.names().constant(size, kB32)});
  instruction.variant = size;
  instruction.in_pieces = true;
  instruction.offset = d.syntax(0).value;
}

void decode_cp(Decoder& d) {
  d.need_one_of({"async"});
  if (d.take("commit_group")) {
    d.emit(run_commit, {}, {});
  } else if (d.take("wait_group")) {
    d.emit(run_wait, {}, {}).offset = d.syntax(0).value;
  } else if (d.take("wait_all")) {
    d.emit(run_wait, {}, {}).offset = ~U{0};
  } else if (d.take("mbarrier") && d.take("arrive")) {
    // The copies finish here, so the arrival that they owe cancels the count that this adds.
    d.emit(run_wait, {}, {}).offset = ~U{0};
    emit_mbarrier(d, d.take("noinc") ? kArrive : kTouch, {});
  } else {
    decode_copy(d);
  }
}

}  // namespace

Opcodes async_opcodes() { return {{"cp", decode_cp}, {"mbarrier", decode_mbarrier}}; }

}  // namespace warpschool::sim
