// Records a kernel that was stopped: one that is proven never to end, or one that met a limit.
#include <algorithm>

#include "gpu/checks/checkers.h"
#include "gpu/checks/phase_counts.h"
#include "gpu/vm/ops/mbarrier.h"

namespace warpschool::sim {
namespace {

FindingId id_of(Stall stall) {
  switch (stall) {
    case Stall::kBlocked:
    case Stall::kSpinning:
    case Stall::kUnmet:
      return FindingId::kDeadlock;
    case Stall::kTrapped:
    case Stall::kRepeating:
      return FindingId::kEndlessKernel;
    case Stall::kInstructionLimit:
      return FindingId::kLimit;
    case Stall::kTimeIsUp:
      break;
  }
  return FindingId::kTimeout;
}

Evidence stopped_kernel(FindingBuilder& builder, Stall stall, std::span<const Place> places) {
  constexpr std::uint64_t kInstructionsOfALongBlock = 1'000'000;
  const Place& first = places.front();
  const Launch& launch = *first.grid().launch;
  evidence::KernelStopped found{.stall = stall,
                                .kernel = plain_name(launch.kernel->syntax->name),
                                .blocks = launch.blocks.count()};
  if (stall == Stall::kTimeIsUp) {
    // Where a short block happened to be says nothing, so that finding points at the launch alone.
    if (first.block().instructions >= kInstructionsOfALongBlock) {
      found.instructions = first.block().instructions;
      builder.at(first.site(), "loop");
    }
    builder.at(launch.call, "launch");
    return found;
  }
  if (stall == Stall::kInstructionLimit)
    found.instructions = first.grid().machine->config.limits.instructions;
  builder.at(first.site(), stall == Stall::kBlocked ? "barrier" : "loop");
  const auto other =
      std::ranges::find_if(places, [&](const Place& each) { return each.site() != first.site(); });
  if (other != places.end()) found.others_at = builder.at(other->site(), "other threads");
  return found;
}

const FailedWait& wait_at(const Place& place) {
  return place.warp->block->agents().warps[place.warp->index].failed_wait;
}

std::optional<MbarrierState> barrier_at(const Place& place) {
  return read_mbarrier(locate_shared(*place.warp->block, wait_at(place).barrier));
}

// A wait that lacks only bytes is the cause of the others. One that lacks all its arrivals, or a
// whole cluster, is likely to follow from one that lacks only some.
int blame_of(const Place& place) {
  if (wait_at(place).awaited != Awaited::kMbarrier)
    return wait_at(place).awaited == Awaited::kWarpgroup ? 2 : 0;
  const MbarrierState state = barrier_at(place).value_or(MbarrierState{});
  if (state.pending == 0) return 4;
  return state.pending < state.expected ? 3 : 1;
}

Evidence unmet_wait(FindingBuilder& builder, const Place& place) {
  const FailedWait& wait = wait_at(place);
  builder.at(wait.site, "wait");
  builder.at(wait.caller_site, "caller");
  const std::optional<MbarrierState> state = barrier_at(place);
  if (!state) return evidence::UnmetWait{wait.awaited};
  const SharedPlace barrier = locate_shared(*place.warp->block, wait.barrier);
  evidence::PhaseCounts counts =
      counts_in(builder, barrier.owner->agents().mbarriers[barrier.address]);
  counts.arrivals_needed = state->expected;
  counts.arrivals_missing = state->pending;
  return evidence::UnmetWait{wait.awaited, counts};
}

class ProgressChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_stall(Stall stall, std::span<const Place> places) override {
    if (stall == Stall::kUnmet) {
      const Place& place = *std::ranges::max_element(places, {}, blame_of);
      return findings_.add(id_of(stall), place, 0,
                           [&](FindingBuilder& builder) { return unmet_wait(builder, place); });
    }
    findings_.add(id_of(stall), places.front(), 0,
                  [&](FindingBuilder& builder) { return stopped_kernel(builder, stall, places); });
  }
};

}  // namespace

Checker make_progress_checker(Findings& findings) {
  return std::make_unique<ProgressChecker>(findings);
}

}  // namespace warpschool::sim
