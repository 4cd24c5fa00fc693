// The simulator runs PTX, and ptxas unrolls, hoists and predicates that. So an instruction need not
// run as often as the line that it was made from, but it does run as often as the rest of its basic
// block. Each instruction therefore votes on its block's count, as samples do in Chen and others,
// "Taming hardware event samples for FDO compilation", 2010:
//
// - Its vote is the runs of its line, over the number of copies of it in the block.
// - A line's runs go to the blocks that have most copies of it. The others handle the last few
//   turns of an unrolled loop, and get what is left.
// - Accesses and float arithmetic stay in their place, so where a block has any, only they vote.
// - A block cannot run more often than those that lead to it, unless it starts a loop.
//
// The slow paths of division and of shuffles are taken never to run.
#include "gpu/timing/machine_runs.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace warpschool::sim {
namespace {

// A line of PTX, and the opcode of one machine instruction that it needs.
using Origin = std::pair<std::uint32_t, std::uint16_t>;

struct MachineBlock {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::size_t> successors;
  std::vector<std::size_t> predecessors;  // that are reached, and come before it
  std::optional<std::size_t> callee;
  bool is_named = false;  // by any branch or call, or by the block before it
  bool is_reached = false;
  std::size_t loop_end = 0;  // if it starts a loop: one past that loop's last block
  std::map<Origin, unsigned> copies;
  double calls = 0;
  double entries = 0;  // from its predecessors and its callers
  double runs = 0;
};

// The blocks that have copies of one Origin.
struct Copies {
  unsigned blocks = 0;
  unsigned most = 0;        // in one block
  unsigned sharers = 0;     // blocks that have that many, and have yet to be counted
  double runs_counted = 0;  // in the blocks so far
};

// A block goes by the best kind that it has.
enum Vote : std::uint8_t { kFromOnlyCopy, kFromOneOfSeveral, kFromMovable, kFromRemainder, kVotes };

double lower_median(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Whether each run of the line of PTX is exactly one run of such a machine instruction. Accesses to
// shared memory are not, as ptxas joins them.
bool is_one_for_one(const MachineInstruction& made, const Instruction& from) {
  switch (made.kind) {
    case MachineInstruction::kGlobalAccess:
      return from.opcode == Opcode::kLd || from.opcode == Opcode::kSt || from.is_async_copy();
    case MachineInstruction::kCollective:
      return from.opcode == Opcode::kBarSync || from.has(kShuffles);
    case MachineInstruction::kFp32:
    case MachineInstruction::kFp64:
      return from.opcode >= Opcode::kAddFloat && from.opcode <= Opcode::kFma;
    default:
      return false;
  }
}

class RunCounter {
 public:
  RunCounter(std::span<const MachineInstruction> code, const RunsByLine& lines)
      : code_(code), lines_(lines) {
    split_into_blocks();
    link_blocks();
    find_reached_blocks();
    find_copies();
  }

  std::vector<MachineRuns> count(double warps) {
    std::vector<MachineRuns> counted;
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      MachineBlock& block = blocks_[number];
      if (!block.is_reached) continue;
      if (number == 0) block.calls = warps;
      block.runs = number == 0 && block.loop_end == 0 ? warps : estimate(number);
      if (block.callee) blocks_[*block.callee].calls += block.runs;
      note_counted(block);
      for (std::size_t at = block.begin; at < block.end; ++at)
        counted.push_back({&code_[at], code_[at].line, block.runs});
      add_routine(code_[block.end - 1], block.runs, counted);
    }
    return counted;
  }

 private:
  [[nodiscard]] const PtxLineRuns* source_of(const MachineInstruction& made) const {
    const auto found = lines_.find(made.line);
    return found == lines_.end() ? nullptr : &found->second;
  }

  // One of ptxas's own, which has no lines of PTX. A call with a guard is only a long branch.
  [[nodiscard]] bool calls_routine(const MachineInstruction& made) const {
    const PtxLineRuns* source = source_of(made);
    return made.kind == MachineInstruction::kCall && !made.is_guarded &&
           (source == nullptr || source->instruction->opcode != Opcode::kCall);
  }

  // The line's own code branches round it. With some roundings there is no quick path to take.
  [[nodiscard]] bool is_slow_path(const MachineBlock& block) const {
    const MachineInstruction& last = code_[block.end - 1];
    return calls_routine(last) && source_of(last) != nullptr &&
           source_of(last)->instruction->has(kFloats) && branching_lines_.contains(last.line);
  }

  [[nodiscard]] bool has_target(const MachineInstruction& made) const {
    return made.kind >= MachineInstruction::kBranch && made.kind != MachineInstruction::kLeave &&
           made.target < code_.size();
  }

  void split_into_blocks() {
    std::vector<bool> starts(code_.size() + 1);
    starts[0] = true;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (code_[at].kind >= MachineInstruction::kBranch) starts[at + 1] = true;
      if (code_[at].kind == MachineInstruction::kBranch && code_[at].is_guarded)
        branching_lines_.insert(code_[at].line);
      if (has_target(code_[at])) starts[code_[at].target] = true;
    }
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (starts[at]) blocks_.push_back({at});
      blocks_.back().end = at + 1;
      block_of_.push_back(blocks_.size() - 1);
    }
  }

  void link_blocks() {
    for (MachineBlock& block : blocks_) {
      const MachineInstruction& last = code_[block.end - 1];
      const bool ends_path = !last.is_guarded && (last.kind == MachineInstruction::kBranch ||
                                                  last.kind == MachineInstruction::kLeave);
      if (!ends_path && block.end < code_.size()) {
        blocks_[block_of_[block.end]].is_named = true;
        block.successors.push_back(block_of_[block.end]);
      }
      if (!has_target(last)) continue;
      const std::size_t target = block_of_[last.target];
      blocks_[target].is_named = true;
      if (last.kind == MachineInstruction::kBranchIfDiverged || calls_routine(last)) continue;
      if (last.kind == MachineInstruction::kCall && !last.is_guarded) {
        block.callee = target;
      } else {
        block.successors.push_back(target);
      }
    }
  }

  // A block that nothing names is reached through a table or a pointer.
  void find_reached_blocks() {
    std::vector<std::size_t> pending;
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      if (number == 0 || !blocks_[number].is_named) pending.push_back(number);
    }
    while (!pending.empty()) {
      const std::size_t number = pending.back();
      pending.pop_back();
      MachineBlock& block = blocks_[number];
      if (block.is_reached || is_slow_path(block)) continue;
      block.is_reached = true;
      if (block.callee) pending.push_back(*block.callee);
      for (const std::size_t next : block.successors) {
        pending.push_back(next);
        if (next > number) {
          blocks_[next].predecessors.push_back(number);
        } else {
          blocks_[next].loop_end = std::max(blocks_[next].loop_end, number + 1);
        }
      }
    }
  }

  void find_copies() {
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      MachineBlock& block = blocks_[number];
      if (!block.is_reached) continue;
      if (block.loop_end != 0) loops_.push_back(number);
      for (std::size_t at = block.begin; at < block.end; ++at)
        ++block.copies[{code_[at].line, code_[at].opcode}];
      for (const auto& [origin, count] : block.copies) {
        Copies& all = copies_[origin];
        ++all.blocks;
        if (count > all.most) all = {all.blocks, count};
        if (count == all.most) ++all.sharers;
      }
    }
  }

  // The most that can come this way. A loop is left as often as it is entered.
  [[nodiscard]] double flow(std::size_t from, std::size_t to) const {
    double most = blocks_[from].runs;
    for (const std::size_t head : loops_) {
      const MachineBlock& loop = blocks_[head];
      if (head <= from && from < loop.loop_end && to >= loop.loop_end)
        most = std::min(most, loop.entries);
    }
    return most;
  }

  void cast_vote(const MachineBlock& block, const MachineInstruction& made,
                 std::array<std::vector<double>, kVotes>& votes) const {
    const PtxLineRuns* source = source_of(made);
    const bool may_be_skipped = made.is_guarded && made.kind < MachineInstruction::kBranch;
    // ptxas adds moves and the like of its own, under whatever line came last.
    if (source == nullptr || may_be_skipped || made.kind <= MachineInstruction::kMove) return;
    if (source->is_long) return votes[kFromMovable].push_back(source->runs);
    const Origin origin{made.line, made.opcode};
    const Copies& all = copies_.at(origin);
    const unsigned here = block.copies.at(origin);
    const bool is_fixed = is_one_for_one(made, *source->instruction);
    if (here < all.most) {
      if (is_fixed) votes[kFromRemainder].push_back(0);
      return;
    }
    const Vote kind = all.blocks == 1 ? kFromOnlyCopy : kFromOneOfSeveral;
    const double left = std::max(0.0, source->runs - all.runs_counted);
    // Other lines may need an opcode several times. Only at a loop's head is that likelier to be
    // unrolling.
    const unsigned turns = is_fixed || block.loop_end != 0 ? here : 1;
    votes[is_fixed ? kind : kFromMovable].push_back(left / turns / all.sharers);
  }

  double estimate(std::size_t number) {
    MachineBlock& block = blocks_[number];
    double widest = block.entries = block.calls;
    for (const std::size_t from : block.predecessors) {
      block.entries += flow(from, number);
      widest = std::max(widest, flow(from, number));
    }
    std::array<std::vector<double>, kVotes> votes;
    for (std::size_t at = block.begin; at < block.end; ++at) cast_vote(block, code_[at], votes);
    if (!votes[kFromOnlyCopy].empty()) return lower_median(votes[kFromOnlyCopy]);
    const bool is_bounded = block.loop_end == 0 && !block.predecessors.empty();
    for (const Vote kind : {kFromOneOfSeveral, kFromRemainder, kFromMovable}) {
      if (votes[kind].empty()) continue;
      const double voted = lower_median(votes[kind]);
      return is_bounded ? std::min(voted, block.entries) : voted;
    }
    return widest;
  }

  void note_counted(const MachineBlock& block) {
    for (const auto& [origin, count] : block.copies) {
      Copies& all = copies_[origin];
      all.runs_counted += block.runs * count;
      if (count == all.most) --all.sharers;
    }
  }

  // Such as the one that divides 64-bit integers. It is taken to run straight through.
  void add_routine(const MachineInstruction& call, double runs,
                   std::vector<MachineRuns>& counted) const {
    constexpr std::size_t kLongestRoutine = 256;
    if (!calls_routine(call) || runs == 0) return;
    for (std::size_t at = call.target; at < std::min(code_.size(), call.target + kLongestRoutine);
         ++at) {
      counted.push_back({&code_[at], call.line, runs});
      if (code_[at].kind == MachineInstruction::kLeave) break;
    }
  }

  std::span<const MachineInstruction> code_;
  const RunsByLine& lines_;
  std::vector<MachineBlock> blocks_;
  std::vector<std::size_t> block_of_;  // by instruction
  std::vector<std::size_t> loops_;     // their first blocks
  std::map<Origin, Copies> copies_;
  std::set<std::uint32_t> branching_lines_;
};

}  // namespace

std::vector<MachineRuns> count_machine_runs(std::span<const MachineInstruction> code,
                                            const RunsByLine& lines, double warps) {
  return RunCounter(code, lines).count(warps);
}

}  // namespace warpschool::sim
