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

// Whether the write of the pair stores the value that was there already.
bool leaves_same_value(const RacePair& pair) {
  const Access& access = pair.access;
  if (!access.writes()) return pair.earlier.is(HistoryEntry::kLeavesValue);
  return access.kind == AccessKind::kStore && !has(access.changing, pair.lane) &&
         !pair.earlier.is(HistoryEntry::kAtomic);
}

evidence::Race::Action action_of(const HistoryEntry& entry) {
  if (!entry.is(HistoryEntry::kWrites)) return evidence::Race::kRead;
  return entry.is(HistoryEntry::kAtomic) ? evidence::Race::kAtomic : evidence::Race::kWrite;
}

evidence::Race::Gap gap_between(const HistoryEntry& earlier, const HistoryEntry& now) {
  using enum evidence::Race::Gap;
  if (earlier.block != now.block) {
    return ((earlier.flags | now.flags) & HistoryEntry::kBlockScope) != 0 ? kBlockScope
                                                                          : kOtherBlock;
  }
  if (earlier.is(HistoryEntry::kAtomic) != now.is(HistoryEntry::kAtomic)) return kAtomicAndPlain;
  return earlier.warp == now.warp ? kSameWarp : kOtherWarp;
}

Evidence evidence_of(FindingBuilder& builder, const RacePair& pair) {
  const auto& [earlier, earlier_lane, later, access, lane, block_synchronises] = pair;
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
  if (grid.owns(earlier.block)) {
    race.other_thread = thread_in(grid, earlier.block, other_thread);
  } else if (is_another_childs(grid, earlier)) {
    race.other_grid = evidence::Race::kSibling;
  } else {
    race.other_grid = evidence::Race::kParent;
    race.other_thread = thread_in(*grid.parent, earlier.block, other_thread);
  }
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
      is_library_look_back(pair))
    return;
  const bool is_harmless = leaves_same_value(pair);
  if (is_harmless && place.trusted()) return;
  findings.add(is_harmless ? FindingId::kSameValueRace : FindingId::kDataRace,
               place.with(bit(pair.lane)), pair.access.allocation->base,
               [&](FindingBuilder& builder) {
                 if (is_harmless) builder.finding.severity = Severity::kNote;
                 return evidence_of(builder, pair);
               });
}

}  // namespace warpschool::sim
