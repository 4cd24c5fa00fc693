// This is the "latency bound" of Volkov, "Understanding latency hiding on GPUs", 2016, chapter 3.
#include "gpu/timing/critical_path.h"

#include <cmath>
#include <utility>

#include "gpu/ir/passes.h"
#include "gpu/timing/bounds.h"

namespace warpschool::sim {
namespace {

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
  Stores& stores = step.space == ptx::Space::kShared ? warp.shared_stores : warp.global_stores;
  const auto offset = static_cast<std::int64_t>(step.offset);
  const bool has_same_base = step.address()->row == stores.base;
  if (step.opcode == Opcode::kLd) {
    const bool is_apart = has_same_base && !step.ordering.is_volatile &&
                          (offset < stores.low || offset > stores.high);
    return warp.started.raise_to(is_apart ? stores.from_other_bases : stores.all);
  }
  warp.started.raise_to(stores.all);
  if (!has_same_base) stores = {{}, stores.all, step.address()->row, offset, offset};
  stores.all = warp.started;
  stores.low = std::min(stores.low, offset);
  stores.high = std::max(stores.high, offset);
}

void CriticalPath::follow_base(Stores& stores, const Place& place) {
  const Instruction& step = *place.instruction;
  if (step.results == 0 || step.operands[0].row != stores.base) return;
  if (step.opcode == Opcode::kAdd && step.input(0).bank == Operand::kRegisters &&
      step.input(0).row == stores.base && step.input(1).bank == Operand::kConstants) {
    const auto stride = static_cast<std::int32_t>(place.frame->code->constant(step.input(1)));
    stores.low -= stride;
    stores.high -= stride;
  } else {
    stores.from_other_bases = stores.all;
  }
}

void CriticalPath::follow_copies(WarpClock& warp, const Place& place) {
  const Opcode opcode = place.instruction->opcode;
  if (opcode == Opcode::kCpAsyncCommit || opcode == Opcode::kBulkCommit) {
    warp.copy_groups.push_back(warp.copies);
  } else if (opcode == Opcode::kCpAsyncWait || opcode == Opcode::kBulkWait ||
             opcode == Opcode::kBulkWaitRead) {
    const std::uint64_t spared = place.frame->get(place.instruction->input(0), 0);
    for (; warp.copy_groups.size() > spared; warp.copy_groups.pop_front())
      warp.last_branch.raise_to(warp.copy_groups.front());
  } else if (opcode == Opcode::kCpAsyncWaitAll) {
    warp.last_branch.raise_to(warp.copies);
  }
}

void CriticalPath::follow_products(WarpClock& warp, const Place& place,
                                   const MachineCost& cost) const {
  const Opcode opcode = place.instruction->opcode;
  if (opcode == Opcode::kWgmma) {
    warp.products.raise_to(warp.started);
    warp.products = warp.products + cycles_to_issue(cost.demand, speeds_);
  } else if (opcode == Opcode::kWgmmaCommit) {
    warp.product_groups.push_back(warp.products + 2 * speeds_[Speed::kTensorLatency]);
  } else if (opcode == Opcode::kWgmmaWait) {
    const std::uint64_t spared = place.frame->get(place.instruction->input(0), 0);
    for (; warp.product_groups.size() > spared; warp.product_groups.pop_front())
      warp.started.raise_to(warp.product_groups.front());
  }
}

void CriticalPath::start_copy(const Place& place, double cycles, Cycles latency) {
  WarpClock& warp = warps_[place.warp->index];
  engine_free_.raise_to(warp.started);
  engine_free_ = engine_free_ + cycles;
  warp.copies.raise_to(engine_free_ + latency);
}

void CriticalPath::follow_phase(const PhaseEvent& event) {
  WarpClock& warp = warps_[event.place.warp->index];
  Phases& barrier = barriers_[event.barrier];
  switch (event.kind) {
    case PhaseEvent::kArrive:
    case PhaseEvent::kRelaxedArrive:
      return barrier.last_arrival.raise_to(
          event.place.instruction->opcode == Opcode::kCpAsyncArrive ? warp.copies : warp.issued);
    case PhaseEvent::kTaskStart:
      arrivals_[event.task] = warp.copies;
      return;
    case PhaseEvent::kTaskEnd:
      if (const auto task = arrivals_.extract(event.task))
        barrier.last_arrival.raise_to(task.mapped());
      return;
    case PhaseEvent::kEnd:
      barrier.last_end = barrier.last_arrival + speeds_[Speed::kSharedLatency];
      return;
    case PhaseEvent::kFail:
      warp.last_branch = warp.issued =
          warp.waiting_since.emplace(warp.waiting_since.value_or(warp.issued));
      return;
    case PhaseEvent::kPass:
      warp.issued = std::exchange(warp.waiting_since, std::nullopt).value_or(warp.issued);
      warp.issued.raise_to(barrier.last_end);
      warp.last_branch = warp.issued;
  }
}

void CriticalPath::issue(const Place& place, const MachineCost& cost) {
  const Instruction& step = *place.instruction;
  for (; warps_used_ <= place.warp->index; ++warps_used_) {
    WarpClock& fresh = warps_[warps_used_];
    fresh.issued = fresh.last_branch = start_;
    fresh.copy_groups.clear();
    fresh.product_groups.clear();
    fresh.waiting_since.reset();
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
  const bool is_asynchronous = step.opcode == Opcode::kWgmma;
  if (step.opcode >= Opcode::kWgmma && step.opcode <= Opcode::kWgmmaWait)
    follow_products(warp, place, cost);
  follow_base(warp.global_stores, place);
  follow_base(warp.shared_stores, place);
  for (std::size_t i = 0; i < step.results; ++i)
    ready[step.operands[i].row] = warp.started + cost.latency;
  if (cost.demand[Quantity::kInstructions] == 0) return;
  warp.issued.raise_to(warp.started);
  warp.issued = warp.issued + (is_asynchronous ? 1 : cycles_to_issue(cost.demand, speeds_));
  phase_work_[kIssue] += cost.demand[Quantity::kInstructions] / kSchedulers;
  phase_work_[kL1] += cost.demand[Quantity::kSharedPasses];
  phase_work_[kFp64] += cost.demand[Quantity::kFp64Instructions];
  phase_work_[kInteger] += cost.demand[Quantity::kIntegerInstructions];
  phase_work_[kSpecial] += cost.demand[Quantity::kSpecialInstructions];
  phase_work_[kTensor] += cost.demand[Quantity::kTensorWork];

  if (cost.has_slow_path) {
    warp.issued.raise_to(warp.started + cost.latency);
    warp.last_branch = warp.issued;
  }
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
  phase_work_[kL1] += passes;
  const Cycles arrival = warp.started + latency + passes;
  if (step.is_async_copy()) warp.copies.raise_to(arrival);
  for (std::size_t i = 0; i < step.results; ++i)
    warp.ready[place.frame->depth][step.operands[i].row].raise_to(arrival);
}

void CriticalPath::hold_up(const Place& place, double cycles) {
  WarpClock& warp = warps_[place.warp->index];
  warp.last_branch = warp.issued = warp.issued + cycles;
}

Cycles CriticalPath::end_phase() {
  Cycles end = phase_start_;
  for (const WarpClock& warp : std::span(warps_).first(warps_used_)) end.raise_to(warp.issued);
  // Until now these were counts of work, which saves each instruction the divisions.
  Work work = std::exchange(phase_work_, {});
  work[kL1] *= kWarpSize * kWordBytes / speeds_[Speed::kL1Bytes];
  work[kFp64] *= kWarpSize / speeds_[Speed::kFp64Lanes];
  work[kInteger] *= kWarpSize / speeds_[Speed::kIntegerLanes];
  work[kSpecial] *= kWarpSize / speeds_[Speed::kSpecialLanes];
  work[kTensor] /= speeds_[Speed::kTensorFlops];
  block_work_.add(work);
  const auto with_work = [&](double path) {
    return overlapped(path, std::ranges::max(work.values), speeds_[Speed::kWaitingExponent]);
  };
  time_alone_ = time_alone_ + (end + phase_start_ * -1).changed(with_work);
  phase_start_ = end;
  return end;
}

void CriticalPath::meet_at_barrier() {
  const Cycles resumed =
      end_phase() + speeds_[Speed::kBarrierLatency] + warps_used_ * speeds_[Speed::kBarrierPerWarp];
  for (WarpClock& warp : std::span(warps_).first(warps_used_))
    warp.issued = warp.last_branch = resumed;
}

// The launch's bounds have the block's work already, so this returns the path that gives the same
// time when it overlaps with all of that work.
Cycles CriticalPath::finish() {
  // Longer than any load that a block may leave unawaited.
  constexpr double kGapCycles = 10'000;
  phase_start_ = start_ = end_phase() + kGapCycles;
  warps_used_ = 0;
  barriers_.clear();
  arrivals_.clear();
  const double p = speeds_[Speed::kWaitingExponent];
  const double work = std::ranges::max(std::exchange(block_work_, {}).values);
  return std::exchange(time_alone_, {}).changed([&](double time) {
    return std::pow(std::max(0.0, std::pow(time, p) - std::pow(work, p)), 1 / p);
  });
}

}  // namespace warpschool::sim
