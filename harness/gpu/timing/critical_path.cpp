// This is the "latency bound" of Volkov, "Understanding latency hiding on GPUs", 2016, chapter 3.
#include "gpu/timing/critical_path.h"

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

constexpr double kBarrierCycles = 20;
constexpr double kSchedulers = 4;

// A warp has one of its multiprocessor's four schedulers, and a quarter of each pipe.
double cycles_to_issue(const Demand& demand, const Speeds& speeds) {
  const auto in_pipe = [&](Quantity instructions, Speed lanes) {
    return demand[instructions] * kWarpSize * kSchedulers / speeds[lanes];
  };
  double cycles = demand[Quantity::kInstructions];
  if (demand[Quantity::kFp64Instructions] > 0)
    cycles = std::max(cycles, in_pipe(Quantity::kFp64Instructions, Speed::kFp64Lanes));
  if (demand[Quantity::kTensorWork] > 0)
    cycles = demand[Quantity::kTensorWork] * kSchedulers / speeds[Speed::kTensorFlops];
  return cycles;
}

}  // namespace

void CriticalPath::order_after_stores(WarpClock& warp, const Instruction& step) {
  if (step.address() == nullptr || step.ordering.is_read_only) return;
  if (step.space == ptx::Space::kConst || step.space == ptx::Space::kParam) return;
  Cycles& store = step.space == ptx::Space::kShared ? warp.shared_store : warp.global_store;
  warp.started.raise_to(store);
  if (step.opcode != Opcode::kLd) store = warp.started;
}

void CriticalPath::follow_copies(WarpClock& warp, const Place& place) {
  const Opcode opcode = place.instruction->opcode;
  if (opcode == Opcode::kCpAsyncCommit) {
    warp.copy_groups.push_back(warp.copies);
  } else if (opcode == Opcode::kCpAsyncWait) {
    const std::uint64_t spared = place.frame->get(place.instruction->input(0), 0);
    for (; warp.copy_groups.size() > spared; warp.copy_groups.pop_front())
      warp.last_branch.raise_to(warp.copy_groups.front());
  } else if (opcode == Opcode::kCpAsyncWaitAll || opcode == Opcode::kMbarrierTest ||
             opcode == Opcode::kMbarrierParity) {
    warp.last_branch.raise_to(warp.copies);
  }
}

void CriticalPath::issue(const Place& place, const MachineCost& cost, const Speeds& speeds) {
  const Instruction& step = *place.instruction;
  for (; warps_used_ <= place.warp->index; ++warps_used_) {
    WarpClock& fresh = warps_[warps_used_];
    fresh.issued = fresh.last_branch = start_;
    fresh.copy_groups.clear();
  }
  WarpClock& warp = warps_[place.warp->index];
  if (warp.ready.size() <= place.frame->depth) warp.ready.resize(place.frame->depth + 1);
  std::vector<Cycles>& ready = warp.ready[place.frame->depth];
  if (ready.size() < place.frame->code->register_rows)
    ready.resize(place.frame->code->register_rows);

  warp.started = warp.last_branch;
  for_each_read(step, [&](const Operand& reg) { warp.started.raise_to(ready[reg.row]); });
  if (step.flow() == Flow::kEffect) {
    order_after_stores(warp, step);
    follow_copies(warp, place);
  }
  for (std::size_t i = 0; i < step.results; ++i)
    ready[step.operands[i].row] = warp.started + cost.latency;
  if (cost.demand[Quantity::kInstructions] == 0) return;
  warp.issued.raise_to(warp.started);
  warp.issued = warp.issued + cycles_to_issue(cost.demand, speeds);

  const bool is_collective = step.flow() == Flow::kControl && step.results > 0;
  const bool holds_back = step.flow() >= Flow::kBranch || step.opcode == Opcode::kFence;
  if (!holds_back || is_collective) return;
  warp.issued = warp.issued + cost.latency;
  if (cost.unrolling == 1 || ++warp.turns % cost.unrolling == 0) warp.last_branch = warp.issued;
}

void CriticalPath::wait_for_memory(const Place& place, double passes, Cycles latency) {
  const Instruction& step = *place.instruction;
  WarpClock& warp = warps_[place.warp->index];
  warp.issued.raise_to(warp.started);
  warp.issued = warp.issued + std::max(0.0, passes - 1);
  const Cycles arrival = warp.started + latency + passes;
  if (step.opcode == Opcode::kCpAsyncCa || step.opcode == Opcode::kCpAsyncCg)
    warp.copies.raise_to(arrival);
  for (std::size_t i = 0; i < step.results; ++i)
    warp.ready[place.frame->depth][step.operands[i].row].raise_to(arrival);
}

void CriticalPath::hold_up(const Place& place, double cycles) {
  WarpClock& warp = warps_[place.warp->index];
  warp.last_branch = warp.issued = warp.issued + cycles;
}

void CriticalPath::meet_at_barrier() {
  Cycles last = start_;
  for (const WarpClock& warp : std::span(warps_).first(warps_used_)) last.raise_to(warp.issued);
  for (WarpClock& warp : std::span(warps_).first(warps_used_))
    warp.issued = warp.last_branch = last + kBarrierCycles;
}

Cycles CriticalPath::finish() {
  // Longer than any load that a block may leave unawaited.
  constexpr double kGapCycles = 10'000;
  Cycles end = start_;
  for (const WarpClock& warp : std::span(warps_).first(warps_used_)) end.raise_to(warp.issued);
  const Cycles taken = end + start_ * -1;
  start_ = end + kGapCycles;
  warps_used_ = 0;
  return taken;
}

}  // namespace warpschool::sim
