// The memory model calls all of these pairs races. docs/simulator.md lists those that are let pass.
#include "gpu/checks/race_pairs.h"

#include "gpu/checks/diagrams.h"
#include "gpu/checks/trace.h"

namespace warpschool::sim {
namespace {

// A plain look at a word on the way to an atomic that copes with a stale answer, as a
// compare-and-swap loop begins.
bool is_peek(const Program& program, const HistoryEntry& read, const HistoryEntry& atomic) {
  if (read.is(HistoryEntry::kWrites) || !atomic.is(HistoryEntry::kToleratesStale)) return false;
  const SourceLine& before = program.line_at(read.site);
  const SourceLine& after = program.line_at(atomic.site);
  return before.file == after.file && before.line <= after.line;
}

// CUB's kernels work in place by waiting for earlier blocks' flags, which those set with no fence
// once their reads have returned.
bool is_library_look_back(const RacePair& pair) {
  return pair.later.site == 0 && pair.earlier.site == 0 &&
         !pair.earlier.is(HistoryEntry::kWrites) && pair.earlier.block < pair.later.block &&
         pair.block_synchronises;
}

// An atomic that changes nothing only looks at what a volatile store has set.
bool is_poll_by_atomic(const RacePair& pair) {
  if (!is_strong(pair.earlier) || !is_strong(pair.later)) return false;
  if (is_volatile_store(pair.later))
    return pair.earlier.is(HistoryEntry::kAtomic) && pair.earlier.is(HistoryEntry::kLeavesValue);
  return is_volatile_store(pair.earlier) && pair.access.kind == AccessKind::kUpdate &&
         !has(pair.access.changing, pair.lane);
}

// Whether the write of the pair stores the value that was there already.
bool leaves_same_value(const RacePair& pair) {
  const Access& access = pair.access;
  if (pair.earlier.is(HistoryEntry::kAtomic)) return false;
  if (!access.writes()) return pair.earlier.is(HistoryEntry::kLeavesValue);
  return access.kind == AccessKind::kStore && !has(access.changing, pair.lane);
}

// A read that lacks a barrier is right only while the values happen to be equal. In global memory
// one statement may well rewrite what others read, as in Floyd and Warshall's algorithm.
bool lacks_barrier(const Program& program, const RacePair& pair) {
  if (pair.earlier.is(HistoryEntry::kWrites) == pair.later.is(HistoryEntry::kWrites)) return false;
  return pair.access.allocation->is_shared() ||
         (pair.earlier.block == pair.later.block &&
          program.line_at(pair.earlier.site).line != program.line_at(pair.later.site).line);
}

bool stands_between(const SourceLine& middle, const SourceLine& a, const SourceLine& b) {
  return middle.file == a.file && middle.file == b.file && middle.line > std::min(a.line, b.line) &&
         middle.line < std::max(a.line, b.line);
}

evidence::Race::Action action_of(const HistoryEntry& entry) {
  if (!entry.is(HistoryEntry::kWrites)) return evidence::Race::kRead;
  return entry.is(HistoryEntry::kAtomic) ? evidence::Race::kAtomic : evidence::Race::kWrite;
}

evidence::Race::Gap gap_between(const HistoryEntry& earlier, const HistoryEntry& now) {
  using enum evidence::Race::Gap;
  const bool are_plain = !earlier.is(HistoryEntry::kAtomic) && !now.is(HistoryEntry::kAtomic);
  if (are_plain && earlier.is(HistoryEntry::kInLock) != now.is(HistoryEntry::kInLock) &&
      (earlier.is(HistoryEntry::kInLock) ? earlier : now).is(HistoryEntry::kLockFenced))
    return kOneInLock;
  if (earlier.block != now.block) {
    return ((earlier.flags | now.flags) & HistoryEntry::kBlockScope) != 0 ? kBlockScope
                                                                          : kOtherBlock;
  }
  const auto is_copy_in = [](const HistoryEntry& entry) {
    return entry.is(HistoryEntry::kAsyncCopy) && entry.is(HistoryEntry::kWrites);
  };
  if (is_copy_in(earlier) || is_copy_in(now)) return kAsyncCopy;
  if (earlier.is(HistoryEntry::kAtomic) != now.is(HistoryEntry::kAtomic)) return kAtomicAndPlain;
  return earlier.warp == now.warp ? kSameWarp : kOtherWarp;
}

Evidence evidence_of(FindingBuilder& builder, const RacePair& pair) {
  const auto& [earlier, earlier_lane, later, access, lane, block_synchronises, last_barrier] = pair;
  const Grid& grid = access.place.grid();
  const unsigned other_thread = earlier.warp * kWarpSize + earlier_lane;
  builder.at(later.site, "access");
  evidence::Race race{.other_at = builder.at(earlier.site, "other access"),
                      .memory = builder.about(*access.allocation),
                      .action = action_of(later),
                      .size = access.size,
                      .offset = access.offset(lane),
                      .is_volatile = later.is(HistoryEntry::kVolatile),
                      .other_action = action_of(earlier),
                      .gap = gap_between(earlier, later)};
  if (const Grid* owner = owner_of(grid, earlier.block)) {
    race.other_grid = owner == &grid ? evidence::Race::kSame : evidence::Race::kParent;
    race.other_thread = thread_in(*owner, earlier.block, other_thread);
  } else {
    race.other_grid = evidence::Race::kSibling;
  }
  const Program& program = grid.machine->program;
  if (earlier.block == later.block &&
      stands_between(program.line_at(last_barrier), program.line_at(earlier.site),
                     program.line_at(later.site)))
    race.barrier_at = builder.at(last_barrier, "barrier");
  add_shared_diagram(builder, access, lane);
  trace_race(builder, access, lane,
             {earlier.block, other_thread, earlier.site, earlier.is(HistoryEntry::kWrites)});
  return race;
}

}  // namespace

void judge_unordered_pair(Findings& findings, const RacePair& pair) {
  const Place& place = pair.access.place;
  const Program& program = place.grid().machine->program;
  if (is_peek(program, pair.earlier, pair.later) || is_peek(program, pair.later, pair.earlier) ||
      is_library_look_back(pair) || is_poll_by_atomic(pair))
    return;
  if (leaves_same_value(pair) && place.trusted()) return;
  const bool is_harmless = leaves_same_value(pair) && !lacks_barrier(program, pair);
  findings.add(is_harmless ? FindingId::kSameValueRace : FindingId::kDataRace,
               place.with(bit(pair.lane)), pair.access.allocation->base,
               [&](FindingBuilder& builder) {
                 if (is_harmless) builder.finding.severity = Severity::kNote;
                 return evidence_of(builder, pair);
               });
}

void report_missing_fence(Findings& findings, const RacePair& pair,
                          std::optional<SiteId> cached_at) {
  const Access& access = pair.access;
  if (access.place.trusted()) return;
  const auto gather = [&](FindingBuilder& builder) {
    builder.finding.severity = cached_at ? Severity::kError : Severity::kWarning;
    builder.at(pair.later.site, "access");
    evidence::MissingFence found{builder.at(pair.earlier.site, "other access"),
                                 builder.about(*access.allocation), access.writes()};
    if (cached_at) found.cached_at = builder.at(*cached_at, "read");
    return found;
  };
  // The error is a finding of its own.
  findings.add(FindingId::kMissingFence, access.place.with(bit(pair.lane)),
               access.allocation->base + (cached_at ? 1 : 0), gather);
}

void judge_pair_in_lock(Findings& findings, const RacePair& pair) {
  const Access& access = pair.access;
  const auto holds_lock = [](const HistoryEntry& entry) {
    return entry.is(HistoryEntry::kInLock) && !entry.is(HistoryEntry::kAtomic);
  };
  const HistoryEntry::Flag needed = pair.earlier.block == pair.later.block
                                        ? HistoryEntry::kLockFencedInBlock
                                        : HistoryEntry::kLockFenced;
  if (!holds_lock(pair.earlier) || !holds_lock(pair.later) || access.place.trusted() ||
      (pair.earlier.is(needed) && pair.later.is(needed)))
    return;
  const HistoryEntry& unfenced = pair.later.is(needed) ? pair.earlier : pair.later;
  const HistoryEntry& other = pair.later.is(needed) ? pair.later : pair.earlier;
  findings.add(FindingId::kMissingFence, access.place.with(bit(pair.lane)), access.allocation->base,
               [&](FindingBuilder& builder) {
                 builder.finding.severity = Severity::kWarning;
                 builder.at(unfenced.site, "access");
                 return evidence::MissingFence{builder.at(other.site, "other access"),
                                               builder.about(*access.allocation),
                                               unfenced.is(HistoryEntry::kWrites), true};
               });
}

}  // namespace warpschool::sim
