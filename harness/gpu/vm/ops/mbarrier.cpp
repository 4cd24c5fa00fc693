// The mbarrier, by the PTX ISA manual's section of that name. A phase ends when all its arrivals
// have been made and all the bytes that it expects have come.
//
// Copies bring their bytes only when nothing else is missing and a thread asks, and then one after
// another. So a phase that expects too few ends with a copy still on its way, on every run.
#include "gpu/vm/ops/mbarrier.h"

#include <algorithm>
#include <utility>

#include "gpu/vm/access.h"

namespace warpschool::sim {
namespace {

std::uint8_t* cell_of(SharedPlace barrier) {
  const Allocation* allocation = barrier.allocation();
  if (allocation == nullptr || barrier.address % sizeof(U64) != 0 ||
      !allocation->holds(barrier.address, sizeof(U64)))
    return nullptr;
  return allocation->bytes + (barrier.address - allocation->base);
}

// One barrier, while some lanes of one instruction work on it.
class Mbarrier {
 public:
  Mbarrier(const Place& place, SharedPlace where, MbarrierState state)
      : place_(place),
        where_(where),
        log_(where.owner->agents().mbarriers[where.address]),
        state_(state) {}

  [[nodiscard]] MbarrierState state() const { return state_; }

  void tell(PhaseEvent::Kind kind, TaskId task = 0) const {
    place_.warp->machine->notify(&Observer::on_phase,
                                 PhaseEvent{place_, kind, where_.owner, where_.address, task});
  }

  void expect(U64 bytes) {
    if (log_.expected_at == 0 || bytes != 0) log_.expected_at = place_.site();
    log_.bytes_expected += bytes;
    state_.bytes += static_cast<S64>(bytes);
    write();
  }

  void fulfil(U64 bytes) {
    state_.bytes -= static_cast<S64>(bytes);
    write();
  }

  void arrive(U64 count, bool drops) {
    tell(PhaseEvent::kArrive);
    if (drops) state_.expected -= count;
    state_.pending -= count;
    write();
  }

  void let_copies_end() {
    for (const U64 phase = state_.phase;
         state_.phase == phase && state_.pending == 0 && !log_.in_flight.empty();) {
      MbarrierLog::Copy& copy = log_.in_flight.front();
      const U64 bytes =
          state_.bytes > 0 ? std::min<U64>(copy.bytes_left, state_.bytes) : copy.bytes_left;
      copy.bytes_left -= bytes;
      if (copy.bytes_left == 0) {
        tell(PhaseEvent::kTaskEnd, copy.task);
        log_.in_flight.pop_front();
      }
      fulfil(bytes);
    }
  }

 private:
  void write() {
    if (state_.pending == 0 && state_.bytes == 0) end_phase();
    std::memcpy(cell_of(where_), &state_, sizeof state_);
    ++where_.owner->grid->changes;
  }

  // Copies that are still on their way are let end, so that one mistake has one finding.
  void end_phase() {
    if (!log_.in_flight.empty())
      place_.warp->machine->notify(&Observer::on_phase_too_short, place_, log_);
    for (const MbarrierLog::Copy& copy : log_.in_flight) tell(PhaseEvent::kTaskEnd, copy.task);
    log_.in_flight.clear();
    log_.expected_at = log_.bytes_expected = log_.bytes_issued = 0;
    state_.pending = state_.expected;
    ++state_.phase;
    tell(PhaseEvent::kEnd);
  }

  Place place_;
  SharedPlace where_;
  MbarrierLog& log_;
  MbarrierState state_;
};

Addresses barriers_of(Step& step, I instruction) {
  return addresses_of(step, instruction, instruction.input(0), instruction.space,
                      instruction.offset);
}

// Inputs, here and below: the barrier's address, and a count or the phase to test.
void run_init(Step& step, I instruction) {
  const Addresses addresses = barriers_of(step, instruction);
  Payload states(sizeof(U64));
  for (const unsigned lane : each(step.lanes)) {
    const U64 count = step.frame.get(instruction.input(1), lane);
    const MbarrierState state{count, count, 0, 0};
    std::memcpy(states.of(lane), &state, sizeof state);
    const SharedPlace where = locate_shared(step.block(), addresses[lane]);
    if (cell_of(where) != nullptr)
      where.owner->agents().mbarriers[where.address] = {.initialised_at =
                                                            step.place(instruction).site()};
  }
  store(step, instruction, addresses, states);
}

void run_update(Step& step, I instruction) {
  using enum Opcode;
  const Addresses addresses = barriers_of(step, instruction);
  Payload before(sizeof(U64));
  update<U64>(step, instruction, addresses, before,
              [](unsigned /*lane*/, U64 bits) { return bits; });
  for (const unsigned lane : each(step.lanes)) {
    const SharedPlace where = locate_shared(step.block(), addresses[lane]);
    const std::optional<MbarrierState> state = read_mbarrier(where);
    if (instruction.results > 0) {
      step.frame.set(instruction.operands[0], lane,
                     std::bit_cast<U64>(state.value_or(MbarrierState{})));
      step.frame.set_taint(instruction.operands[0], lane, before.taint(lane));
    }
    const Opcode opcode = instruction.opcode;
    if (!state || opcode == kMbarrierInval) continue;
    Mbarrier barrier(step.place(instruction).with(bit(lane)), where, *state);
    const U64 count = step.frame.get(instruction.input(1), lane);
    if (opcode == kMbarrierExpect) {
      barrier.expect(count);
    } else if (opcode == kMbarrierFulfil) {
      barrier.fulfil(count);
    } else {
      // An arrival with none pending is meant for the next phase.
      barrier.let_copies_end();
      if (opcode == kCpAsyncArrive)
        tie_copies(step.warp, lane, addresses[lane], barrier.state().phase);
      barrier.arrive(count, opcode == kMbarrierDrop);
    }
  }
}

bool passes(I instruction, MbarrierState state, U64 awaited) {
  if (instruction.opcode == Opcode::kMbarrierParity) return ((state.phase ^ awaited) & 1U) != 0;
  return state.phase != std::bit_cast<MbarrierState>(awaited).phase;
}

// For lanes that wait for the same phase of one barrier. Returns whether they pass.
bool test(Step& step, I instruction, Mask lanes, Address address, U64 awaited) {
  const SharedPlace where = locate_shared(step.block(), address);
  const std::optional<MbarrierState> state = read_mbarrier(where);
  // The load has made its finding, and the wait should make no other.
  if (!state) return true;
  Mbarrier barrier(step.place(instruction).with(lanes), where, *state);
  if (!passes(instruction, *state, awaited)) barrier.let_copies_end();
  const bool has_passed = passes(instruction, barrier.state(), awaited);
  barrier.tell(has_passed ? PhaseEvent::kPass : PhaseEvent::kFail);
  if (has_passed) {
    step.warp.has_passed_wait = true;
    deliver_tied_copies(step, instruction, address, barrier.state().phase);
  } else {
    step.note_failed_wait(instruction, Awaited::kMbarrier, address);
    step.warp.polled = true;
  }
  return has_passed;
}

void run_test(Step& step, I instruction) {
  const Addresses addresses = barriers_of(step, instruction);
  Payload bits(sizeof(U64));
  load(step, instruction, addresses, bits);
  const auto wanted = [&](unsigned lane) {
    return std::pair(addresses[lane], step.frame.get(instruction.input(1), lane));
  };
  for (Mask left = step.lanes; left != 0;) {
    const auto first = wanted(first_lane(left));
    Mask alike = 0;
    for (const unsigned lane : each(left)) alike |= wanted(lane) == first ? bit(lane) : 0;
    left &= ~alike;
    const bool has_passed = test(step, instruction, alike, first.first, first.second);
    for (const unsigned lane : each(alike)) {
      step.frame.set(instruction.operands[0], lane, has_passed ? 1 : 0);
      step.frame.set_taint(instruction.operands[0], lane, bits.taint(lane));
    }
  }
}

U64 pending_count(I /*i*/, In in) { return std::bit_cast<MbarrierState>(in[0]).pending; }

}  // namespace

std::optional<MbarrierState> read_mbarrier(SharedPlace barrier) {
  const std::uint8_t* cell = cell_of(barrier);
  if (cell == nullptr) return std::nullopt;
  const Allocation& allocation = *barrier.allocation();
  if (allocation.definedness.undefined_bytes(barrier.address - allocation.base, sizeof(U64)) != 0)
    return std::nullopt;
  MbarrierState state{};
  std::memcpy(&state, cell, sizeof state);
  return state;
}

void report_to_mbarrier(const Place& place, SharedPlace barrier, TaskId task, U64 bytes) {
  if (cell_of(barrier) == nullptr) return;
  MbarrierLog& log = barrier.owner->agents().mbarriers[barrier.address];
  log.in_flight.push_back({task, place.site(), bytes});
  log.bytes_issued += bytes;
  ++barrier.owner->grid->changes;
  place.warp->machine->notify(
      &Observer::on_phase,
      PhaseEvent{place, PhaseEvent::kTaskStart, barrier.owner, barrier.address, task});
}

Definitions mbarrier_definitions() {
  using enum Opcode;
  return {{kMbarrierInit, run_init},     {kMbarrierInval, run_update},
          {kMbarrierArrive, run_update}, {kMbarrierDrop, run_update},
          {kMbarrierExpect, run_update}, {kMbarrierFulfil, run_update},
          {kCpAsyncArrive, run_update},  {kMbarrierTest, run_test},
          {kMbarrierParity, run_test},   {kMbarrierCount, pending_count}};
}

}  // namespace warpschool::sim
