// Explains a kernel that was stopped: one that is proven never to end, or one that met a limit.
#include <fmt/format.h>

#include "sim/checks/checkers.h"

namespace warpschool::sim {
namespace {

std::string kernel_name(const Place& place) {
  return plain_name(place.grid().launch->kernel->syntax->name);
}

void point_at_threads(Draft& draft, std::span<const Place> places, const char* role) {
  draft.at(places.front().site(), role);
  for (const Place& other : places) {
    if (other.site() == places.front().site()) continue;
    draft.remark("note", fmt::format("other threads of the block are at {}",
                                     draft.at(other.site(), "other threads")));
    break;
  }
}

void write_deadlock(Draft& draft, Stall stall, std::span<const Place> places) {
  const std::string kernel = kernel_name(places.front());
  point_at_threads(draft, places, stall == Stall::kBlocked ? "barrier" : "loop");
  if (stall == Stall::kBlocked) {
    draft.finding.message =
        fmt::format("every thread of a block of `{}` waits for another", kernel);
    draft.finding.label = "waits here for threads that will never come";
  } else {
    draft.finding.message = fmt::format("`{}` waits for a change that no thread will make", kernel);
    draft.finding.label = "spins here";
    draft.remark("note", "every thread that the GPU could be running has ended or is waiting too");
  }
}

void write_endless(Draft& draft, Stall stall, std::span<const Place> places) {
  point_at_threads(draft, places, "loop");
  draft.finding.message = fmt::format("`{}` never ends", kernel_name(places.front()));
  draft.finding.label = "goes round this loop for ever";
  if (stall == Stall::kTrapped) {
    draft.remark("cause",
                 "whatever this thread reads, the test that should end the loop comes out the same "
                 "on every turn");
  } else {
    draft.remark(
        "cause",
        "the threads have come back to an earlier state, and memory has not changed since");
    draft.remark(
        "note", "to wait for another block, a loop must read with an atomic or through `volatile`");
  }
}

void write_instruction_limit(Draft& draft, std::span<const Place> places) {
  const Place& first = places.front();
  point_at_threads(draft, places, "loop");
  draft.finding.message =
      fmt::format("a block of `{}` has passed the simulator's limit of {} warp instructions",
                  kernel_name(first), first.grid().machine->settings.max_instructions);
  draft.finding.label = "was stopped here";
  draft.remark("note", "it was not shown to be endless, and may only be long");
  draft.remark("help", fmt::format("`warpschool run {} N` sets the {}", kInstructionLimit.flag,
                                   kInstructionLimit.meaning));
}

void write_timeout(Draft& draft, const Place& place) {
  constexpr std::uint64_t kInstructionsOfALongBlock = 1'000'000;
  const Launch& launch = *place.grid().launch;
  draft.finding.message = fmt::format("time ran out while `{}` was running", kernel_name(place));
  if (place.block().instructions >= kInstructionsOfALongBlock) {
    draft.at(place.site(), "loop");
    draft.at(launch.call, "launch");
    draft.finding.label =
        fmt::format("a block was here, after {} warp instructions", place.block().instructions);
  } else {
    draft.at(launch.call, "launch");
    draft.finding.label =
        fmt::format("it was in this launch, of {}", counted(launch.blocks.count(), "block"));
  }
  draft.remark("note",
               "no thread was seen to be stuck: there may only be much work, or many launches");
}

class ProgressChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_stall(Stall stall, std::span<const Place> places) override {
    const Place& first = places.front();
    switch (stall) {
      case Stall::kBlocked:
      case Stall::kSpinning:
        return findings_.add("deadlock", first, 0,
                             [&](Draft& draft) { write_deadlock(draft, stall, places); });
      case Stall::kTrapped:
      case Stall::kRepeating:
        return findings_.add("endless-kernel", first, 0,
                             [&](Draft& draft) { write_endless(draft, stall, places); });
      case Stall::kInstructionLimit:
        return findings_.add("limit", first, 0,
                             [&](Draft& draft) { write_instruction_limit(draft, places); });
      case Stall::kTimeIsUp:
        return findings_.add("timeout", first, 0,
                             [&](Draft& draft) { write_timeout(draft, first); });
    }
  }
};

}  // namespace

Checker make_progress_checker(Findings& findings) {
  return std::make_unique<ProgressChecker>(findings);
}

}  // namespace warpschool::sim
