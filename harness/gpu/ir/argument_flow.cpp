// Finds which of a kernel's arguments each load, store and atomic may take its address from.
//
// It is a flow-insensitive points-to analysis, in the manner of Andersen's ("Program analysis and
// specialization for the C programming language", 1994), with the arguments as its only objects.
// A pointer that has been through memory or a call may be any.
#include <span>
#include <utility>

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

// Each follows a chain of registers one more step against the order of the code.
constexpr int kMostPasses = 16;

using SetsByRow = std::vector<std::uint32_t>;

std::uint32_t set_in(const SetsByRow& sets, const Operand& operand) {
  return operand.bank == Operand::kRegisters ? sets[operand.row] : 0;
}

std::uint32_t set_of_result(const Code& code, const SetsByRow& sets, const Instruction& step) {
  using enum Opcode;
  if (step.opcode == kLdArgument) {
    const std::uint64_t at = code.constant(step.input(0)) + step.offset - kParameterBase;
    return 1U << std::min<std::uint64_t>(at / sizeof(std::uint64_t), ArgumentSet::kWords);
  }
  if (step.opcode == kLocalAddress || step.opcode == kSharedAddress ||
      step.opcode == kConvertShared || step.opcode == kMapa)
    return 0;
  if (step.flow() != Flow::kCompute || step.opcode == kPack) return ArgumentSet::kAnyPointer;
  if (step.opcode == kShl) {
    const bool scales_an_index =
        step.input(1).bank == Operand::kConstants && code.constant(step.input(1)) < 32;
    return scales_an_index ? 0 : ArgumentSet::kAnyPointer;
  }
  if (step.opcode == kMadLo || step.opcode == kMadWide) return set_in(sets, step.input(2));
  // A pointer is aligned by a division and then a product with a constant.
  if (step.opcode == kMulLo && step.input(1).bank != Operand::kConstants) return 0;
  std::uint32_t set = 0;
  for (std::size_t i = 0; i < step.inputs(); ++i) set |= set_in(sets, step.input(i));
  return set;
}

// Returns whether any set grew.
bool spread_sets(const Code& code, SetsByRow& sets) {
  bool has_grown = false;
  for (const Instruction& step : code.instructions) {
    for (const Operand& result : std::span(step.operands).first(step.results)) {
      if (result.width != Operand::kWide) continue;
      const std::uint32_t set = sets[result.row] | set_of_result(code, sets, step);
      has_grown |= std::exchange(sets[result.row], set) != set;
    }
  }
  return has_grown;
}

}  // namespace

void trace_arguments(Code& code) {
  SetsByRow sets(code.register_rows);
  for (const Slot& parameter : code.parameters) {
    if (parameter.in_register) sets[parameter.reg.row] = ArgumentSet::kAnyPointer;
  }
  for (int pass = 1; spread_sets(code, sets); ++pass) {
    if (pass == kMostPasses) sets.assign(sets.size(), ~0U);
  }
  for (Instruction& step : code.instructions) {
    const auto* bulk = std::get_if<BulkForm>(&step.form);
    if (step.opcode == Opcode::kWmmaStore || step.opcode == Opcode::kSust ||
        (bulk != nullptr && !bulk->to_shared))
      code.written.bits |= ArgumentSet::kAnyPointer;
    const Operand* address = step.address();
    if (address == nullptr ||
        (step.space != ptx::Space::kGeneric && step.space != ptx::Space::kGlobal))
      continue;
    step.form = ArgumentSet{set_in(sets, *address)};
    if (step.opcode != Opcode::kLd) code.written.bits |= set_in(sets, *address);
  }
}

}  // namespace warpschool::sim
