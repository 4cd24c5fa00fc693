// Memory is restored from an undo log, which keeps each page as it was before its first write.
#include "gpu/timing/rehearsal.h"

#include <cstring>
#include <utility>

#include "gpu/ptx/unsupported.h"
#include "gpu/vm/launch_run.h"

namespace warpschool::sim {

class UndoLog : public Pager {
 public:
  explicit UndoLog(std::uint64_t first_new_serial) : first_new_serial_(first_new_serial) {}

  void prepare(Allocation& allocation, std::uint64_t offset, std::uint64_t size,
               bool writes) override {
    if (allocation.kind == Allocation::kHeap && allocation.serial >= first_new_serial_) return;
    const auto [entry, is_new] = saved_.try_emplace(&allocation);
    Saved& saved = entry->second;
    if (is_new) {
      saved.definedness = std::exchange(allocation.definedness, {});
      allocation.definedness.reset(allocation.size, true);
    }
    if (!writes) return;
    for (std::uint64_t at = offset - offset % kPageBytes; at < offset + size; at += kPageBytes) {
      const std::uint8_t* page = allocation.bytes + at;
      saved.pages.try_emplace(at, page, page + std::min(kPageBytes, allocation.size - at));
    }
  }

  void undo() {
    for (auto& [allocation, saved] : saved_) {
      if (allocation->freed) continue;
      allocation->definedness = std::move(saved.definedness);
      for (const auto& [at, page] : saved.pages) std::ranges::copy(page, allocation->bytes + at);
    }
  }

 private:
  static constexpr std::uint64_t kPageBytes = 4096;

  struct Saved {
    Definedness definedness;
    std::unordered_map<std::uint64_t, Bytes> pages;
  };

  std::uint64_t first_new_serial_;
  std::unordered_map<Allocation*, Saved> saved_;
};

Rehearsal::Rehearsal(Machine& machine)
    : machine_(machine),
      log_(std::make_unique<UndoLog>(machine.memory.next_serial())),
      observers_(std::exchange(machine.observers, {})),
      watchers_(std::exchange(machine.watchers, {})),
      printed_(std::exchange(machine.printed, {})),
      checks_(std::exchange(machine.config.checks, false)),
      counts_(std::exchange(machine.config.counts, true)),
      counters_(machine.heap_in_use, machine.clock, machine.child_launches) {
  machine.rehearsal_start = machine.memory.next_serial();
  machine.program.prefer_optimised(true);
  machine.pagers.push_back(log_.get());
}

Rehearsal::~Rehearsal() {
  log_->undo();
  free_what_kernels_allocated();
  machine_.pagers.pop_back();
  machine_.program.prefer_optimised(false);
  machine_.rehearsal_start.reset();
  machine_.follower = nullptr;
  machine_.config.counts = counts_;
  machine_.config.checks = checks_;
  machine_.observers = std::move(observers_);
  machine_.watchers = std::move(watchers_);
  machine_.printed = std::move(printed_);
  std::tie(machine_.heap_in_use, machine_.clock, machine_.child_launches) = counters_;
}

void Rehearsal::free_what_kernels_allocated() {
  Memory& memory = machine_.memory;
  if (memory.next_serial() == machine_.rehearsal_start) return;
  for (auto entry = memory.live().begin(); entry != memory.live().end();) {
    Allocation& allocation = *(entry++)->second;
    const bool is_launchs =
        allocation.kind == Allocation::kHeap || allocation.name == kWorkspaceName;
    if (is_launchs && allocation.serial >= machine_.rehearsal_start) memory.free(allocation, {});
  }
}

void rehearse(Machine& machine, Profiler& profiler, Launch launch, Shuffler shuffler) {
  constexpr std::uint64_t kBudget = 1U << 20U;
  // Nothing else runs during a rehearsal, so a kernel that waits is counted only that far.
  constexpr int kMostPollingTurns = 64;
  if (launch.kernel->optimised == nullptr)
    throw Unsupported("counting `" + plain_name(launch.kernel->syntax->name) + "`");
  launch.kernel = launch.kernel->optimised;
  const Rehearsal rehearsal(machine);
  machine.add_observer(profiler);
  LaunchRun run(machine, std::move(launch), shuffler);
  try {
    for (int polling_turns = 0; polling_turns < kMostPollingTurns;) {
      const RunState state = run.advance(kBudget);
      if (state == RunState::kEnded || state == RunState::kSpinning) return;
      polling_turns = state == RunState::kPolling ? polling_turns + 1 : 0;
    }
  } catch (const Stalled&) {
    // The checked run will stall too, and say why.
    return;
  }
}

}  // namespace warpschool::sim
