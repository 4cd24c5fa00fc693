// Time is counted in round trips to memory, and nothing else takes any.
#include "gpu/timing/load_schedule.h"

#include <algorithm>
#include <set>

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

bool is_global(const Instruction& step) {
  return step.space == ptx::Space::kGlobal || step.space == ptx::Space::kGeneric;
}

bool loads_global(const Instruction& step) { return step.opcode == Opcode::kLd && is_global(step); }

std::set<std::size_t> loop_heads(const Code& code) {
  std::set<std::size_t> heads;
  for (std::size_t at = 0; at < code.instructions.size(); ++at) {
    for (const std::uint32_t target : code.instructions[at].targets) {
      if (target <= at) heads.insert(target);
    }
  }
  return heads;
}

void find_trips(const Code& code, std::vector<LoadSchedule>& schedule) {
  const std::set<std::size_t> heads = loop_heads(code);
  std::vector<unsigned> ready(code.register_rows);  // after how many trips each has its value
  unsigned begun = 0;
  unsigned awaited = 0;
  unsigned at_last_branch = 0;
  unsigned at_last_store = 0;
  for (std::size_t at = 0; at < code.instructions.size(); ++at) {
    const Instruction& step = code.instructions[at];
    if (heads.contains(at)) at_last_branch = begun;
    unsigned start = at_last_branch;
    for_each_read(step, [&](const Operand& reg) { start = std::max(start, ready[reg.row]); });
    if (step.opcode != Opcode::kMov) awaited = std::max(awaited, start);
    if (step.flow() >= Flow::kBranch) at_last_branch = std::max(at_last_branch, awaited);
    if (loads_global(step)) {
      if (!step.ordering.is_read_only) start = std::max(start, at_last_store);
      schedule[at].begins_trip = ++start > begun;
      begun = std::max(begun, start);
    } else if (step.address() != nullptr && is_global(step)) {
      at_last_store = std::max(at_last_store, start);
    }
    for (std::size_t i = 0; i < step.results; ++i) ready[step.operands[i].row] = start;
  }
}

// Follows the text from the load at `at`, taking the branches that must be taken, and each branch
// back to the head of a loop once.
bool is_overlapped(const Code& code, std::size_t at) {
  constexpr unsigned kFarthest = 4096;
  std::set<std::uint32_t> rows;
  const auto hold_results_of = [&](const Instruction& step) {
    for (std::size_t i = 0; i < step.results; ++i) rows.insert(step.operands[i].row);
  };
  hold_results_of(code.instructions[at++]);
  std::set<std::size_t> taken;
  for (unsigned seen = 0; seen < kFarthest && at < code.instructions.size(); ++seen) {
    const Instruction& step = code.instructions[at];
    bool is_used = false;
    for_each_read(step, [&](const Operand& reg) { is_used |= rows.contains(reg.row); });
    if (is_used && step.opcode != Opcode::kMov) return false;
    if (is_used) hold_results_of(step);
    if (step.opcode == Opcode::kLd && step.space == ptx::Space::kShared) return true;
    if (step.targets.empty() && !step.falls_through()) return false;
    const bool jumps =
        !step.targets.empty() &&
        (!step.falls_through() || (step.targets[0] <= at && taken.insert(at).second));
    at = jumps ? step.targets[0] : at + 1;
  }
  return false;
}

}  // namespace

std::vector<LoadSchedule> schedule_loads(const Code& code) {
  std::vector<LoadSchedule> schedule(code.instructions.size());
  find_trips(code, schedule);
  for (std::size_t at = 0; at < schedule.size(); ++at)
    schedule[at].is_overlapped = loads_global(code.instructions[at]) && is_overlapped(code, at);
  return schedule;
}

}  // namespace warpschool::sim
