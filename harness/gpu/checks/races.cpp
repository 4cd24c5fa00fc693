// Finds data races in shared and global memory.
//
// Two accesses race if they touch the same byte, one of them writes, and nothing orders them. That
// does not depend on which ran first here, so a race is found however the schedule fell.
#include "gpu/checks/access_history.h"
#include "gpu/checks/checkers.h"
#include "gpu/checks/figures.h"
#include "gpu/checks/trace.h"

namespace warpschool::sim {
namespace {

// The child kernels that have run since the last launch from the host, by their first block.
class Children {
 public:
  void add(const Grid& grid) {
    by_first_serial_[grid.first_serial] = {grid.parent->first_serial, grid.launch->stream};
  }

  // Whether `block`, which is neither the child's nor its parent's, is known to have ended before
  // it. Cousins are not compared, nor children among which events are used.
  [[nodiscard]] bool precedes(std::uint32_t block, const Grid& child) const {
    const auto after = by_first_serial_.upper_bound(block);
    if (after == by_first_serial_.begin() || child.parent->orders_by_events) return true;
    const Child& earlier = std::prev(after)->second;
    return earlier.parent != child.parent->first_serial || earlier.stream == child.launch->stream;
  }

 private:
  struct Child {
    std::uint32_t parent;
    std::uint64_t stream;
  };

  std::map<std::uint32_t, Child> by_first_serial_;
};

// A read of shared memory that can race with nothing so far. It is entered in the shadow only if a
// write follows before the next barrier, which in most kernels none does.
struct DeferredRead {
  Access access;
  Cell cell;
  PerLane<std::uint64_t> addresses;
};

struct SharedUse {
  Cell written_since = 0;  // the history's floor at the last write
};

struct BlockState {
  std::vector<DeferredRead> deferred;
  const Children* children = nullptr;
  BlockOrder order;
  History shared_history;
  Cell first_global_cell = 0;  // global cells below this are other blocks'
  bool synchronises = false;   // it has made an atomic or volatile access
};

// NVIDIA's headers use volatile where a program would use an atomic.
bool is_library_volatile(const Access& access) {
  return access.ordering.is_volatile && access.place.instruction->source != SourceKind::kUser;
}

Entry entry_of(const Access& access, Time now) {
  const Ordering& ordering = access.ordering;
  const auto flag = [](bool holds, Entry::Flag which) { return holds ? which : 0; };
  return {access.place.block().serial, now, access.place.site(),
          static_cast<std::uint16_t>(access.place.warp->index),
          static_cast<std::uint16_t>(
              flag(access.writes(), Entry::kWrites) |
              flag(ordering.atomic || is_library_volatile(access), Entry::kAtomic) |
              flag(ordering.is_volatile, Entry::kVolatile) |
              flag(ordering.tests_flag, Entry::kTestsFlag) |
              flag(ordering.tolerates_stale, Entry::kToleratesStale) |
              flag(ordering.scope == Scope::kBlock, Entry::kBlockScope))};
}

// Whether the two accesses are meant to meet unordered. Volatile is how older code writes a flag,
// but it does not make data safe to share.
bool are_made_to_meet(const Entry& a, const Entry& b) {
  const auto is_strong = [](const Entry& entry) {
    return entry.is(Entry::kAtomic) || entry.is(Entry::kVolatile);
  };
  if (!is_strong(a) || !is_strong(b)) return false;
  const unsigned flags = a.flags | b.flags;
  if ((flags & Entry::kBlockScope) != 0 && a.block != b.block) return false;
  return (flags & (Entry::kAtomic | Entry::kTestsFlag)) != 0;
}

// A plain look at a word on the way to an atomic that copes with a stale answer, as a
// compare-and-swap loop begins.
bool is_peek(const Program& program, const Entry& read, const Entry& atomic) {
  if (read.is(Entry::kWrites) || !atomic.is(Entry::kToleratesStale)) return false;
  const SourceLine& before = program.line_at(read.site);
  const SourceLine& after = program.line_at(atomic.site);
  return before.file == after.file && before.line <= after.line;
}

evidence::Race::Action action_of(const Entry& entry) {
  if (!entry.is(Entry::kWrites)) return evidence::Race::kRead;
  return entry.is(Entry::kAtomic) ? evidence::Race::kAtomic : evidence::Race::kWrite;
}

bool is_another_childs(const Grid& grid, const Entry& entry) {
  return grid.parent != nullptr && !grid.owns(entry.block) && !grid.parent->owns(entry.block);
}

evidence::Race::Gap gap_between(const Entry& earlier, const Entry& now) {
  using enum evidence::Race::Gap;
  if (earlier.block != now.block) {
    return ((earlier.flags | now.flags) & Entry::kBlockScope) != 0 ? kBlockScope : kOtherBlock;
  }
  if (earlier.is(Entry::kAtomic) != now.is(Entry::kAtomic)) return kAtomicAndPlain;
  return earlier.warp == now.warp ? kSameWarp : kOtherWarp;
}

// One access of one warp, held against the cells that it touches.
class Comparison {
 public:
  // A deferred read is entered as the `cell` that it was given when it was made.
  Comparison(Findings& findings, const Access& access, BlockState& state, History& history,
             Cell cell = 0)
      : findings_(findings),
        access_(access),
        state_(state),
        history_(history),
        entry_(cell != 0 ? history[cell] : entry_of(access, state.order.now())) {
    if (access.kind == AccessKind::kStore && (access.place.lanes & ~access.changing) != 0) {
      Entry unchanged = entry_;
      unchanged.flags |= Entry::kLeavesValue;
      unchanged_cell_ = history.add(unchanged);
    }
    cell_ = cell != 0 ? cell : history.add(entry_);
    floor_ = history.floor();
    // Where two unordered accesses are on record already, a third can add little.
    settled_below_ = access.allocation->is_shared() ? (state.order.only_barriers() ? ~Cell{0} : 0)
                                                    : state.first_global_cell;
  }

  void run() {
    Shadow& shadow = access_.allocation->attachments.get<Shadow>();
    shadow.prepare(access_.allocation->size, history_.generation());
    if (access_.consecutive && run_consecutive(shadow)) return;
    const unsigned shift = first_lane(access_.size);
    for (const unsigned lane : each(access_.place.lanes)) {
      const std::uint64_t offset = access_.offset(lane);
      Shadow::Page& page = shadow.page(offset);
      if (shift < page.shift) page.refine(shift);
      const std::size_t first = offset % Shadow::kPageBytes >> page.shift;
      const std::size_t end = first + (access_.size >> page.shift);
      for (std::size_t i = first; i < end; ++i) {
        if (access_.writes()) {
          write(page, i, lane);
        } else {
          read(page, i, lane);
        }
      }
    }
  }

 private:
  // The commonest access: a row of words that nothing remembered has written, and that is either
  // untouched or read by others already. Returns false for anything else.
  bool run_consecutive(Shadow& shadow) {
    const std::uint64_t offset = access_.offset(0);
    Shadow::Page& page = shadow.page(offset);
    const std::size_t first = offset % Shadow::kPageBytes / sizeof(float);
    if (access_.size != sizeof(float) || page.shift != 2 || entry_.is(Entry::kAtomic) ||
        (first + kWarpSize) * sizeof(float) > Shadow::kPageBytes) {
      return false;
    }
    const auto count_from = [&](Shadow::Plane plane, Cell least) {
      unsigned count = 0;
      if (page.planes[plane].empty()) return count;
      const Cell* cells = page.planes[plane].data() + first;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) count += cells[lane] >= least ? 1 : 0;
      return count;
    };
    if (count_from(Shadow::kWrite, floor_) + count_from(Shadow::kAtomic, floor_) != 0) return false;
    if (count_from(Shadow::kRead, floor_) != 0) {
      return !access_.writes() && count_from(Shadow::kOtherRead, floor_) == kWarpSize &&
             count_from(Shadow::kRead, settled_below_) == 0;
    }
    const Shadow::Plane plane = access_.writes() ? Shadow::kWrite : Shadow::kRead;
    page.set(plane, first, 0);
    Cell* cells = page.planes[plane].data() + first;
    const Cell cell = cell_;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) cells[lane] = cell + lane;
    for (const unsigned lane : each(access_.writes() ? ~access_.changing : 0)) {
      cells[lane] = unchanged_cell_ + lane;
    }
    return true;
  }

  [[nodiscard]] bool precedes(Cell cell, unsigned lane) const {
    const Entry& earlier = history_[cell];
    if (earlier.block == entry_.block && earlier.warp == entry_.warp && cell % kWarpSize == lane)
      return true;
    const Grid& grid = access_.place.grid();
    if (is_another_childs(grid, earlier) && state_.children->precedes(earlier.block, grid))
      return true;
    return state_.order.precedes({earlier.block, earlier.time, earlier.warp, cell % kWarpSize},
                                 !earlier.is(Entry::kWrites), entry_.warp, lane);
  }

  void check(Cell cell, unsigned lane) {
    if (cell >= floor_) judge(cell, lane);
  }

  void read(Shadow::Page& page, std::size_t i, unsigned lane) {
    check(page.get(Shadow::kWrite, i), lane);
    if (!page.planes[Shadow::kAtomic].empty()) {
      check(page.get(Shadow::kAtomic, i), lane);
      check(page.get(Shadow::kOtherAtomic, i), lane);
    }
    keep_one_of_two(page, Shadow::kRead, i, lane);
  }

  void write(Shadow::Page& page, std::size_t i, unsigned lane) {
    for (const auto plane : {Shadow::kRead, Shadow::kOtherRead, Shadow::kWrite, Shadow::kAtomic,
                             Shadow::kOtherAtomic}) {
      check(page.get(plane, i), lane);
    }
    if (entry_.is(Entry::kAtomic)) return keep_one_of_two(page, Shadow::kAtomic, i, lane);
    const Cell last = page.get(Shadow::kWrite, i);
    if (has(access_.changing, lane)) {
      page.set(Shadow::kWrite, i, cell_ + lane);
    } else if (last < floor_ || !precedes(last, lane)) {
      page.set(Shadow::kWrite, i, unchanged_cell_ + lane);
    }
  }

  void keep_one_of_two(Shadow::Page& page, Shadow::Plane plane, std::size_t i, unsigned lane) {
    const auto other_plane = static_cast<Shadow::Plane>(plane + 1);
    const Cell first = page.get(plane, i);
    if (first < floor_) return page.set(plane, i, cell_ + lane);
    const Cell second = page.get(other_plane, i);
    if (second >= floor_ && first < settled_below_) return;
    if (precedes(first, lane)) return page.set(plane, i, cell_ + lane);
    // The second should be the one that is harder to order with the first.
    const auto distance = [&](const Entry& entry) {
      return entry.block != history_[first].block
                 ? 2
                 : static_cast<int>(entry.warp != history_[first].warp);
    };
    if (second < floor_ || distance(entry_) >= distance(history_[second]) ||
        precedes(second, lane)) {
      page.set(other_plane, i, cell_ + lane);
    }
  }

  // CUB's kernels work in place by waiting for earlier blocks' flags, which those set with no
  // fence once their reads have returned.
  [[nodiscard]] bool is_library_look_back(const Entry& earlier) const {
    return entry_.site == 0 && earlier.site == 0 && !earlier.is(Entry::kWrites) &&
           earlier.block < entry_.block && state_.synchronises;
  }

  [[gnu::noinline]] void judge(Cell cell, unsigned lane) {
    const Entry& earlier = history_[cell];
    if (are_made_to_meet(earlier, entry_) || precedes(cell, lane)) return;
    const Program& program = access_.place.grid().machine->program;
    if (is_peek(program, earlier, entry_) || is_peek(program, entry_, earlier)) return;
    if (is_library_look_back(earlier)) return;
    const bool harmless = access_.writes() ? !has(access_.changing, lane) &&
                                                 access_.kind == AccessKind::kStore &&
                                                 !earlier.is(Entry::kAtomic)
                                           : earlier.is(Entry::kLeavesValue);
    if (harmless && access_.place.trusted()) return;
    findings_.add(harmless ? FindingId::kSameValueRace : FindingId::kDataRace,
                  access_.place.with(bit(lane)), access_.allocation->base,
                  [&](FindingBuilder& builder) {
                    if (harmless) builder.finding.severity = Severity::kNote;
                    return race_with(builder, cell, lane);
                  });
  }

  Evidence race_with(FindingBuilder& builder, Cell cell, unsigned lane) const {
    const Entry& earlier = history_[cell];
    const Grid& grid = access_.place.grid();
    const unsigned other_thread = earlier.warp * kWarpSize + cell % kWarpSize;
    builder.at(entry_.site, "access");
    evidence::Race race{.other_at = builder.at(earlier.site, "other access"),
                        .memory = builder.about(*access_.allocation),
                        .action = action_of(entry_),
                        .size = access_.size,
                        .offset = access_.offset(lane),
                        .is_volatile = entry_.is(Entry::kVolatile),
                        .other_action = action_of(earlier),
                        .gap = gap_between(earlier, entry_)};
    if (grid.owns(earlier.block)) {
      race.other_thread = thread_in(grid, earlier.block, other_thread);
    } else if (is_another_childs(grid, earlier)) {
      race.other_grid = evidence::Race::kSibling;
    } else {
      race.other_grid = evidence::Race::kParent;
      race.other_thread = thread_in(*grid.parent, earlier.block, other_thread);
    }
    sketch_shared(builder, access_, lane);
    trace_race(builder, access_, lane,
               {earlier.block, other_thread, earlier.site, earlier.is(Entry::kWrites)});
    return race;
  }

  Findings& findings_;
  const Access& access_;
  BlockState& state_;
  History& history_;
  Entry entry_;
  Cell cell_ = 0;
  Cell unchanged_cell_ = 0;
  Cell floor_ = 0;
  Cell settled_below_ = 0;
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
    order(place).release_to(family().channels.by_child[child.child_number], place.warp->index,
                            first_lane(place.lanes));
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind != Allocation::kConstant;
  }

  void on_access(const Access& access) override {
    if (access.place.grid().error != DeviceError::kNone) return;
    BlockState& block = state(access.place.block());
    const bool synchronises = access.is_strong();
    if (access.allocation->is_shared() && !synchronises && defer(block, access)) return;
    if (synchronises || (access.allocation->is_shared() && access.writes())) catch_up(block);
    block.synchronises |= synchronises;
    for (const unsigned lane : each(synchronises ? access.place.lanes : 0)) {
      block.order.synchronise(access, lane, access.ordering.releases);
    }
    if (access.allocation->is_shared() && access.writes()) {
      access.allocation->attachments.get<SharedUse>().written_since = block.shared_history.floor();
    }
    Comparison(findings_, access, block,
               access.allocation->is_shared() ? block.shared_history : global_history_)
        .run();
  }

  void on_block_barrier(const Block& block, std::span<const Place> /*arrivals*/) override {
    state(block).order.block_barrier();
    state(block).shared_history.forget();
    state(block).deferred.clear();
  }

  void on_barrier_arrive(const Place& place, unsigned barrier) override {
    BlockOrder& block = order(place);
    for (const unsigned lane : each(place.lanes))
      block.release_to(block.barrier_channel(barrier), place.warp->index, lane);
  }

  void on_barrier_leave(const Place& place, unsigned barrier) override {
    BlockOrder& block = order(place);
    for (const unsigned lane : each(place.lanes))
      block.acquire_from(block.barrier_channel(barrier), place.warp->index, lane);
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
    Channels channels;
    Children children;
  };

  [[nodiscard]] Family& family() const { return running_->attachments.get<Family>(); }

  BlockState& state(const Block& block) {
    auto& state = block.attachments.get<BlockState>();
    if (!state.order.started()) {
      state.order.start(block, family().channels);
      state.children = &family().children;
      state.first_global_cell = global_history_.ceiling();
    }
    return state;
  }
  // For changing the order, which deferred reads must not see.
  BlockOrder& order(const Place& place) {
    BlockState& block = state(place.block());
    catch_up(block);
    return block.order;
  }

  static bool defer(BlockState& block, const Access& access) {
    constexpr std::size_t kMostDeferred = 1024;
    if (access.writes() || !block.order.only_barriers() || block.deferred.size() == kMostDeferred ||
        access.allocation->attachments.get<SharedUse>().written_since ==
            block.shared_history.floor()) {
      return false;
    }
    const Cell cell = block.shared_history.add(entry_of(access, block.order.now()));
    block.deferred.push_back({access, cell, *access.addresses});
    return true;
  }

  void catch_up(BlockState& block) {
    for (DeferredRead& read : block.deferred) {
      if (read.cell < block.shared_history.floor()) continue;
      read.access.addresses = &read.addresses;
      Comparison(findings_, read.access, block, block.shared_history, read.cell).run();
    }
    block.deferred.clear();
  }

  History global_history_;
  const Operation* running_ = nullptr;
};

}  // namespace

Checker make_race_checker(Findings& findings) { return std::make_unique<RaceChecker>(findings); }

}  // namespace warpschool::sim
