// Holds one warp's access against the shadow cells of the bytes that it touches, and enters it
// there.
#pragma once

#include "gpu/checks/access_history.h"
#include "gpu/checks/findings.h"

namespace warpschool::sim {

// The child kernels that have run since the last launch from the host, by their first block.
class ChildGrids {
 public:
  void add(const Grid& grid) {
    by_first_serial_[grid.first_serial] = {grid.parent->first_serial, grid.launch->stream};
  }

  // Whether `block`, of a grid that is neither the child nor its ancestor, is known to have ended
  // before it. That is so if the two descend from launches into one stream, since a grid ends only
  // when its own children have. Children among which events are used are not compared.
  [[nodiscard]] bool precedes(std::uint32_t block, const Grid& child) const {
    const auto after = by_first_serial_.upper_bound(block);
    if (after == by_first_serial_.begin()) return true;
    auto earlier = std::prev(after);
    for (; earlier != by_first_serial_.end();
         earlier = by_first_serial_.find(earlier->second.parent)) {
      for (const Grid* own = &child; own->parent != nullptr; own = own->parent) {
        if (own->parent->first_serial == earlier->second.parent)
          return own->parent->orders_by_events || own->launch->stream == earlier->second.stream;
      }
    }
    return true;
  }

 private:
  struct Child {
    std::uint32_t parent;
    std::uint64_t stream;
  };

  std::map<std::uint32_t, Child> by_first_serial_;
};

// What orders a block's accesses after earlier ones.
struct BlockOrder {
  HappensBefore happens_before;
  const ChildGrids* children = nullptr;
  Cell first_global_cell = 0;  // global cells below this are other blocks'
  SiteId last_barrier = 0;
  bool synchronises = false;  // it has made an atomic or volatile access
  bool has_heard = false;     // it has read what another block wrote, a lock aside
};

HistoryEntry entry_of(const Access& access, const HappensBefore& order);

// Calls visit(cell, offset) for the writes, and perhaps the reads, that are remembered of some
// bytes.
void for_each_remembered(const Allocation& allocation, const History& history, ByteRun run,
                         bool with_reads, const std::function<void(Cell, std::uint64_t)>& visit);

// A read that was put off is entered as the `cell` that it was given when it was made.
void check_against_shadow(Findings& findings, const Access& access, BlockOrder& block,
                          History& history, Cell cell = 0);

}  // namespace warpschool::sim
