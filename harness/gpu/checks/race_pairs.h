// Two accesses to one byte that nothing orders: whether they are a race, and the finding if so.
#pragma once

#include "gpu/checks/access_history.h"
#include "gpu/checks/findings.h"

namespace warpschool::sim {

// In the PTX manual's sense: the two are meant to meet unordered. Volatile is how older code writes
// a flag, but it does not make data safe to share.
inline bool are_morally_strong(const HistoryEntry& a, const HistoryEntry& b) {
  const auto is_strong = [](const HistoryEntry& entry) {
    return entry.is(HistoryEntry::kAtomic) || entry.is(HistoryEntry::kVolatile);
  };
  if (!is_strong(a) || !is_strong(b)) return false;
  const unsigned flags = a.flags | b.flags;
  if ((flags & HistoryEntry::kBlockScope) != 0 && a.block != b.block) return false;
  return (flags & (HistoryEntry::kAtomic | HistoryEntry::kTestsFlag)) != 0;
}

inline bool is_another_childs(const Grid& grid, const HistoryEntry& entry) {
  return grid.parent != nullptr && !grid.owns(entry.block) && !grid.parent->owns(entry.block);
}

struct RacePair {
  const HistoryEntry& earlier;
  unsigned earlier_lane;
  const HistoryEntry& later;
  const Access& access;  // the later one
  unsigned lane;
  bool block_synchronises;  // the later one's block has made an atomic or volatile access
};

// Reports the pair, unless it is one of the idioms that are safe on every GPU.
void judge_unordered_pair(Findings& findings, const RacePair& pair);

}  // namespace warpschool::sim
