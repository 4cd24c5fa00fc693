// Each machine instruction is charged to the line of PTX that it was made from, and so to a line of
// the source. machine_runs.cpp works out how often it runs.
#include "gpu/timing/instruction_mix.h"

#include <set>

#include "gpu/timing/machine_runs.h"

namespace warpschool::sim {
namespace {

bool may_be_local(const Instruction& step) {
  if (step.opcode == Opcode::kLdFrame || step.opcode == Opcode::kStFrame) return true;
  return step.address() != nullptr && step.space == ptx::Space::kLocal;
}

// Integers have two pipes of the same width. One has the multiplier.
struct IntegerWork {
  double plain = 0;
  double multiplier = 0;
};

IntegerWork integer_work(const MachineRuns& made) {
  switch (made.instruction->kind) {
    case MachineInstruction::kMove:
    case MachineInstruction::kInteger:
      return {.plain = made.runs};
    case MachineInstruction::kMultiply:
      return {.multiplier = made.runs};
    case MachineInstruction::kWideMultiply:
      return {.multiplier = 2 * made.runs};
    default:
      return {};
  }
}

bool is_multiplier_busier(const std::vector<MachineRuns>& code) {
  double lead = 0;
  for (const MachineRuns& made : code)
    lead += integer_work(made).multiplier - integer_work(made).plain;
  return lead > 0;
}

struct Pipes {
  bool is_multiplier_busier = false;
  MachineInstruction::Kind for_wide_conversions = MachineInstruction::kSpecial;
};

void charge_pipes(const MachineRuns& made, const Pipes& pipes, Demand& demand) {
  MachineInstruction::Kind kind = made.instruction->kind;
  if (kind == MachineInstruction::kWideConversion) kind = pipes.for_wide_conversions;
  demand[Quantity::kInstructions] += made.runs;
  demand[Quantity::kIntegerInstructions] +=
      pipes.is_multiplier_busier ? integer_work(made).multiplier : integer_work(made).plain;
  if (kind == MachineInstruction::kFp32) demand[Quantity::kFp32Instructions] += made.runs;
  if (kind == MachineInstruction::kFp64) demand[Quantity::kFp64Instructions] += made.runs;
  if (kind == MachineInstruction::kSpecial) demand[Quantity::kSpecialInstructions] += made.runs;
}

void forget_estimate(Reading::Entry& entry) {
  for (const Quantity each : {Quantity::kFp32Instructions, Quantity::kFp64Instructions,
                              Quantity::kIntegerInstructions, Quantity::kSpecialInstructions})
    entry.demand[each] = 0;
  entry.demand[Quantity::kInstructions] = entry.replays;
}

// These follow from the number of instructions.
void renew_shares(Reading::Entry& entry) {
  const double instructions = entry.demand[Quantity::kInstructions];
  entry.demand[Quantity::kLaneInstructions] = instructions * entry.lanes / entry.runs;
  double& of_division = entry.demand[Quantity::kDivisionInstructions];
  if (of_division > 0) of_division = std::max(0.0, instructions - entry.runs);
}

}  // namespace

void count_machine_instructions(const Speeds& speeds, const Function& kernel, const Meter& meter,
                                std::vector<Reading::Entry>& entries) {
  const std::vector<MeteredInstruction>& metered = meter.instructions();
  if (kernel.resources.machine_code.empty() || entries[0].runs == 0) return;
  RunsByLine lines;
  // A line that never ran, or that the simulator dropped, has its cost put on the one before.
  std::map<std::uint32_t, std::size_t> payers = {{0, 0}};
  for (std::size_t i = 1; i < metered.size(); ++i) {
    if (metered[i].line == 0) continue;
    PtxLineRuns& line = lines[metered[i].line];
    const bool is_long = metered[i].cost->demand[Quantity::kInstructions] > 2;
    line = {metered[i].instruction, std::max(line.runs, entries[i].runs), line.is_long || is_long};
    if (entries[i].runs > 0) payers[metered[i].line] = i;
  }
  const std::vector<MachineRuns> code =
      count_machine_runs(kernel.resources.machine_code, lines, entries[0].runs);

  // With relocatable device code, the functions that a kernel calls are not in its machine code.
  std::set<std::uint32_t> lines_made;
  for (const MachineRuns& made : code) lines_made.insert(made.line);
  std::set<const Code*> functions_made = {nullptr};
  for (const MeteredInstruction& each : metered) {
    if (each.line != 0 && lines_made.contains(each.line)) functions_made.insert(each.code);
  }
  for (std::size_t i = 0; i < metered.size(); ++i) {
    if (functions_made.contains(metered[i].code)) forget_estimate(entries[i]);
  }

  // Conversions of 64 bits are as slow as doubles on the cards that have few lanes for those: see
  // the Programming Guide's table "Throughput of Native Arithmetic Instructions".
  const bool has_slow_doubles = speeds[Speed::kFp64Lanes] < speeds[Speed::kSpecialLanes];
  const Pipes pipes{is_multiplier_busier(code),
                    has_slow_doubles ? MachineInstruction::kFp64 : MachineInstruction::kSpecial};
  for (const MachineRuns& made : code) {
    const auto [line, payer] = *std::prev(payers.upper_bound(made.line));
    Demand& demand = entries[payer].demand;
    charge_pipes(made, pipes, demand);
    const bool writes = made.instruction->kind == MachineInstruction::kLocalStore;
    if (!writes && made.instruction->kind != MachineInstruction::kLocalLoad) continue;
    const auto source = lines.find(made.line);
    if (source != lines.end() && may_be_local(*source->second.instruction)) continue;
    demand.add(meter.local_access(made.instruction->words, writes, kernel.resources.stack_bytes),
               made.runs);
  }
  for (Reading::Entry& entry : entries) {
    if (entry.runs > 0) renew_shares(entry);
  }
}

}  // namespace warpschool::sim
