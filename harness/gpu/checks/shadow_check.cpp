// A word remembers its last plain write, and the atomic writes and reads since then.
//
// Two of each are enough while only a block's barriers order its threads: whoever comes later is
// unordered with one of the two, or ordered after all. With flags or warp collectives a thread can
// wait for some and not for others, so then the rest are listed.
#include "gpu/checks/shadow_check.h"

#include "gpu/checks/race_pairs.h"

namespace warpschool::sim {
namespace {

// NVIDIA's headers use volatile where a program would use an atomic.
bool is_library_volatile(const Access& access) {
  return access.ordering.is_volatile && access.place.instruction->source != SourceKind::kUser;
}

// The planes that hold one kind of access to a word.
struct Planes {
  Shadow::Plane first;
  Shadow::Plane second;
  Shadow::Plane list;
};

constexpr Planes kReadPlanes{Shadow::kRead, Shadow::kOtherRead, Shadow::kMoreReads};
constexpr Planes kNarrowReadPlanes{Shadow::kWrite, Shadow::kRead, Shadow::kMoreReads};
constexpr Planes kAtomicPlanes{Shadow::kAtomic, Shadow::kOtherAtomic, Shadow::kMoreAtomics};

class ShadowCheck {
 public:
  ShadowCheck(Findings& findings, const Access& access, BlockOrder& block, History& history,
              Cell cell)
      : findings_(findings),
        access_(access),
        block_(block),
        history_(history),
        entry_(cell != 0 ? history[cell] : entry_of(access, block.happens_before)),
        facts_(access.place.grid().facts()) {
    if (access.writes() && (access.place.lanes & ~access.changing) != 0) {
      HistoryEntry unchanged = entry_;
      unchanged.flags |= HistoryEntry::kLeavesValue;
      unchanged_cell_ = history.add(unchanged);
    }
    cell_ = cell != 0 ? cell : history.add(entry_);
    epoch_start_ = history.epoch_start();
    const bool is_child = access.place.grid().parent != nullptr;
    if (!is_child) sole_barrier_ = block.happens_before.sole_barrier();
    lists_all_ = facts_.orders_finely || is_child || !access.place.block().cluster.empty();
    if (lists_all_) return;
    if (!access.allocation->is_shared()) {
      two_suffice_below_ = block.first_global_cell;
    } else if (!facts_.meets_in_warps) {
      two_suffice_below_ = ~Cell{0};
    }
  }

  void run() {
    Shadow& shadow = access_.allocation->attachments.get<Shadow>();
    shadow.prepare(access_.allocation->size, history_.generation());
    Mask left = access_.place.lanes;
    if (access_.kind == AccessKind::kUpdate && access_.place.is_result_used() &&
        !access_.place.instruction->is_on_mbarrier() && !entry_.is(HistoryEntry::kBlockScope)) {
      sees_earlier_atomics_ = true;
      for (unsigned i = 0; i < kWarpSize; ++i) {
        const unsigned lane = access_.place.block().atomic_turns[i];
        if (has(left, lane)) run_lane(shadow, lane);
      }
      return;
    }
    if (access_.size == sizeof(float)) left &= ~run_quickly(shadow);
    for (const unsigned lane : each(left)) run_lane(shadow, lane);
  }

 private:
  [[nodiscard]] bool is_weak() const {
    return !entry_.is(HistoryEntry::kAtomic) || entry_.is(HistoryEntry::kBlockScope);
  }

  [[nodiscard]] Cell own_cell(unsigned lane) const {
    return (access_.writes() && !has(access_.changing, lane) ? unchanged_cell_ : cell_) + lane;
  }

  void note_on(Shadow::Page& page) const {
    const Cell highest = std::max(cell_, unchanged_cell_);
    if (access_.writes()) page.last_write = std::max(page.last_write, highest);
    if (is_weak()) page.last_weak = std::max(page.last_weak, highest);
  }

  // Sees to the lanes of the commonest accesses, and returns those.
  Mask run_quickly(Shadow& shadow) {
    if (!is_weak()) return access_.writes() ? lanes_that_only_count(shadow) : 0;
    Mask done = 0;
    for (unsigned lane = 0; access_.pattern != Pattern::kScattered && lane < kWarpSize;
         lane += kPieceLanes) {
      Shadow::Page& page = shadow.page(access_.offset(lane));
      if (access_.pattern == Pattern::kRuns) {
        done |= enter_run(page, lane) ? 0xffU << lane : 0;
      } else if (!access_.writes() && page.last_write < epoch_start_ && !lists_all_ &&
                 !facts_.meets_in_warps) {
        done |= 0xfcU << lane;  // two readers stand for all eight
      }
    }
    return done;
  }

  // Atomics on words that only atomics have touched, two of them in other blocks.
  Mask lanes_that_only_count(Shadow& shadow) const {
    Mask done = 0;
    std::uint64_t number = ~std::uint64_t{0};
    const Cell* firsts = nullptr;
    const Cell* seconds = nullptr;  // null if no word of the page can be such
    for (const unsigned lane : each(access_.place.lanes)) {
      const std::uint64_t offset = access_.offset(lane);
      if (offset / Shadow::kPageBytes != number) {
        number = offset / Shadow::kPageBytes;
        const Shadow::Page& page = shadow.page(offset);
        const bool is_counted_in = page.shift == 2 && page.last_weak < epoch_start_ &&
                                   !page.planes[Shadow::kOtherAtomic].empty();
        firsts = page.planes[Shadow::kAtomic].data();
        seconds = is_counted_in ? page.planes[Shadow::kOtherAtomic].data() : nullptr;
      }
      const std::size_t i = offset % Shadow::kPageBytes / sizeof(float);
      if (seconds != nullptr && seconds[i] >= epoch_start_ && firsts[i] < two_suffice_below_)
        done |= bit(lane);
    }
    return done;
  }

  // A piece's run of words that nothing remembered has written, and that are untouched, or read by
  // others already, or about to be written by their only readers. Returns false for any other.
  bool enter_run(Shadow::Page& page, unsigned first_lane) {
    const std::size_t first = access_.offset(first_lane) % Shadow::kPageBytes / sizeof(float);
    if (page.shift != 2 || entry_.is(HistoryEntry::kAtomic) ||
        (first + kPieceLanes) * sizeof(float) > Shadow::kPageBytes)
      return false;
    const auto count_from = [&](Shadow::Plane plane, Cell least) {
      unsigned count = 0;
      if (page.planes[plane].empty()) return count;
      const Cell* cells = page.planes[plane].data() + first;
      for (unsigned i = 0; i < kPieceLanes; ++i) count += cells[i] >= least ? 1 : 0;
      return count;
    };
    if (page.last_write >= epoch_start_ &&
        count_from(Shadow::kWrite, epoch_start_) + count_from(Shadow::kAtomic, epoch_start_) != 0)
      return false;
    if (count_from(Shadow::kRead, epoch_start_) != 0) {
      const unsigned others = count_from(Shadow::kOtherRead, epoch_start_);
      if (!access_.writes())
        return others == kPieceLanes && count_from(Shadow::kRead, two_suffice_below_) == 0;
      if (others != 0 || !are_own_reads(&page.planes[Shadow::kRead][first], first_lane))
        return false;
    }
    const Shadow::Plane plane = access_.writes() ? Shadow::kWrite : Shadow::kRead;
    page.set(plane, first, 0);
    Cell* cells = page.planes[plane].data() + first;
    const Cell cell = cell_ + first_lane;
    for (unsigned i = 0; i < kPieceLanes; ++i) cells[i] = cell + i;
    for (const unsigned i : each(access_.writes() ? ~access_.changing >> first_lane & 0xffU : 0))
      cells[i] = unchanged_cell_ + first_lane + i;
    note_on(page);
    return true;
  }

  [[nodiscard]] bool are_own_reads(const Cell* cells, unsigned first_lane) const {
    Cell differences = 0;
    for (unsigned i = 0; i < kPieceLanes; ++i) differences |= cells[i] ^ (cells[0] + i);
    return differences == 0 && cells[0] >= epoch_start_ && is_own(cells[0], first_lane);
  }

  void run_lane(Shadow& shadow, unsigned lane) {
    const std::uint64_t offset = access_.offset(lane);
    const unsigned shift = first_lane(access_.size);
    Shadow::Page& page = shadow.page(offset);
    if (shift < page.shift) page.refine(shift);
    const std::size_t first = offset % Shadow::kPageBytes >> page.shift;
    for (std::size_t i = first; i < first + (access_.size >> page.shift); ++i) {
      if (access_.writes()) {
        write(page, i, lane);
      } else {
        read(page, i, lane);
      }
    }
    note_on(page);
  }

  [[nodiscard, gnu::always_inline]] bool is_own(Cell cell, unsigned lane) const {
    const HistoryEntry earlier = history_[cell];
    return earlier.block == entry_.block && earlier.warp == entry_.warp && cell % kWarpSize == lane;
  }

  [[nodiscard, gnu::always_inline]] Relation relation_to(Cell cell, unsigned lane,
                                                         bool asks_for_fence = false) const {
    if (is_own(cell, lane)) return Relation::kWithinBlock;
    if (!sole_barrier_) return synchronisation_with(cell, lane, asks_for_fence);
    const HistoryEntry earlier = history_[cell];
    return earlier.block == entry_.block && earlier.time < *sole_barrier_ ? Relation::kWithinBlock
                                                                          : Relation::kNone;
  }

  [[nodiscard, gnu::always_inline]] bool precedes(Cell cell, unsigned lane) const {
    return relation_to(cell, lane) != Relation::kNone;
  }

  [[nodiscard, gnu::noinline]] Relation synchronisation_with(Cell cell, unsigned lane,
                                                             bool asks_for_fence) const {
    const HistoryEntry earlier = history_[cell];
    const Grid& grid = access_.place.grid();
    if (owner_of(grid, earlier.block) == nullptr && block_.children->precedes(earlier.block, grid))
      return Relation::kFlagAndFence;
    return block_.happens_before.relation(
        {earlier.block, earlier.time, earlier.warp, cell % kWarpSize},
        !earlier.is(HistoryEntry::kWrites), entry_.warp, lane, asks_for_fence);
  }

  [[nodiscard]] bool learns_value() const {
    if (access_.kind != AccessKind::kUpdate) return !access_.writes();
    return access_.place.is_result_used() && access_.place.instruction->opcode != Opcode::kAtomCas;
  }

  // A block that has learnt nothing from the others could as well have had the lock first. Its
  // write after the unlock would then have met the earlier access.
  [[nodiscard]] bool is_ordered_by_luck(const HistoryEntry& earlier, unsigned lane) const {
    return access_.writes() && earlier.is(HistoryEntry::kInLock) &&
           !entry_.is(HistoryEntry::kInLock) && !earlier.is(HistoryEntry::kAtomic) &&
           earlier.block != entry_.block && !block_.has_heard &&
           block_.happens_before.follows_only_by_lock(entry_.warp, lane);
  }

  void check(const Shadow::Page& page, std::size_t i, Cell cell, unsigned lane) {
    if (cell < epoch_start_) return;
    const HistoryEntry earlier = history_[cell];
    if (lists_all_ && earlier.is(HistoryEntry::kWrites) && earlier.block != entry_.block &&
        learns_value())
      block_.has_heard = true;
    if ((access_.writes() || earlier.is(HistoryEntry::kWrites)) &&
        !are_morally_strong(earlier, entry_))
      judge(page, i, cell, lane);
  }

  void check_all(const Shadow::Page& page, Planes planes, std::size_t i, unsigned lane) {
    if (page.planes[planes.first].empty()) return;
    check(page, i, page.get(planes.first, i), lane);
    check(page, i, page.get(planes.second, i), lane);
    // An atomic is not held against all those before it, or counting would take quadratic time.
    if (!is_weak() || (access_.is_strong() && planes.list == Shadow::kMoreAtomics)) return;
    history_.for_each_listed(page.get(planes.list, i),
                             [&](Cell cell) { check(page, i, cell, lane); });
  }

  void read(Shadow::Page& page, std::size_t i, unsigned lane) {
    const Cell last = page.get(Shadow::kWrite, i);
    if (page.last_write >= epoch_start_) {
      check(page, i, last, lane);
      check_all(page, kAtomicPlanes, i, lane);
    }
    const bool is_unwritten = page.shift < 2 && !lists_all_ && !facts_.meets_in_warps &&
                              (last < epoch_start_ || !history_[last].is(HistoryEntry::kWrites));
    keep(page, is_unwritten ? kNarrowReadPlanes : kReadPlanes, i, lane);
  }

  void write(Shadow::Page& page, std::size_t i, unsigned lane) {
    const Cell last = page.get(Shadow::kWrite, i);
    check_all(page, kReadPlanes, i, lane);
    check(page, i, last, lane);
    check_all(page, kAtomicPlanes, i, lane);
    if (entry_.is(HistoryEntry::kAtomic) && !sees_earlier_atomics_)
      return keep(page, kAtomicPlanes, i, lane);
    const auto clear = [&](Shadow::Plane plane) {
      if (page.get(plane, i) != 0) page.set(plane, i, 0);
    };
    clear(Shadow::kMoreAtomics);
    // In the manual's causality order, what follows this atomic follows all that it observed.
    if (sees_earlier_atomics_) {
      clear(Shadow::kOtherAtomic);
      return page.set(Shadow::kAtomic, i, own_cell(lane));
    }
    clear(Shadow::kMoreReads);
    if (has(access_.changing, lane) || last < epoch_start_ ||
        !history_[last].is(HistoryEntry::kWrites) || !precedes(last, lane))
      page.set(Shadow::kWrite, i, own_cell(lane));
  }

  void keep(Shadow::Page& page, Planes planes, std::size_t i, unsigned lane) {
    const Cell first = page.get(planes.first, i);
    if (first < epoch_start_) return page.set(planes.first, i, own_cell(lane));
    const Cell second = page.get(planes.second, i);
    if (second >= epoch_start_ && first < two_suffice_below_) return;
    // The order of a lock's holders may be luck, so the first is not forgotten for the next.
    const bool is_first_holder =
        entry_.is(HistoryEntry::kInLock) && history_[first].block != entry_.block;
    if (!is_first_holder && precedes(first, lane)) return page.set(planes.first, i, own_cell(lane));
    if (second < epoch_start_ || precedes(second, lane))
      return page.set(planes.second, i, own_cell(lane));
    // The second should be the one that is harder to order with the first.
    const auto distance = [&](const HistoryEntry& entry) {
      return entry.block != history_[first].block
                 ? 2
                 : static_cast<int>(entry.warp != history_[first].warp);
    };
    const int own_distance = distance(entry_);
    const int seconds_distance = distance(history_[second]);
    const bool replaces = own_distance >= seconds_distance;
    if (replaces) page.set(planes.second, i, own_cell(lane));
    if (lists_all_ || (facts_.meets_in_warps && own_distance + seconds_distance == 0)) {
      page.set(planes.list, i,
               history_.add_to_list(page.get(planes.list, i), replaces ? second : own_cell(lane)));
    }
  }

  // A plain read that this block made of the same sector, before the write at `written`.
  [[nodiscard]] std::optional<SiteId> earlier_read_of_sector(const Shadow::Page& page,
                                                             std::size_t i, Cell written) const {
    constexpr std::size_t kSectorBytes = 32;
    const std::size_t cells = kSectorBytes >> page.shift;
    for (std::size_t k = i - i % cells; k < i - i % cells + cells; ++k) {
      for (const Shadow::Plane plane : {Shadow::kRead, Shadow::kOtherRead}) {
        const Cell cell = page.get(plane, k);
        if (cell < epoch_start_ || cell >= written) continue;
        const HistoryEntry read = history_[cell];
        if (read.block == entry_.block && !is_strong(read)) return read.site;
      }
    }
    return std::nullopt;
  }

  [[gnu::noinline]] void judge(const Shadow::Page& page, std::size_t i, Cell cell, unsigned lane) {
    const Relation relation = relation_to(cell, lane, true);
    if (relation == Relation::kWithinBlock) return;
    const RacePair pair{history_[cell],      cell % kWarpSize,   entry_, access_, lane,
                        block_.synchronises, block_.last_barrier};
    if (relation == Relation::kNone || is_ordered_by_luck(pair.earlier, lane))
      return judge_unordered_pair(findings_, pair);
    // A volatile or atomic access does not go through the cache that the fence would empty.
    if (relation == Relation::kFlagAndFence || is_strong(entry_))
      return judge_pair_in_lock(findings_, pair);
    const bool may_be_stale = !access_.writes() && pair.earlier.block != entry_.block;
    report_missing_fence(findings_, pair,
                         may_be_stale ? earlier_read_of_sector(page, i, cell) : std::nullopt);
  }

  Findings& findings_;
  const Access& access_;
  BlockOrder& block_;
  History& history_;
  HistoryEntry entry_;
  const KernelFacts& facts_;
  Cell cell_ = 0;
  Cell unchanged_cell_ = 0;
  Cell epoch_start_ = 0;
  std::optional<Time> sole_barrier_;  // set in the usual case, where order is quick to tell
  Cell two_suffice_below_ = 0;        // if the first of the two is below this, a third adds nothing
  bool lists_all_ = false;
  bool sees_earlier_atomics_ = false;
};

}  // namespace

HistoryEntry entry_of(const Access& access, const HappensBefore& order) {
  using enum HistoryEntry::Flag;
  const Ordering& ordering = access.ordering;
  const Place& place = access.place;
  const auto flag = [](bool holds, HistoryEntry::Flag which) { return holds ? which : 0; };
  unsigned flags = flag(access.writes(), kWrites) |
                   flag(ordering.atomic || is_library_volatile(access), kAtomic) |
                   flag(ordering.is_volatile, kVolatile) | flag(ordering.tests_flag, kTestsFlag) |
                   flag(ordering.tolerates_stale, kToleratesStale) |
                   flag(ordering.scope == Scope::kBlock, kBlockScope) |
                   flag(place.instruction->is_async_copy(), kAsyncCopy);
  const HappensBefore::FenceState& state = order.fence_state(place.warp->index);
  const auto all_in = [&](Mask lanes) { return (place.lanes & ~lanes) == 0; };
  flags |= flag(ordering.is_volatile && all_in(state.just_fenced), kSignals);
  if (all_in(state.in_lock)) {
    flags |= kInLock | flag(all_in(state.lock_fenced_in_block), kLockFencedInBlock) |
             flag(all_in(state.lock_fenced), kLockFenced);
  }
  return {place.block().serial, order.now(), place.site(),
          static_cast<std::uint16_t>(place.warp->index), static_cast<std::uint16_t>(flags)};
}

void for_each_remembered(const Allocation& allocation, const History& history, ByteRun run,
                         bool with_reads, const std::function<void(Cell, std::uint64_t)>& visit) {
  auto& shadow = allocation.attachments.get<Shadow>();
  shadow.prepare(allocation.size, history.generation());
  for (std::uint64_t at = run.offset, end = at + run.size; at < end;) {
    const Shadow::Page& page = shadow.page(at);
    const std::uint64_t page_end = std::min(end, at - at % Shadow::kPageBytes + Shadow::kPageBytes);
    const Cell newest = with_reads ? std::max(page.last_write, page.last_weak) : page.last_write;
    for (; newest >= history.epoch_start() && at < page_end; at += 1U << page.shift) {
      const std::size_t i = at % Shadow::kPageBytes >> page.shift;
      const auto offer = [&](Cell cell) {
        if (cell >= history.epoch_start() &&
            (with_reads || history[cell].is(HistoryEntry::kWrites)))
          visit(cell, at);
      };
      for (const Shadow::Plane plane : {Shadow::kWrite, Shadow::kAtomic, Shadow::kOtherAtomic,
                                        Shadow::kRead, Shadow::kOtherRead})
        offer(page.get(plane, i));
      if (with_reads) history.for_each_listed(page.get(Shadow::kMoreReads, i), offer);
    }
    at = page_end;
  }
}

void check_against_shadow(Findings& findings, const Access& access, BlockOrder& block,
                          History& history, Cell cell) {
  ShadowCheck(findings, access, block, history, cell).run();
}

}  // namespace warpschool::sim
