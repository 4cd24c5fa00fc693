// A word remembers its last plain write, two atomic writes and two reads.
#include "gpu/checks/shadow_check.h"

#include "gpu/checks/race_pairs.h"

namespace warpschool::sim {
namespace {

// NVIDIA's headers use volatile where a program would use an atomic.
bool is_library_volatile(const Access& access) {
  return access.ordering.is_volatile && access.place.instruction->source != SourceKind::kUser;
}

class ShadowCheck {
 public:
  ShadowCheck(Findings& findings, const Access& access, const BlockOrder& block, History& history,
              Cell cell)
      : findings_(findings),
        access_(access),
        block_(block),
        history_(history),
        entry_(cell != 0 ? history[cell] : entry_of(access, block.happens_before.now())) {
    if (access.kind == AccessKind::kStore && (access.place.lanes & ~access.changing) != 0) {
      HistoryEntry unchanged = entry_;
      unchanged.flags |= HistoryEntry::kLeavesValue;
      unchanged_cell_ = history.add(unchanged);
    }
    cell_ = cell != 0 ? cell : history.add(entry_);
    epoch_start_ = history.epoch_start();
    if (access.place.grid().parent == nullptr) sole_barrier_ = block.happens_before.sole_barrier();
    // Where two unordered accesses are on record already, a third can add little.
    two_suffice_below_ = access.allocation->is_shared()
                             ? (block.happens_before.only_barriers() ? ~Cell{0} : 0)
                             : block.first_global_cell;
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
    if (access_.size != sizeof(float) || page.shift != 2 || entry_.is(HistoryEntry::kAtomic) ||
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
    if (count_from(Shadow::kWrite, epoch_start_) + count_from(Shadow::kAtomic, epoch_start_) != 0)
      return false;
    if (count_from(Shadow::kRead, epoch_start_) != 0) {
      return !access_.writes() && count_from(Shadow::kOtherRead, epoch_start_) == kWarpSize &&
             count_from(Shadow::kRead, two_suffice_below_) == 0;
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

  [[nodiscard, gnu::always_inline]] bool precedes(Cell cell, unsigned lane) const {
    const HistoryEntry& earlier = history_[cell];
    if (earlier.block == entry_.block && earlier.warp == entry_.warp && cell % kWarpSize == lane)
      return true;
    if (sole_barrier_) return earlier.block == entry_.block && earlier.time < *sole_barrier_;
    return is_synchronised_with(cell, lane);
  }

  [[nodiscard, gnu::noinline]] bool is_synchronised_with(Cell cell, unsigned lane) const {
    const HistoryEntry& earlier = history_[cell];
    const Grid& grid = access_.place.grid();
    if (is_another_childs(grid, earlier) && block_.children->precedes(earlier.block, grid))
      return true;
    return block_.happens_before.precedes(
        {earlier.block, earlier.time, earlier.warp, cell % kWarpSize},
        !earlier.is(HistoryEntry::kWrites), entry_.warp, lane);
  }

  void check(Cell cell, unsigned lane) {
    if (cell >= epoch_start_ && !are_morally_strong(history_[cell], entry_)) judge(cell, lane);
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
    if (entry_.is(HistoryEntry::kAtomic)) return keep_one_of_two(page, Shadow::kAtomic, i, lane);
    const Cell last = page.get(Shadow::kWrite, i);
    if (has(access_.changing, lane)) {
      page.set(Shadow::kWrite, i, cell_ + lane);
    } else if (last < epoch_start_ || !precedes(last, lane)) {
      page.set(Shadow::kWrite, i, unchanged_cell_ + lane);
    }
  }

  void keep_one_of_two(Shadow::Page& page, Shadow::Plane plane, std::size_t i, unsigned lane) {
    const auto other_plane = static_cast<Shadow::Plane>(plane + 1);
    const Cell first = page.get(plane, i);
    if (first < epoch_start_) return page.set(plane, i, cell_ + lane);
    const Cell second = page.get(other_plane, i);
    if (second >= epoch_start_ && first < two_suffice_below_) return;
    if (precedes(first, lane)) return page.set(plane, i, cell_ + lane);
    // The second should be the one that is harder to order with the first.
    const auto distance = [&](const HistoryEntry& entry) {
      return entry.block != history_[first].block
                 ? 2
                 : static_cast<int>(entry.warp != history_[first].warp);
    };
    if (second < epoch_start_ || distance(entry_) >= distance(history_[second]) ||
        precedes(second, lane)) {
      page.set(other_plane, i, cell_ + lane);
    }
  }

  [[gnu::noinline]] void judge(Cell cell, unsigned lane) {
    const HistoryEntry& earlier = history_[cell];
    if (precedes(cell, lane)) return;
    judge_unordered_pair(findings_,
                         {earlier, cell % kWarpSize, entry_, access_, lane, block_.synchronises});
  }

  Findings& findings_;
  const Access& access_;
  const BlockOrder& block_;
  History& history_;
  HistoryEntry entry_;
  Cell cell_ = 0;
  Cell unchanged_cell_ = 0;
  Cell epoch_start_ = 0;
  std::optional<Time> sole_barrier_;  // set in the usual case, where order is quick to tell
  Cell two_suffice_below_ = 0;
};

}  // namespace

HistoryEntry entry_of(const Access& access, Time now) {
  const Ordering& ordering = access.ordering;
  const auto flag = [](bool holds, HistoryEntry::Flag which) { return holds ? which : 0; };
  return {access.place.block().serial, now, access.place.site(),
          static_cast<std::uint16_t>(access.place.warp->index),
          static_cast<std::uint16_t>(
              flag(access.writes(), HistoryEntry::kWrites) |
              flag(ordering.atomic || is_library_volatile(access), HistoryEntry::kAtomic) |
              flag(ordering.is_volatile, HistoryEntry::kVolatile) |
              flag(ordering.tests_flag, HistoryEntry::kTestsFlag) |
              flag(ordering.tolerates_stale, HistoryEntry::kToleratesStale) |
              flag(ordering.scope == Scope::kBlock, HistoryEntry::kBlockScope))};
}

void check_against_shadow(Findings& findings, const Access& access, const BlockOrder& block,
                          History& history, Cell cell) {
  ShadowCheck(findings, access, block, history, cell).run();
}

}  // namespace warpschool::sim
