// Finds data races in shared and global memory, within one launch and its children.
//
// Two accesses race if they touch the same byte, one of them writes, and neither happens before the
// other. That does not depend on which ran first here, so a race is found however the schedule
// fell.
//
// The method is FastTrack's (Flanagan and Freund, "FastTrack: efficient and precise dynamic race
// detection", 2009): each word has shadow cells that name its last accesses, and a new access is
// compared with those. Its history is bounded and forgets when it is full, which can hide a race
// and cannot invent one.
//
// This file follows the machine's events. happens_before.h keeps the order, shadow_check.h compares
// an access with the cells, and race_pairs.h says which unordered pairs are reported.
#include "gpu/checks/checkers.h"
#include "gpu/checks/shadow_check.h"

namespace warpschool::sim {
namespace {

// A read of shared memory that can race with nothing so far. It is entered in the shadow only if a
// write follows before the next barrier, which in most kernels none does.
struct DeferredRead {
  Access access;
  Cell cell;
  PerLane<std::uint64_t> addresses;
};

struct SharedUse {
  Cell written_since = 0;  // the start of the history's epoch at the last write
};

struct BlockState : BlockOrder {
  std::vector<DeferredRead> deferred;
  History shared_history;
};

class RaceChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_operation_start(const Operation& operation) override { running_ = &operation; }

  // What another launch has done in between is the stream checker's to judge.
  void on_operation_resume(const Operation& operation) override {
    running_ = &operation;
    global_history_.forget();
  }

  void on_grid_start(const Grid& grid) override {
    if (grid.parent != nullptr) return family().children.add(grid);
    family() = {};
    global_history_.forget();
  }

  void on_child_launch(const Place& place, const Launch& child) override {
    order(place).release_to(family().objects.by_child[child.child_number], place.warp->index,
                            first_lane(place.lanes));
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind != Allocation::kConstant;
  }

  void on_access(const Access& access) override {
    const Grid& grid = access.place.grid();
    const bool synchronises = access.is_strong();
    // Reads of memory that no thread can write, which are most of all reads, race with nothing.
    if (grid.error != DeviceError::kNone ||
        (!access.writes() && !synchronises && !grid.may_write(*access.allocation)))
      return;
    BlockState& block = state(access.place.block());
    if (access.allocation->is_shared() && !synchronises && defer(block, access)) return;
    if (synchronises || (access.allocation->is_shared() && access.writes())) catch_up(block);
    block.synchronises |= synchronises;
    if (synchronises) block.happens_before.synchronise(access);
    if (access.allocation->is_shared() && access.writes()) {
      access.allocation->attachments.get<SharedUse>().written_since =
          block.shared_history.epoch_start();
    }
    check_against_shadow(findings_, access, block,
                         access.allocation->is_shared() ? block.shared_history : global_history_);
    if (access.writes() && grid.facts().orders_finely) block.happens_before.note_write(access);
  }

  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override {
    if (!arrivals.empty()) state(block).last_barrier = arrivals.front().site();
    state(block).happens_before.block_barrier();
    state(block).shared_history.forget();
    state(block).deferred.clear();
  }

  void on_barrier_arrive(const Place& place, unsigned barrier) override {
    HappensBefore& block = order(place);
    for (const unsigned lane : each(place.lanes))
      block.release_to(block.barrier_object(barrier), place.warp->index, lane);
  }

  void on_barrier_leave(const Place& place, unsigned barrier) override {
    HappensBefore& block = order(place);
    for (const unsigned lane : each(place.lanes))
      block.acquire_from(block.barrier_object(barrier), place.warp->index, lane);
  }

  void on_lanes_meet(const Place& place, bool orders_memory) override {
    order(place).lanes_meet(place.warp->index, place.lanes, orders_memory || place.trusted());
  }

  void on_fence(const Place& place, Scope scope) override {
    for (const unsigned lane : each(place.lanes))
      order(place).fence(place.warp->index, lane, scope);
  }

 private:
  // Of one launch and its children.
  struct Family {
    SyncObjects objects;
    ChildGrids children;
  };

  [[nodiscard]] Family& family() const { return running_->attachments.get<Family>(); }

  BlockState& state(const Block& block) {
    auto& state = block.attachments.get<BlockState>();
    if (!state.happens_before.started()) {
      state.happens_before.start(block, family().objects);
      state.children = &family().children;
      state.first_global_cell = global_history_.next_cell();
    }
    return state;
  }
  // For changing the order, which deferred reads must not see.
  HappensBefore& order(const Place& place) {
    BlockState& block = state(place.block());
    catch_up(block);
    return block.happens_before;
  }

  static bool defer(BlockState& block, const Access& access) {
    constexpr std::size_t kMostDeferred = 1024;
    if (access.writes() || !block.happens_before.only_barriers() ||
        block.deferred.size() == kMostDeferred ||
        access.allocation->attachments.get<SharedUse>().written_since ==
            block.shared_history.epoch_start()) {
      return false;
    }
    const Cell cell = block.shared_history.add(entry_of(access, block.happens_before));
    block.deferred.push_back({access, cell, *access.addresses});
    return true;
  }

  void catch_up(BlockState& block) {
    for (DeferredRead& read : block.deferred) {
      if (read.cell < block.shared_history.epoch_start()) continue;
      read.access.addresses = &read.addresses;
      check_against_shadow(findings_, read.access, block, block.shared_history, read.cell);
    }
    block.deferred.clear();
  }

  History global_history_;
  const Operation* running_ = nullptr;
};

}  // namespace

Checker make_race_checker(Findings& findings) { return std::make_unique<RaceChecker>(findings); }

}  // namespace warpschool::sim
