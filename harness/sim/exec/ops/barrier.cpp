// Block barriers: __syncthreads, its counting forms, and the numbered barriers of inline PTX.
//
// As on a GPU, threads that have exited count as arrived, and a warp counts as 32 threads once
// all its live lanes are there.
#include <algorithm>

#include "sim/exec/ops/ops.h"
#include "sim/exec/scheduler.h"
#include "sim/exec/undefined.h"

namespace warpschool::sim {
namespace {

using I = const Instruction&;

enum Kind : std::uint8_t { kSync, kArrive, kCount, kAll, kAny };

bool waits_at(const WarpSplit& split, unsigned barrier) {
  return split.lanes != 0 && split.state == WarpSplit::kAtBarrier && split.barrier == barrier;
}

bool is_complete(const Block& block, unsigned barrier) {
  unsigned arrived = 0;
  unsigned missing = 0;
  for (const Warp& warp : block.warps) {
    if (warp.arrived[barrier] != 0 && (warp.alive & ~warp.arrived[barrier]) == 0) {
      ++arrived;
    } else if (warp.alive != 0) {
      ++missing;
    }
  }
  const std::uint32_t needed = block.barrier_threads[barrier];
  return arrived > 0 && (needed == 0 ? missing == 0 : arrived * kWarpSize >= needed);
}

void deliver_votes(std::span<const Place> arrivals) {
  unsigned yes = 0;
  unsigned voters = 0;
  for (const Place& place : arrivals) {
    if (place.instruction->variant < kCount) continue;
    yes += std::popcount(place.frame->mask(place.instruction->input(2)) & place.lanes);
    voters += std::popcount(place.lanes);
  }
  for (const Place& place : arrivals) {
    const std::uint32_t kind = place.instruction->variant;
    if (kind < kCount) continue;
    const bool holds = kind == kAll ? yes == voters : yes > 0;
    for (const unsigned lane : each(place.lanes)) {
      place.frame->set(place.instruction->operands[0], lane,
                       kind == kCount ? yes : unsigned{holds});
    }
  }
}

void release(Block& block, unsigned barrier) {
  const auto has_arrived = [&](const Warp& warp) {
    return (warp.alive & ~warp.arrived[barrier]) == 0;
  };
  std::vector<Place> arrivals;
  arrivals.reserve(block.warps.size());
  for (const Warp& warp : block.warps) {
    for (const WarpSplit& split : warp.splits) {
      if (has_arrived(warp) && waits_at(split, barrier)) arrivals.push_back(place_of(warp, split));
    }
  }
  deliver_votes(arrivals);
  Machine& machine = *block.grid->machine;
  if (block.barrier_threads[barrier] == 0) {
    machine.tell(&Observer::on_block_barrier, block, std::span<const Place>(arrivals));
  } else {
    for (const Place& place : arrivals) machine.tell(&Observer::on_barrier_leave, place, barrier);
  }
  for (Warp& warp : block.warps) {
    if (!has_arrived(warp)) continue;
    warp.arrived[barrier] = 0;
    for (WarpSplit& split : warp.splits) {
      if (waits_at(split, barrier)) split = {split.frame, split.pc + 1, split.lanes};
    }
  }
}

// Inputs: the barrier's number, its count of threads, and for the voting forms a predicate.
void run_barrier(Step& step, I instruction) {
  const unsigned lane = first_lane(step.lanes);
  const unsigned barrier = step.frame.get(instruction.input(0), lane) % kBarrierCount;
  const std::uint32_t threads = step.frame.get(instruction.input(1), lane);
  step.block().barrier_threads[barrier] = threads;
  step.block().barriers_in_use |= bit(barrier);
  step.warp.arrived[barrier] |= step.lanes;
  if (instruction.variant >= kCount) {
    report_undefined(step, instruction, instruction.input(2), Use::kBranch);
    step.frame.define(instruction.operands[0], step.lanes);
  }
  if (instruction.variant == kArrive) {
    ++step.split.pc;
  } else {
    step.split.state = WarpSplit::kAtBarrier;
    step.split.barrier = barrier;
  }
  if (threads == 0) return;
  step.machine().tell(&Observer::on_barrier_arrive, step.place(instruction), barrier);
  // Later warps belong to this barrier's next use.
  if (is_complete(step.block(), barrier)) release(step.block(), barrier);
}

void decode_barrier(Decoder& d) {
  if (d.take("warp") && d.take("sync")) return emit_warp_sync(d, d.in(0, kB32));
  d.take("cta");
  const bool aligned = d.take("aligned") || d.opcode() == "bar";
  const bool votes = d.take("red");
  const unsigned kind = d.need_one_of({"sync", "arrive", "popc", "and", "or"});
  const std::size_t first = votes ? 1 : 0;
  const bool counted = d.count() == (votes ? 4 : 2);
  std::vector<Operand> results;
  std::vector<Operand> inputs = {d.in(first, kB32),
                                 counted ? d.in(first + 1, kB32) : d.names().constant(0, kB32)};
  if (votes != (kind >= kCount)) d.refuse();
  if (votes) {
    results.push_back(d.out(0, d.need_type()));
    inputs.push_back(d.in(d.count() - 1, kPred));
  }
  Instruction& instruction = d.emit_control(run_barrier, results, inputs);
  instruction.variant = kind;
  instruction.ordering.convergent = aligned;
}

}  // namespace

bool complete_barriers(Block& block) {
  bool any = false;
  for (const unsigned barrier : each(block.barriers_in_use)) {
    if (!is_complete(block, barrier)) continue;
    release(block, barrier);
    any = true;
  }
  return any;
}

Opcodes barrier_opcodes() { return {{"bar", decode_barrier}, {"barrier", decode_barrier}}; }

}  // namespace warpschool::sim
