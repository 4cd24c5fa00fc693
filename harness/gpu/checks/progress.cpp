// Records a kernel that was stopped: one that is proven never to end, or one that met a limit.
#include <algorithm>

#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

FindingId id_of(Stall stall) {
  switch (stall) {
    case Stall::kBlocked:
    case Stall::kSpinning:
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

class ProgressChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_stall(Stall stall, std::span<const Place> places) override {
    findings_.add(id_of(stall), places.front(), 0,
                  [&](FindingBuilder& builder) { return stopped_kernel(builder, stall, places); });
  }
};

}  // namespace

Checker make_progress_checker(Findings& findings) {
  return std::make_unique<ProgressChecker>(findings);
}

}  // namespace warpschool::sim
