// A visit may come after the exit here or before it. If before, one of the block's threads must
// have been ordered after it, so the finding is the same in either order.
#include "gpu/checks/lifetimes.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

using evidence::AbsentBlock;

// The threads may have left their frames by the time of the finding.
struct Visit {
  const Warp* warp = nullptr;
  const Instruction* instruction = nullptr;
  SiteId caller_site = 0;
  Mask lanes = 0;
  Time time = 0;
};

// Kept with a block.
struct Visitors {
  bool has_met_cluster = false;
  std::map<std::pair<std::uint32_t, unsigned>, Visit> last_visits;  // by block and warp
  std::map<TaskId, Visit> tasks;
};

Visitors& visitors_of(const Block& block) { return block.attachments.get<Visitors>(); }

Visit visit_at(const Place& place, Time time) {
  return {place.warp, place.instruction, place.frame->caller_site, place.lanes, time};
}

void report(Findings& findings, const Visit& visit, const Block& owner, AbsentBlock::When when) {
  const Frame frame{.caller_site = visit.caller_site};
  const Place place{visit.warp, &frame, visit.instruction, visit.lanes};
  findings.add(FindingId::kAbsentBlock, place, when, [&](FindingBuilder& builder) {
    // No manual says so outright, but NVIDIA's own libraries always wait.
    if (when == AbsentBlock::kOwnCopyAfterExit) builder.finding.severity = Severity::kWarning;
    builder.at(place.site(), "access");
    return AbsentBlock{when, owner.rank};
  });
}

bool is_known_to_some_thread(const Visit& visit, const Block& block, const HappensBefore& order) {
  const Stamp stamp{visit.warp->block->serial, visit.time, visit.warp->index,
                    first_lane(visit.lanes)};
  for (unsigned thread = 0; thread < block.grid->launch->threads.count(); ++thread) {
    if (order.relation(stamp, true, thread / kWarpSize, thread % kWarpSize, false) !=
        Relation::kNone)
      return true;
  }
  return false;
}

}  // namespace

void check_visit(Findings& findings, const Place& place, const Block& owner,
                 const HappensBefore& order, bool is_threads_own) {
  const Visit visit = visit_at(place, order.now());
  if (!visitors_of(place.block()).has_met_cluster)
    return report(findings, visit, owner, AbsentBlock::kBeforeStart);
  if (owner.has_ended()) return report(findings, visit, owner, AbsentBlock::kAfterExit);
  if (is_threads_own)
    visitors_of(owner).last_visits[{place.block().serial, place.warp->index}] = visit;
}

void note_task_in(const Block& owner, const Place& place, TaskId task) {
  visitors_of(owner).tasks[task] = visit_at(place, 0);
}

void note_task_gone(const Block& block, TaskId task) {
  visitors_of(block).tasks.erase(task);
  for (const Block* other : block.cluster) visitors_of(*other).tasks.erase(task);
}

void note_cluster_met(const Block& block) { visitors_of(block).has_met_cluster = true; }

void check_exit(Findings& findings, const Block& block, const HappensBefore& order) {
  for (const auto& [who, visit] : visitors_of(block).last_visits) {
    if (!is_known_to_some_thread(visit, block, order))
      report(findings, visit, block, AbsentBlock::kAfterExit);
  }
  for (const auto& [task, visit] : visitors_of(block).tasks)
    report(findings, visit, block,
           visit.warp->block == &block ? AbsentBlock::kOwnCopyAfterExit : AbsentBlock::kAfterExit);
}

}  // namespace warpschool::sim
