// The pipes are those of the CUDA C++ Programming Guide's table "Throughput of Native Arithmetic
// Instructions". The lengths of division and square root, the pairs that fuse and the unrolling are
// what nvdisasm shows of ptxas 13.0's code for sm_90.
#include "gpu/timing/machine_code.h"

#include <algorithm>
#include <span>

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

using enum Opcode;

// Machine instructions by pipe. Two pipes can add or multiply integers, so one such counts a half.
struct Mix {
  double all = 0;
  double fp32 = 0;
  double fp64 = 0;
  double integer = 0;
  double special = 0;
};

MachineCost cost_of_mix(const Mix& mix) {
  MachineCost cost;
  cost.demand[Quantity::kInstructions] = mix.all;
  cost.demand[Quantity::kFp32Instructions] = mix.fp32;
  cost.demand[Quantity::kFp64Instructions] = mix.fp64;
  cost.demand[Quantity::kIntegerInstructions] = mix.integer;
  cost.demand[Quantity::kSpecialInstructions] = mix.special;
  cost.latency = (mix.all + mix.fp64) * kArithmeticCycles;
  return cost;
}

MachineCost one_instruction(double latency) {
  MachineCost cost = cost_of_mix({1});
  cost.latency = latency;
  return cost;
}

Mix float_mix(const Instruction& instruction) {
  const bool is_double = instruction.type.bits == 64;
  switch (instruction.opcode) {
    case kDivFloat:
    case kRcp:
    case kSqrt:
      if (is_double) return {18, 0, 9, 3, 1};
      return instruction.is_approximate ? Mix{3, 2, 0, 0, 1} : Mix{10, 5, 0, 1, 1};
    case kDivApprox:
    case kRcpApprox:
    case kRsqrt:
    case kSin:
    case kCos:
    case kLg2:
    case kEx2:
    case kTanh:
      if (is_double) return {10, 0, 6, 2, 1};
      // Subnormal numbers take a test and a scaling.
      return instruction.flush_subnormals ? Mix{1, 0, 0, 0, 1} : Mix{3, 1, 0, 1, 1};
    case kAddFloat:
    case kSubFloat:
    case kMulFloat:
    case kFma:
    case kNegFloat:
    case kAbsFloat:
      return is_double ? Mix{1, 0, 1} : Mix{1, 1};
    default:
      return is_double ? Mix{3, 0, 1, 2} : Mix{1, 0, 0, 1};
  }
}

double flops_of(const Instruction& instruction) {
  if (instruction.opcode == kNegFloat || instruction.opcode == kAbsFloat) return 0;
  return (instruction.opcode == kFma ? 2 : 1) * (instruction.type.pair ? 2 : 1);
}

Mix conversion_mix(const Instruction& instruction) {
  const Type to = instruction.type;
  const Type from = instruction.input(0).type;
  if (to.bits == 64 || from.bits == 64) return {1, 0, 1, 0, 1};
  const bool rounds_to_whole = std::get<ConversionForm>(instruction.form).to_integral;
  const bool is_of_narrow_integer = from.is_integer() && from.bits < 32;
  return rounds_to_whole || is_of_narrow_integer ? Mix{1, 0, 0, 0, 1} : Mix{1, 0, 0, 1};
}

Mix integer_mix(const Instruction& instruction) {
  const double words = instruction.type.bits == 64 ? 2 : 1;
  switch (instruction.opcode) {
    case kMov:
    case kPack:
    case kUnpack:
      return {};
    case kDiv:
    case kRem:
      if (instruction.input(1).bank == Operand::kConstants) return {4 * words, 0, 0, 3 * words};
      return {20 * words, 0, 0, 11 * words, 3};
    case kMulLo:
    case kMadLo:
    case kMulHi:
    case kMadHi:
      return {words * words, 0, 0, words * words / 2};
    case kAdd:
    case kSub:
    case kShl:
      return {words, 0, 0, words / 2};
    case kIndex:
      return {2, 0, 0, 2};
    case kPopc:
    case kClz:
    case kBfind:
    case kBrev:
      return {words, 0, 0, 0, words};
    case kSetp:
      if (instruction.input(0).type == kF64) return {1, 0, 1};
      return instruction.input(0).type.bits == 64 ? Mix{2, 0, 0, 2} : Mix{1, 0, 0, 1};
    default:
      // A comparison can combine its outcome with another's.
      return instruction.type == kPred ? Mix{} : Mix{words, 0, 0, words};
  }
}

MachineCost tensor_cost(const Instruction& instruction, const Speeds& speeds) {
  constexpr double kWorkOfOneInstruction = 2 * 16 * 8 * 16;
  const MatrixShape shape = std::get<MatrixForm>(instruction.form).shape;
  const double flops = 2.0 * shape.m * shape.n * shape.k;
  // The deeper a shape, the narrower its elements. Doubles come four deep.
  double slowness = 16.0 / shape.k;
  if (instruction.type.bits == 64) slowness = 16;
  if (instruction.type.is_integer()) slowness = std::min(slowness, 0.5);
  MachineCost cost = cost_of_mix({std::max(1.0, flops * slowness / kWorkOfOneInstruction)});
  cost.demand[Quantity::kTensorWork] = flops * slowness;
  cost.demand[Quantity::kFlops] = flops / kWarpSize;
  cost.latency = speeds[Speed::kTensorLatency];
  return cost;
}

// One warp's quarter. It goes at the full rate of the H100's data sheet, which mma does not reach.
MachineCost warpgroup_cost(const Instruction& instruction, const Speeds& speeds) {
  constexpr double kFlopsPerCycle = 4096;
  constexpr double kRows = 16;
  constexpr double kRowBytes = 32;
  const WarpgroupForm form = std::get<WarpgroupForm>(instruction.form);
  MachineCost cost = one_instruction(0);
  cost.demand[Quantity::kFlops] = 2 * kRows * form.n * form.k() / kWarpSize;
  cost.demand[Quantity::kTensorWork] =
      2 * kRows * form.n * 16 * speeds[Speed::kTensorFlops] / kFlopsPerCycle;
  // The four warps read B once between them.
  const double rows_read = form.n / 4.0 + (form.has_a_in_registers ? 0 : kRows);
  cost.demand[Quantity::kSharedPasses] = cost.demand[Quantity::kIdealSharedPasses] =
      rows_read * kRowBytes / 128;
  return cost;
}

MachineCost effect_cost(const Instruction& instruction, const Speeds& speeds) {
  switch (instruction.opcode) {
    case kMma:
    case kMmaAnd:
    case kMmaXor:
      return tensor_cost(instruction, speeds);
    case kWgmma:
      return warpgroup_cost(instruction, speeds);
    case kWgmmaWait:
      return one_instruction(0);
    case kLd:
      // Arithmetic can take a constant at a fixed address as its operand.
      if (instruction.space == ptx::Space::kParam ||
          (instruction.space == ptx::Space::kConst &&
           instruction.address()->bank == Operand::kConstants))
        return cost_of_mix({});
      return one_instruction(speeds[instruction.space == ptx::Space::kShared ? Speed::kSharedLatency
                                                                             : Speed::kL1Latency]);
    case kLdFrame:
    case kStFrame:
      if (instruction.space == ptx::Space::kParam) return cost_of_mix({});
      return one_instruction(speeds[Speed::kL1Latency]);
    case kWmmaLoad:  // each of its requests is an instruction
    case kWmmaStore:
    case kLdArgument:
    case kLocalAddress:
    case kSharedAddress:
    case kConvertShared:
    case kBarWarpSync:
      return cost_of_mix({});
    case kBarSync:  // its wait is the whole block's, which CriticalPath adds
      return one_instruction(0);
    case kBra:
      // ptxas lays the code out so that most jumps without a condition fall away.
      if (!instruction.guarded) return cost_of_mix({});
      break;
    case kReadSpecial:
      return one_instruction(speeds[Speed::kSpecialLatency]);
    case kFence:
      return one_instruction(instruction.ordering.scope == Scope::kBlock
                                 ? speeds[Speed::kL1Latency]
                                 : speeds[Speed::kDramLatency]);
    default:
      break;
  }
  if (instruction.has(kShuffles) || instruction.has(kReduces)) {
    MachineCost cost = one_instruction(speeds[Speed::kShuffleLatency]);
    cost.demand[Quantity::kSharedPasses] = cost.demand[Quantity::kIdealSharedPasses] = 1;
    return cost;
  }
  const bool branches = instruction.flow() >= Flow::kBranch;
  return one_instruction(branches ? speeds[Speed::kBranchLatency] : kArithmeticCycles);
}

bool is_exact_quotient_or_root(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return (opcode == kDivFloat || opcode == kRcp || opcode == kSqrt) && !instruction.is_approximate;
}

MachineCost cost_alone(const Instruction& instruction, const Speeds& speeds) {
  if (instruction.flow() != Flow::kCompute) return effect_cost(instruction, speeds);
  const bool is_conversion = instruction.opcode == kCvt;
  const bool is_float = instruction.has(kFloats) && !is_conversion;
  const auto mix_of = is_float ? float_mix : integer_mix;
  const Mix mix = is_conversion ? conversion_mix(instruction) : mix_of(instruction);
  MachineCost cost = cost_of_mix(mix);
  cost.latency += mix.special * (speeds[Speed::kSpecialLatency] - kArithmeticCycles);
  cost.has_slow_path = is_exact_quotient_or_root(instruction);
  if (cost.has_slow_path) cost.latency = std::max(cost.latency, speeds[Speed::kDivisionLatency]);
  if (is_float) cost.demand[Quantity::kFlops] = flops_of(instruction);
  if (instruction.opcode == kDiv || instruction.opcode == kRem || instruction.opcode == kDivFloat)
    cost.demand[Quantity::kDivisionInstructions] = cost.demand[Quantity::kInstructions] - 1;
  return cost;
}

bool is_logic(Opcode opcode) { return opcode >= kAnd && opcode <= kNot; }
bool is_sum(Opcode opcode) { return opcode == kAdd || opcode == kSub; }
bool has_constant(const Instruction& instruction) {
  return instruction.inputs() == 2 && instruction.input(1).bank == Operand::kConstants;
}

// Whether one machine instruction does the work of both: FFMA, IMAD, IADD3, LEA or LOP3.
bool fuses_into(const Instruction& first, const Instruction& second) {
  if (first.opcode == kNegFloat || first.opcode == kAbsFloat)
    return second.has(kFloats) || second.opcode == kSetp;
  if (first.opcode == kMulFloat) return second.opcode == kAddFloat || second.opcode == kSubFloat;
  if (is_logic(first.opcode)) return is_logic(second.opcode);
  if (is_sum(second.opcode)) {
    return is_sum(first.opcode) || first.opcode == kMulLo || first.opcode == kMulWide ||
           (first.opcode == kShl && has_constant(first));
  }
  return false;
}

void make_free(MachineCost& cost) {
  const double flops = cost.demand[Quantity::kFlops];
  cost = cost_of_mix({});
  cost.demand[Quantity::kFlops] = flops;
}

void fuse_pairs(const Code& code, std::vector<MachineCost>& costs) {
  std::vector<unsigned> reads(code.register_rows);
  std::vector<std::size_t> reader(code.register_rows);
  for (std::size_t pc = 0; pc < costs.size(); ++pc) {
    for_each_read(code.instructions[pc], [&](const Operand& reg) {
      ++reads[reg.row];
      reader[reg.row] = pc;
    });
  }
  std::vector<bool> has_absorbed(costs.size());
  for (std::size_t pc = 0; pc < costs.size(); ++pc) {
    const Instruction& first = code.instructions[pc];
    if (first.flow() != Flow::kCompute || has_absorbed[pc]) continue;
    const std::uint32_t row = first.operands[0].row;
    const std::size_t user = reader[row];
    if (reads[row] != 1 || user <= pc || has_absorbed[user] ||
        !fuses_into(first, code.instructions[user]))
      continue;
    has_absorbed[user] = true;
    make_free(costs[pc]);
  }
}

bool is_straight(std::span<const Instruction> steps) {
  return std::ranges::all_of(steps, [](const Instruction& step) {
    return (step.flow() == Flow::kCompute || step.flow() == Flow::kEffect) &&
           !is_exact_quotient_or_root(step);
  });
}

void predicate_if_short(std::span<const Instruction> skipped, std::span<const MachineCost> costs,
                        MachineCost& branch) {
  constexpr double kMostPredicated = 7;
  double length = 0;
  for (const MachineCost& cost : costs) length += cost.demand[Quantity::kInstructions];
  if (length > kMostPredicated || !is_straight(skipped)) return;
  branch = cost_of_mix({});
  branch.is_predicated = true;
  branch.skipped_instructions = length;
  branch.skipped_accesses =
      static_cast<double>(std::ranges::count_if(skipped, [](const Instruction& step) {
        return step.address() != nullptr && step.space != ptx::Space::kParam;
      }));
}

// ptxas unrolls again, four times, a short counted loop that nvcc's front end has unrolled four
// times. The loads of all sixteen turns then go out together, and they share one test.
void unroll_if_short(const Code& code, std::span<const Instruction> loop,
                     std::span<MachineCost> costs) {
  constexpr unsigned kTimes = 4;
  constexpr std::size_t kLongestLoop = 100;
  const auto loads = std::ranges::count(loop, kLd, &Instruction::opcode);
  const auto counts_turns = [&](const Instruction& step) {
    if (!is_sum(step.opcode) || !has_constant(step)) return false;
    const auto by = static_cast<std::uint32_t>(code.constant(step.input(1)));
    return by == kTimes || by == -kTimes;
  };
  if (loop.size() > kLongestLoop || loads == 0 || loads % kTimes != 0 || loads > 3 * kTimes ||
      !is_straight(loop.first(loop.size() - 1)) || std::ranges::none_of(loop, counts_turns))
    return;
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const Instruction& step = loop[i];
    const bool is_control = i + 2 >= loop.size() || (is_sum(step.opcode) && has_constant(step));
    if (!is_control) continue;
    costs[i].demand.add(costs[i].demand, 1.0 / kTimes - 1);
    costs[i].latency /= kTimes;
  }
  costs.back().unrolling = kTimes;
}

}  // namespace

std::vector<MachineCost> machine_costs(const Code& code, const Speeds& speeds) {
  const std::span<const Instruction> steps = code.instructions;
  std::vector<MachineCost> costs;
  costs.reserve(steps.size());
  for (const Instruction& step : steps) costs.push_back(cost_alone(step, speeds));
  fuse_pairs(code, costs);
  for (std::size_t pc = 0; pc < steps.size(); ++pc) {
    if (steps[pc].opcode != kBra || !steps[pc].guarded) continue;
    const std::size_t target = steps[pc].targets[0];
    if (target > pc) {
      const std::size_t length = target - pc - 1;
      predicate_if_short(steps.subspan(pc + 1, length), std::span(costs).subspan(pc + 1, length),
                         costs[pc]);
    } else {
      const std::size_t length = pc + 1 - target;
      unroll_if_short(code, steps.subspan(target, length),
                      std::span(costs).subspan(target, length));
    }
  }
  return costs;
}

// It loads its stack pointer and a descriptor of global memory, and then most of its arguments.
double starting_instructions(const Code& kernel) {
  const auto is_work = [](const Instruction& step) {
    return step.opcode != kMov && step.opcode != kSharedAddress && step.opcode != kConvertShared;
  };
  return 2 + static_cast<double>(std::ranges::count_if(kernel.prologue, is_work));
}

}  // namespace warpschool::sim
