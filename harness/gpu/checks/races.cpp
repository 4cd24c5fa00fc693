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
// an access with the cells, and race_pairs.h says which unordered pairs are reported. agent_races.h
// and lifetimes.h use the same order for Hopper's agents and clusters.
#include "gpu/checks/agent_races.h"
#include "gpu/checks/checkers.h"
#include "gpu/checks/lifetimes.h"
#include "gpu/checks/phase_counts.h"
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
    agents_.forget();
  }

  void on_grid_start(const Grid& grid) override {
    if (grid.parent != nullptr) return family().children.add(grid);
    family() = {};
    global_history_.forget();
    agents_.forget();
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
    const Allocation& allocation = *access.allocation;
    if (grid.facts().has_agents) agents_.on_thread_access(access, block.happens_before);
    if (allocation.is_remote_to(access.place.block()))
      check_visit(findings_, access.place, *allocation.owner, block.happens_before, true);
    const bool is_blocks_own = is_one_blocks(allocation);
    if (is_blocks_own && !synchronises && defer(block, access)) return;
    if (synchronises || (is_blocks_own && access.writes())) catch_up(block);
    block.synchronises |= synchronises;
    // An mbarrier orders by its phases.
    if (synchronises && !access.place.instruction->is_on_mbarrier())
      block.happens_before.synchronise(access);
    if (is_blocks_own && access.writes())
      allocation.attachments.get<SharedUse>().written_since = block.shared_history.epoch_start();
    check_against_shadow(findings_, access, block, history_of(allocation, block));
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

  void on_agent_access(const AgentAccess& access) override {
    const Place& place = access.place;
    const Allocation& allocation = *access.allocation;
    if (place.grid().error != DeviceError::kNone) return;
    agents_.on_agent_access(access, order(place), history_of(allocation, state(place.block())));
    if (allocation.is_remote_to(place.block()))
      check_visit(findings_, place, *allocation.owner, order(place), false);
    if (allocation.is_shared() && place.instruction->opcode != Opcode::kWgmma)
      note_task_in(*allocation.owner, place, access.task);
  }

  void on_task_awaited(const Place& place, TaskId task, bool has_ended) override {
    agents_.on_task_awaited(place, task, has_ended, order(place));
    note_task_gone(place.block(), task);
  }

  void on_phase(const PhaseEvent& event) override {
    if (event.kind == PhaseEvent::kFail) return;
    order(event.place).take_part(event);
    agents_.on_phase(event);
    if (event.kind == PhaseEvent::kTaskEnd) note_task_gone(*event.owner, event.task);
    if (event.kind == PhaseEvent::kPass && event.barrier == PhaseEvent::kClusterBarrier)
      note_cluster_met(event.place.block());
  }

  void on_phase_too_short(const Place& place, const MbarrierLog& log) override {
    for (const MbarrierLog::Copy& copy : log.in_flight) agents_.excuse(copy.task);
    const Instruction copying{.site = log.in_flight.front().site};
    findings_.add(FindingId::kTransactionCount, {place.warp, place.frame, &copying, place.lanes}, 0,
                  [&](FindingBuilder& builder) {
                    builder.at(copying.site, "copy");
                    return evidence::PhaseEndedEarly{counts_in(builder, log)};
                  });
  }

  void on_proxy_fence(const Place& place) override { agents_.on_proxy_fence(place, order(place)); }

  void on_unfenced_product(const Place& place) override {
    findings_.add(FindingId::kAsyncRace, place, 0, [&](FindingBuilder& builder) {
      builder.at(place.site(), "access");
      return evidence::NoWarpgroupFence{};
    });
  }

  void on_block_exit(const Block& block) override {
    if (block.grid->error == DeviceError::kNone)
      check_exit(findings_, block, state(block).happens_before);
  }

 private:
  // In a cluster, a block's barrier does not order all who can reach its shared memory.
  static bool is_one_blocks(const Allocation& allocation) {
    return allocation.is_shared() && allocation.owner->cluster.empty();
  }
  History& history_of(const Allocation& allocation, BlockState& block) {
    return is_one_blocks(allocation) ? block.shared_history : global_history_;
  }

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
  AgentRaces agents_{findings_};
  const Operation* running_ = nullptr;
};

}  // namespace

Checker make_race_checker(Findings& findings) { return std::make_unique<RaceChecker>(findings); }

}  // namespace warpschool::sim
