// Two accesses to one byte that nothing orders: whether they are a race, and the finding if so.
#pragma once

#include "gpu/checks/access_history.h"
#include "gpu/checks/findings.h"

namespace warpschool::sim {

inline bool is_strong(const HistoryEntry& entry) {
  return entry.is(HistoryEntry::kAtomic) || entry.is(HistoryEntry::kVolatile);
}

inline bool is_volatile_store(const HistoryEntry& entry) {
  return entry.is(HistoryEntry::kVolatile) && entry.is(HistoryEntry::kWrites) &&
         !entry.is(HistoryEntry::kAtomic);
}

// In the PTX manual's sense: the two are meant to meet unordered. The manual says that of any two
// volatile accesses. But volatile does not make data safe to share, so here a volatile store may
// meet only what tests a flag or takes a lock.
inline bool are_morally_strong(const HistoryEntry& a, const HistoryEntry& b) {
  if (!is_strong(a) || !is_strong(b)) return false;
  if (((a.flags | b.flags) & HistoryEntry::kBlockScope) != 0 && a.block != b.block) return false;
  if (!is_volatile_store(a) && !is_volatile_store(b)) return true;
  const bool signals = (is_volatile_store(a) ? a : b).is(HistoryEntry::kSignals);
  const HistoryEntry& other = is_volatile_store(a) ? b : a;
  if (other.is(HistoryEntry::kWrites)) return signals && other.is(HistoryEntry::kToleratesStale);
  return signals || other.is(HistoryEntry::kAtomic) || other.is(HistoryEntry::kTestsFlag);
}

// The grid, or that of its ancestors, which has this block. Null if none has.
inline const Grid* owner_of(const Grid& grid, std::uint32_t block) {
  const Grid* owner = &grid;
  while (owner != nullptr && !owner->owns(block)) owner = owner->parent;
  return owner;
}

struct RacePair {
  HistoryEntry earlier;
  unsigned earlier_lane;
  const HistoryEntry& later;
  const Access& access;  // the later one
  unsigned lane;
  bool block_synchronises;  // the later one's block has made an atomic or volatile access
  SiteId last_barrier;      // of that block
};

// Reports the pair, unless it is one of the idioms that are safe on every GPU.
void judge_unordered_pair(Findings& findings, const RacePair& pair);

// For a pair that a flag orders, but for a fence on the reader's side. It is an error if the later
// block had read that memory before, at `cached_at`.
void report_missing_fence(Findings& findings, const RacePair& pair,
                          std::optional<SiteId> cached_at);
// Warns if the two hold one lock in turn, and either has taken it without a fence. In another order
// that one would have come second.
void judge_pair_in_lock(Findings& findings, const RacePair& pair);

}  // namespace warpschool::sim
