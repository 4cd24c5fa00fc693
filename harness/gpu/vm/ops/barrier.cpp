// Block barriers: __syncthreads, its counting forms, and the numbered barriers of inline PTX.
//
// As on a GPU, threads that have exited count as arrived, and a warp counts as 32 threads once
// all its live lanes are there.
#include <algorithm>

#include "gpu/vm/data_flow.h"
#include "gpu/vm/ops/ops.h"
#include "gpu/vm/scheduler.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

bool takes_vote(I instruction) { return instruction.results != 0; }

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
    if (!takes_vote(*place.instruction)) continue;
    yes += std::popcount(place.frame->mask(place.instruction->input(2)) & place.lanes);
    voters += std::popcount(place.lanes);
  }
  for (const Place& place : arrivals) {
    if (!takes_vote(*place.instruction)) continue;
    const Opcode opcode = place.instruction->opcode;
    const bool holds = opcode == Opcode::kBarAnd ? yes == voters : yes > 0;
    for (const unsigned lane : each(place.lanes)) {
      place.frame->set(place.instruction->operands[0], lane,
                       opcode == Opcode::kBarPopc ? yes : unsigned{holds});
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
    machine.notify(&Observer::on_block_barrier, block, std::span<const Place>(arrivals));
  } else {
    for (const Place& place : arrivals) machine.notify(&Observer::on_barrier_leave, place, barrier);
  }
  std::uint64_t most_steps = 0;
  for (const Place& place : arrivals) most_steps = std::max(most_steps, place.warp->steps);
  for (Warp& warp : block.warps) {
    if (!has_arrived(warp)) continue;
    warp.steps = std::max(warp.steps, most_steps);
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
  if (takes_vote(instruction)) {
    report_undefined(step, instruction, instruction.input(2), Use::kBranch);
    if (DataFlow* flow = step.data_flow())
      flow->decide(step.place(instruction), instruction.input(2));
    step.frame.define(instruction.operands[0], step.lanes);
  }
  if (instruction.opcode == Opcode::kBarArrive) {
    ++step.split.pc;
  } else {
    step.split.state = WarpSplit::kAtBarrier;
    step.split.barrier = barrier;
  }
  if (threads == 0) return;
  step.machine().notify(&Observer::on_barrier_arrive, step.place(instruction), barrier);
  // Later warps belong to this barrier's next use.
  if (is_complete(step.block(), barrier)) release(step.block(), barrier);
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

Definitions barrier_definitions() {
  using enum Opcode;
  return {{kBarSync, run_barrier},
          {kBarArrive, run_barrier},
          {kBarPopc, run_barrier},
          {kBarAnd, run_barrier},
          {kBarOr, run_barrier}};
}

}  // namespace warpschool::sim
