// A grid's run.
//
// Blocks run one at a time, which keeps memory small. More are started only while those already
// running wait for something, and never more than the card could hold at once. A grid that
// proves long is offered to several cores.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <utility>

#include "sim/exec/scheduler.h"
#include "sim/exec/termination.h"
#include "sim/exec/undefined.h"
#include "sim/exec/workers.h"

namespace warpschool::sim {
namespace {

// After a fault, other threads run on for a while, only so that the finding can count them.
constexpr std::uint64_t kInstructionsAfterFault = 1U << 20U;
constexpr std::uint64_t kIdleRoundsBeforeSuspicion = 16;
constexpr std::uint64_t kPollingRoundsBeforeMoreBlocks = 256;
// A block that has run this long is tested for an endless loop, and again at each doubling.
constexpr std::uint64_t kInstructionsBeforeSuspicion = 1U << 19U;
constexpr std::uint64_t kMostRoundsInCycle = 32;
// Forking pays for a grid with this much left, as judged from this much done.
constexpr std::uint64_t kInstructionsBeforeSharing = 50'000;
constexpr std::uint64_t kInstructionsWorthSharing = 2'000'000;
constexpr std::uint64_t kGridWorkspaceBytes = 8;

class Progress {
 public:
  Progress(const Grid& grid, bool shown) : grid_(grid), shown_(shown) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  void update(std::uint64_t blocks_done) {
    if (!shown_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(250);
    drawn_ = true;
    fmt::print(stderr, "\r\033[Ksimulating {:.40}: {} of {} blocks",
               plain_name(grid_.launch->kernel->syntax->name), blocks_done,
               grid_.launch->blocks.count());
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Grid& grid_;
  bool shown_;
  bool drawn_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
};

bool has_ended(const Block& block) {
  return std::ranges::all_of(block.warps, [](const Warp& warp) { return warp.alive == 0; });
}

bool is_runnable(const WarpSplit& split) {
  return split.lanes != 0 && split.state <= WarpSplit::kYielded;
}

bool can_run(const Warp& warp) { return std::ranges::any_of(warp.splits, is_runnable); }

class GridRun {
 public:
  explicit GridRun(Grid& grid)
      : grid_(grid),
        machine_(*grid.machine),
        launch_(*grid.launch),
        code_(machine_.program.code_of(*launch_.kernel)),
        most_resident_(std::size_t{machine_.card().multiprocessors} *
                       std::max(1U, machine_.card().resident_blocks(
                                        launch_.threads.count(),
                                        machine_.program.static_shared_bytes(*launch_.kernel) +
                                            launch_.dynamic_shared))) {}

  void run() {
    Progress progress(grid_, machine_.settings.show_progress);
    std::uint64_t last_sound = 0;
    while (!resident_.empty() || admit(1)) {
      run_round();
      progress.update(started_ - resident_.size());
      if (grid_.error == DeviceError::kNone) last_sound = grid_.instructions;
      if (grid_.cut_short || grid_.instructions - last_sound > kInstructionsAfterFault) {
        grid_.cut_short = true;
        machine_.frames.give_back_all();
        return;
      }
      if (should_share() && share(progress)) return;
    }
  }

 private:
  [[nodiscard]] bool should_share() const {
    return may_share_ && resident_.empty() && grid_.children.empty() &&
           grid_.error == DeviceError::kNone && grid_.instructions >= kInstructionsBeforeSharing &&
           end_ - started_ > 1 &&
           grid_.instructions / started_ * (end_ - started_) >= kInstructionsWorthSharing;
  }

  bool share(Progress& progress) {
    may_share_ = false;
    const auto run_alone = [this](std::uint64_t block) {
      started_ = block;
      end_ = block + 1;
      admit(1);
      while (!resident_.empty() && grid_.error == DeviceError::kNone) run_round();
    };
    return share_out(grid_, started_, run_alone,
                     [&](std::uint64_t done) { progress.update(done); });
  }

  bool admit(std::size_t count) {
    count = std::min({count, most_resident_ - resident_.size(), end_ - started_});
    for (std::size_t i = 0; i < count; ++i) resident_.push_back(start_block(started_++));
    if (count > 0) snapshot_.reset();
    return count > 0;
  }

  std::unique_ptr<Block> start_block(std::uint64_t index) {
    auto block = std::make_unique<Block>(
        Block{&grid_, static_cast<std::uint32_t>(grid_.first_serial + index),
              launch_.blocks.position_of(index), std::exchange(spare_warps_, {})});
    const std::uint64_t threads = launch_.threads.count();
    block->warps.resize((threads + kWarpSize - 1) / kWarpSize);
    for (unsigned w = 0; w < block->warps.size(); ++w) {
      Warp& warp = block->warps[w];
      warp = {.block = block.get(),
              .index = w,
              .alive = static_cast<Mask>(low_bits(threads - std::uint64_t{w} * kWarpSize)),
              .splits = std::move(warp.splits)};
      Frame& frame = machine_.frames.take(code_);
      frame.live = warp.alive;
      frame.trusted = code_.instructions[0].source == SourceKind::kAlgorithms;
      taint_unset_registers(machine_, frame, warp.alive);
      // A running split may divide 32 ways, and must not move while it does.
      warp.splits.reserve(std::size_t{2} * kWarpSize);
      warp.splits.assign(1, {&frame, 0, warp.alive});
    }
    return block;
  }

  // Returns whether a thread of the block is polling.
  bool run_block(Block& block) {
    // The limits are tested before a turn, when the block surely has a thread to point at.
    const bool over_limit = block.instructions > machine_.settings.max_instructions;
    if (over_limit || machine_.time_is_up != 0) {
      look_for_trapped_thread(block);
      stall(over_limit ? Stall::kInstructionLimit : Stall::kTimeIsUp, block);
    }
    bool polling = false;
    for (Warp& warp : block.warps) {
      if (warp.alive != 0) polling |= run_warp(warp);
    }
    if (!complete_barriers(block) && !has_ended(block) &&
        std::ranges::none_of(block.warps, can_run) &&
        std::ranges::none_of(block.warps, force_collective)) {
      stall(Stall::kBlocked, block);
    }
    return polling;
  }

  void run_round() {
    const std::uint64_t changes = grid_.changes;
    bool polling = false;
    for (const auto& block : resident_) polling |= run_block(*block);
    const bool some_ended = std::erase_if(resident_, [this](const std::unique_ptr<Block>& block) {
                              if (!has_ended(*block)) return false;
                              spare_warps_ = std::move(block->warps);
                              return true;
                            }) > 0;
    if (some_ended || changes != grid_.changes) snapshot_.reset();
    if (snapshot_) compare_with_snapshot(polling);
    if (!some_ended) examine_long_block();
    if (!polling || some_ended) {
      idle_rounds_ = polling_rounds_ = 0;
      return;
    }
    idle_rounds_ = changes == grid_.changes ? idle_rounds_ + 1 : 0;
    if (++polling_rounds_ % kPollingRoundsBeforeMoreBlocks == 0 || idle_rounds_ > 1) {
      if (admit(resident_.size())) idle_rounds_ = 0;
    }
    if (idle_rounds_ >= kIdleRoundsBeforeSuspicion && std::has_single_bit(idle_rounds_)) {
      take_snapshot(idle_rounds_ / kIdleRoundsBeforeSuspicion);
    }
  }

  void examine_long_block() {
    Block& oldest = *resident_.front();
    if (oldest.instructions < suspicious_length_) return;
    suspicious_length_ = 2 * oldest.instructions;
    look_for_trapped_thread(oldest);
    take_snapshot(kMostRoundsInCycle);
  }

  void look_for_trapped_thread(Block& block) {
    for (Warp& warp : block.warps) {
      for (WarpSplit& split : warp.splits) {
        if (!is_runnable(split) || !cannot_reach_end(warp, split)) continue;
        const Place place = place_of(warp, split).with(bit(first_lane(split.lanes)));
        return stall(Stall::kTrapped, std::span(&place, 1));
      }
    }
  }

  void take_snapshot(std::uint64_t rounds) {
    snapshot_ = {steering_state(resident_, code_), std::min(rounds, kMostRoundsInCycle), false};
  }

  void compare_with_snapshot(bool polling) {
    snapshot_->polled |= polling;
    if (snapshot_->state != steering_state(resident_, code_)) {
      if (--snapshot_->rounds_left == 0) snapshot_.reset();
    } else if (!snapshot_->polled) {
      stall(Stall::kRepeating, *resident_.front());
    } else if (!admit(resident_.size())) {
      stall(Stall::kSpinning, *resident_.front());
    }
  }

  void stall(Stall reason, const Block& block) {
    std::vector<Place> places;
    for (const bool running : {true, false}) {
      for (const Warp& warp : block.warps) {
        for (const WarpSplit& split : warp.splits) {
          if (split.lanes != 0 && is_runnable(split) == running) {
            places.push_back(place_of(warp, split));
          }
        }
      }
    }
    stall(reason, places);
  }

  void stall(Stall reason, std::span<const Place> places) {
    // Threads that wait for one that faulted are that fault's consequence.
    if (grid_.error != DeviceError::kNone) {
      grid_.cut_short = true;
      return;
    }
    machine_.tell(&Observer::on_stall, reason, places);
    throw Stalled();
  }

  // The threads' state at the end of a round. It lasts while memory and the set of blocks do.
  struct Snapshot {
    std::size_t state;
    std::uint64_t rounds_left;  // in which it is compared
    bool polled;
  };

  Grid& grid_;
  Machine& machine_;
  const Launch& launch_;
  const Code& code_;
  std::size_t most_resident_;
  std::vector<std::unique_ptr<Block>> resident_;
  std::vector<Warp> spare_warps_;  // an ended block's, for their buffers
  std::uint64_t started_ = 0;
  std::uint64_t end_ = launch_.blocks.count();
  // Workers hand back neither counters nor the history that other children are checked against.
  bool may_share_ = machine_.settings.jobs > 1 && !machine_.settings.counting &&
                    grid_.parent == nullptr && !launch_.cooperative;
  std::uint64_t idle_rounds_ = 0;
  std::uint64_t polling_rounds_ = 0;
  std::uint64_t suspicious_length_ = kInstructionsBeforeSuspicion;
  std::optional<Snapshot> snapshot_;
};

}  // namespace

Allocation* Block::shared_variable(std::uint32_t number) {
  if (number < shared.size() && shared[number]) return shared[number].get();
  const std::vector<SharedVariable>& variables = grid->machine->program.shared_variables();
  if (number == 0 || number >= variables.size()) return nullptr;
  const bool dynamic = number == kDynamicSharedVariable;
  shared.resize(std::max<std::size_t>(shared.size(), number + 1));
  Allocation& allocation = *(shared[number] = std::make_unique<Allocation>());
  allocation.kind = dynamic ? Allocation::kDynamicShared : Allocation::kStaticShared;
  allocation.base = kSharedWindow + number * kSharedSpacing;
  allocation.size = dynamic ? grid->launch->dynamic_shared : variables[number].size;
  allocation.name = variables[number].name;
  allocation.bytes = shared_bytes.emplace_back(allocation.size, kPoisonByte).data();
  allocation.definedness.reset(allocation.size, !grid->machine->settings.follow_undefined);
  return &allocation;
}

void run_grid(Grid& grid) {
  Machine& machine = *grid.machine;
  if (grid.launch->cooperative) {
    grid.workspace = machine.memory.allocate(Allocation::kSymbol, kGridWorkspaceBytes, {});
    if (grid.workspace == nullptr) throw std::bad_alloc();
    grid.workspace->name = "the grid's barrier";
    std::memset(grid.workspace->bytes, 0, kGridWorkspaceBytes);
    grid.workspace->definedness.define(0, kGridWorkspaceBytes);
  }
  machine.tell(&Observer::on_grid_start, grid);
  GridRun(grid).run();
  machine.tell(&Observer::on_grid_end, grid);
  if (grid.workspace != nullptr) machine.memory.free(*grid.workspace, {});
}

}  // namespace warpschool::sim
