// Works out a kernel's KernelFacts, by one walk over its call graph.
#include <algorithm>
#include <set>

#include "gpu/vm/program.h"

namespace warpschool::sim {
namespace {

bool is_warp_collective(const Instruction& step) {
  return step.opcode == Opcode::kBarWarpSync || step.has(kShuffles) || step.has(kReduces) ||
         (step.opcode >= Opcode::kVoteAll && step.opcode <= Opcode::kMatchAll);
}

// Its second input counts the threads, with 0 for the whole block.
bool is_barrier_for_some(const Code& code, const Instruction& step) {
  if (step.opcode < Opcode::kBarSync || step.opcode > Opcode::kBarOr) return false;
  return step.input(1).bank != Operand::kConstants || code.constant(step.input(1)) != 0;
}

void add_instruction(KernelFacts& facts, const Code& code, const Instruction& step,
                     bool is_kernels_own) {
  const Ordering& ordering = step.ordering;
  const bool may_be_global = step.space != ptx::Space::kShared;
  if (step.opcode != Opcode::kLd && may_be_global &&
      (ordering.is_volatile || (ordering.atomic && ordering.scope == Scope::kSystem))) {
    const auto* set = std::get_if<ArgumentSet>(&step.form);
    facts.signals_host = true;
    facts.signalled.bits |=
        is_kernels_own && set != nullptr && set->bits != 0 ? set->bits : ArgumentSet::kAnyPointer;
  }
  facts.is_order_sensitive |=
      may_be_global && !step.is_on_mbarrier() && (ordering.atomic || ordering.is_volatile);
  const bool is_for_agents = step.is_on_mbarrier() || std::holds_alternative<BulkForm>(step.form) ||
                             step.opcode == Opcode::kWgmma || step.opcode == Opcode::kWgmmaWait ||
                             step.opcode == Opcode::kClusterWait;
  facts.has_agents |= is_for_agents;
  facts.has_bare_addresses |= step.opcode == Opcode::kWgmma;
  facts.orders_finely |= is_for_agents;
  facts.meets_in_warps |= is_warp_collective(step);
  facts.orders_finely |=
      step.opcode == Opcode::kFence || ordering.releases || is_barrier_for_some(code, step);
  facts.reads_read_only |= ordering.is_read_only;
  facts.draws_random_numbers |= step.is_generators;
}

// A call through a pointer, or one that launches or allocates, may do anything.
void add_call_without_code(KernelFacts& facts, const CallSite& call) {
  facts.is_order_sensitive |= call.name == "vprintf";
  if (call.name == "vprintf" || call.name == "__assertfail") return;
  facts.written.bits |= ArgumentSet::kAnyPointer;
  facts.meets_in_warps = facts.orders_finely = true;
  facts.has_agents |= call.name.empty();
}

// After what the driver reserves come the static variables, as they are declared, and then the
// dynamic memory.
std::map<std::uint32_t, std::uint32_t> lay_out_shared(const std::vector<SharedVariable>& all,
                                                      const std::set<std::uint32_t>& used,
                                                      std::uint64_t dynamic_alignment) {
  std::vector<std::uint32_t> order(used.upper_bound(kReservedSharedVariable), used.end());
  std::ranges::sort(order, {}, [&](std::uint32_t number) { return all[number].declared_at; });
  order.push_back(kDynamicSharedVariable);
  std::map<std::uint32_t, std::uint32_t> offsets;
  std::uint64_t end = all[kReservedSharedVariable].size;
  for (const std::uint32_t number : order) {
    const std::uint64_t declared =
        number == kDynamicSharedVariable ? dynamic_alignment : all[number].alignment;
    const std::uint64_t alignment = std::clamp<std::uint64_t>(declared, kLargestAccess, 1U << 16U);
    end = (end + alignment - 1) / alignment * alignment;
    offsets[number] = std::min(end, kSharedSpacing / 4);
    end += all[number].size;
  }
  return offsets;
}

}  // namespace

const KernelFacts& Program::facts_of(Function& kernel) {
  if (kernel.has_facts) return kernel.facts;
  KernelFacts facts{.written = code_of(kernel).written};
  std::set<std::uint32_t> variables;
  std::uint64_t dynamic_alignment = 1;
  std::set<const Function*> seen;
  std::set<const Function*> on_path;
  std::vector<std::pair<Function*, std::size_t>> path;  // each with its next call
  const auto enter = [&](Function& function) {
    facts.recurses |= on_path.contains(&function);
    if (!seen.insert(&function).second) return;
    const Code& code = code_of(function);
    variables.insert(code.shared_variables.begin(), code.shared_variables.end());
    dynamic_alignment = std::max(dynamic_alignment, code.dynamic_shared_alignment);
    if (code.dynamic_shared_names.size() > 1) facts.aliased_arrays = code.dynamic_shared_names;
    if (&function != &kernel && code.written.bits != 0)
      facts.written.bits |= ArgumentSet::kAnyPointer;
    for (const Instruction& step : code.instructions)
      add_instruction(facts, code, step, &function == &kernel);
    on_path.insert(&function);
    path.emplace_back(&function, 0);
  };
  for (enter(kernel); !path.empty();) {
    auto& [function, next] = path.back();
    if (next == function->code->calls.size()) {
      on_path.erase(function);
      path.pop_back();
    } else if (const CallSite& call = function->code->calls[next++]; call.callee != nullptr) {
      enter(*call.callee);
    } else {
      add_call_without_code(facts, call);
    }
  }
  for (const std::uint32_t variable : variables)
    facts.static_shared_bytes += shared_[variable].size;
  if (kernel.module->syntax.is_for_hopper)
    facts.shared_offsets = lay_out_shared(shared_, variables, dynamic_alignment);
  kernel.has_facts = true;
  return kernel.facts = std::move(facts);
}

}  // namespace warpschool::sim
