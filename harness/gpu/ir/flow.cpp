// A warp always runs its lowest-ranked lanes. So ranks follow a topological order in which each
// loop's body comes before whatever follows the loop, wherever the compiler put the blocks.
#include "gpu/ir/flow.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace warpschool::sim {
namespace {

using Indices = std::vector<std::uint32_t>;

struct BasicBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Indices successors;
  Indices predecessors;
};
using Graph = std::vector<BasicBlock>;

bool falls_through(const Instruction& instruction) {
  return instruction.guarded || !instruction.ends_path;
}

Graph build_graph(const Code& code) {
  const auto size = static_cast<std::uint32_t>(code.instructions.size());
  std::vector<bool> leads(size + 1);
  leads[0] = true;
  for (std::uint32_t pc = 0; pc < size; ++pc) {
    for (const std::uint32_t target : code.instructions[pc].targets) leads[target] = true;
    if (code.instructions[pc].ends_path) leads[pc + 1] = true;
  }
  Graph graph;
  Indices block_of(size);
  for (std::uint32_t pc = 0; pc < size; ++pc) {
    if (leads[pc]) graph.push_back({pc});
    graph.back().end = pc + 1;
    block_of[pc] = graph.size() - 1;
  }
  for (std::uint32_t b = 0; b < graph.size(); ++b) {
    const Instruction& last = code.instructions[graph[b].end - 1];
    for (const std::uint32_t target : last.targets) graph[b].successors.push_back(block_of[target]);
    if (falls_through(last) && b + 1 < graph.size()) graph[b].successors.push_back(b + 1);
    // The search below visits later blocks first, which leaves ties in source order.
    std::ranges::sort(graph[b].successors, std::greater());
    for (const std::uint32_t next : graph[b].successors) graph[next].predecessors.push_back(b);
  }
  return graph;
}

// Orders strongly connected components, then each one's inside with its header taken out.
class BlockOrder {
 public:
  explicit BlockOrder(const Graph& graph) : graph_(graph), state_(graph.size(), kOpen) {
    append({0});
  }
  [[nodiscard]] const Indices& blocks() const { return order_; }

 private:
  enum State : std::uint8_t { kOpen, kVisited, kClosed };

  Indices postorder(const Indices& entries) {
    Indices order;
    std::vector<std::pair<std::uint32_t, std::size_t>> stack;
    const auto visit = [&](std::uint32_t block) {
      if (state_[block] != kOpen) return;
      state_[block] = kVisited;
      stack.emplace_back(block, 0);
    };
    for (const std::uint32_t entry : entries) {
      for (visit(entry); !stack.empty();) {
        auto& [block, next] = stack.back();
        if (next < graph_[block].successors.size()) {
          visit(graph_[block].successors[next++]);
        } else {
          order.push_back(block);
          stack.pop_back();
        }
      }
    }
    return order;
  }

  Indices component_of(std::uint32_t header) {
    Indices members = {header};
    state_[header] = kClosed;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const std::uint32_t before : graph_[members[i]].predecessors) {
        if (state_[before] != kVisited) continue;
        state_[before] = kClosed;
        members.push_back(before);
      }
    }
    return members;
  }

  void append(const Indices& entries) {
    const Indices order = postorder(entries);
    std::vector<Indices> components;
    for (auto block = order.rbegin(); block != order.rend(); ++block) {
      if (state_[*block] == kVisited) components.push_back(component_of(*block));
    }
    for (const Indices& members : components) {
      order_.push_back(members[0]);
      if (members.size() == 1) continue;
      for (std::size_t i = 1; i < members.size(); ++i) state_[members[i]] = kOpen;
      append(graph_[members[0]].successors);
    }
  }

  const Graph& graph_;
  std::vector<State> state_;
  Indices order_;
};

void assign_priorities(Code& code) {
  const Graph graph = build_graph(code);
  const BlockOrder order(graph);
  std::uint32_t priority = 0;
  for (const std::uint32_t b : order.blocks()) {
    code.instructions[graph[b].begin].is_join_point = graph[b].predecessors.size() > 1;
    for (std::uint32_t pc = graph[b].begin; pc < graph[b].end; ++pc) {
      code.instructions[pc].priority = priority++;
    }
  }
}

template <class AnyInstruction, class Visit>
void for_each_read(AnyInstruction& instruction, Visit visit) {
  if (instruction.guarded && instruction.guard.bank == Operand::kRegisters)
    visit(instruction.guard);
  for (std::size_t i = instruction.results; i < instruction.operands.size(); ++i) {
    if (instruction.operands[i].bank == Operand::kRegisters) visit(instruction.operands[i]);
  }
}

struct RegisterUse {
  Operand reg;
  Indices writers;  // blocks, once for each write
  Indices exposed;  // blocks that read it before they write it
  bool unset = false;
  bool guarded = false;
};

bool reaches_entry(const Graph& graph, const RegisterUse& use, Indices& marks, std::uint32_t mark) {
  for (const std::uint32_t writer : use.writers) marks[writer] = mark;
  for (Indices open = use.exposed; !open.empty();) {
    const std::uint32_t block = open.back();
    open.pop_back();
    if (block == 0) return true;
    for (const std::uint32_t before : graph[block].predecessors) {
      if (std::exchange(marks[before], mark) != mark) open.push_back(before);
    }
  }
  return false;
}

std::vector<RegisterUse> find_register_uses(const Code& code) {
  const Graph graph = build_graph(code);
  std::vector<RegisterUse> uses(code.register_rows);
  for (const Slot& parameter : code.parameters) {
    if (parameter.in_register) uses[parameter.reg.row].writers.push_back(0);
  }
  for (std::uint32_t b = 0; b < graph.size(); ++b) {
    for (std::uint32_t pc = graph[b].begin; pc < graph[b].end; ++pc) {
      const Instruction& instruction = code.instructions[pc];
      for_each_read(instruction, [&](const Operand& reg) {
        RegisterUse& use = uses[reg.row];
        use.reg = reg;
        if (use.writers.empty() || use.writers.back() != b) use.exposed.push_back(b);
      });
      for (std::size_t i = 0; i < instruction.results; ++i) {
        uses[instruction.operands[i].row].writers.push_back(b);
        uses[instruction.operands[i].row].guarded |= instruction.guarded;
      }
    }
  }
  Indices marks(graph.size());
  for (std::uint32_t row = 0; row < uses.size(); ++row) {
    uses[row].unset = reaches_entry(graph, uses[row], marks, row + 1);
  }
  return uses;
}

void remove_instructions(Code& code, const std::vector<bool>& removed) {
  Indices moved_to(removed.size());
  std::vector<Instruction> kept;
  for (std::size_t pc = 0; pc < removed.size(); ++pc) {
    moved_to[pc] = kept.size();
    if (!removed[pc]) kept.push_back(std::move(code.instructions[pc]));
  }
  for (Instruction& instruction : kept) {
    for (std::uint32_t& target : instruction.targets) target = moved_to[target];
  }
  code.instructions = std::move(kept);
}

// A register written once, and on every path to its readers, can stand in for a copy of it.
void fold_copies(Code& code, std::vector<RegisterUse>& uses) {
  const auto is_fixed = [&](const Operand& operand) {
    if (operand.bank == Operand::kConstants) return true;
    const RegisterUse& use = uses[operand.row];
    return use.writers.size() == 1 && !use.unset && !use.guarded;
  };
  // Calls and returns find these by their slots, not through operands.
  std::vector<bool> pinned(code.register_rows);
  const auto pin = [&](const std::vector<Slot>& slots) {
    for (const Slot& slot : slots) {
      if (slot.in_register) pinned[slot.reg.row] = true;
    }
  };
  pin(code.results);
  for (const CallSite& call : code.calls) pin(call.arguments);

  std::vector<std::optional<Operand>> source(code.register_rows);
  std::vector<bool> removed(code.instructions.size());
  for (std::size_t pc = 0; pc < removed.size(); ++pc) {
    const Instruction& copy = code.instructions[pc];
    if (!copy.is_copy) continue;
    const Operand& to = copy.operands[0];
    const Operand& from = copy.operands[1];
    const bool whole = to.width == from.width && to.type.bits == from.type.bits &&
                       (to.width == Operand::kMask || to.type.bytes() == to.width);
    if (!whole || from.negated || !is_fixed(to) || !is_fixed(from) || pinned[to.row]) continue;
    source[to.row] = from;
    removed[pc] = true;
  }
  for (Instruction& instruction : code.instructions) {
    for_each_read(instruction, [&](Operand& operand) {
      // Bounded, as copies in unreachable code may form a ring.
      for (std::size_t hops = 0; hops < source.size(); ++hops) {
        if (operand.bank != Operand::kRegisters || !source[operand.row]) break;
        const Operand from = *source[operand.row];
        operand.row = from.row;
        operand.bank = from.bank;
      }
    });
  }
  remove_instructions(code, removed);
}

// A debug build reaches an element as cvt.s64.s32, shl.b64 and add.s64, which become one.
void fuse_indexing(Code& code) {
  Indices reads(code.register_rows);
  for (const Instruction& instruction : code.instructions) {
    for_each_read(instruction, [&](const Operand& reg) { ++reads[reg.row]; });
  }
  for (const CallSite& call : code.calls) {
    for (const Slot& slot : call.arguments) reads[slot.reg.row] += slot.in_register ? 1 : 0;
  }
  std::vector<bool> is_target(code.instructions.size());
  for (const Instruction& instruction : code.instructions) {
    for (const std::uint32_t target : instruction.targets) is_target[target] = true;
  }
  const auto feeds_only = [&](const Instruction& from, const Operand& use) {
    return !from.guarded && use.bank == Operand::kRegisters && from.operands[0].row == use.row &&
           reads[use.row] == 1;
  };
  std::vector<bool> removed(code.instructions.size());
  for (std::size_t pc = 2; pc < removed.size(); ++pc) {
    const Instruction& widen = code.instructions[pc - 2];
    const Instruction& shift = code.instructions[pc - 1];
    Instruction& add = code.instructions[pc];
    const bool is_signed = widen.spelling == "cvt.s64.s32";
    if ((!is_signed && widen.spelling != "cvt.u64.u32") || shift.spelling != "shl.b64" ||
        add.spelling != "add.s64" || is_target[pc] || is_target[pc - 1] ||
        widen.flow != Instruction::kCompute || shift.flow != Instruction::kCompute ||
        add.flow != Instruction::kCompute || widen.input(0).width != Operand::kNarrow ||
        shift.input(1).bank != Operand::kConstants ||
        code.constants[shift.input(1).row].words[0] >= 32 || !feeds_only(widen, shift.input(0)) ||
        !feeds_only(shift, add.input(1))) {
      continue;
    }
    add.operands = {add.operands[0], add.input(0), widen.input(0), shift.input(1)};
    add.scalar = [](const Instruction&, const std::uint64_t* in) {
      return in[0] + (in[1] << in[2]);
    };
    add.spelling = is_signed ? "index.s32" : "index.u32";
    removed[pc - 2] = removed[pc - 1] = true;
  }
  remove_instructions(code, removed);
}

// A debug build reaches its one `ret` from the closing brace just before it, or from a `return`.
void simplify_branches(Code& code) {
  std::vector<bool> removed(code.instructions.size());
  for (std::uint32_t pc = 0; pc < removed.size(); ++pc) {
    Instruction& branch = code.instructions[pc];
    if (branch.flow != Instruction::kBranch) continue;
    removed[pc] = branch.targets[0] == pc + 1 && !branch.guarded;
    branch.returns_early =
        !branch.guarded && code.instructions[branch.targets[0]].spelling == "ret";
  }
  remove_instructions(code, removed);
}

// Marks the loads whose value goes straight into a comparison, as a flag's is.
void mark_flag_tests(Code& code) {
  enum Fate : std::uint8_t { kUnused, kCompared, kData };
  std::vector<Fate> fates(code.register_rows, kUnused);
  for (auto step = code.instructions.rbegin(); step != code.instructions.rend(); ++step) {
    const Fate result = step->results == 1 ? fates[step->operands[0].row] : kData;
    if (step->ordering.is_volatile) step->ordering.tests_flag = result == kCompared;
    const bool compared = step->compares || (step->moves_bits && result == kCompared);
    for_each_read(*step, [&](const Operand& reg) {
      if (fates[reg.row] != kCompared) fates[reg.row] = compared ? kCompared : kData;
    });
  }
}

}  // namespace

void analyse_flow(Code& code) {
  std::vector<RegisterUse> uses = find_register_uses(code);
  for (const RegisterUse& use : uses) {
    if (use.unset) code.unset_registers.push_back(use.reg);
  }
  fold_copies(code, uses);
  fuse_indexing(code);
  simplify_branches(code);
  mark_flag_tests(code);
  assign_priorities(code);
}

}  // namespace warpschool::sim
