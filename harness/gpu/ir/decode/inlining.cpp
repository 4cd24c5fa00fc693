// Inlines the wrappers of NVIDIA's headers. In a debug build atomicAdd is two calls around one
// instruction, and the calls take several times as long as that.
#include <algorithm>

#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kLongestInlined = 16;

// It runs straight through, has all its values in registers, and has no line of the user's.
bool is_wrapper(const Code& code) {
  const auto is_plain = [](const Instruction& instruction) {
    return (instruction.flow() == Flow::kCompute || instruction.flow() == Flow::kEffect) &&
           instruction.opcode != Opcode::kAlloca && instruction.site == 0 &&
           instruction.source == SourceKind::kSystem;
  };
  const auto end = std::ranges::find_if_not(code.instructions, is_plain);
  return code.instructions.size() <= kLongestInlined && end != code.instructions.end() &&
         end->opcode == Opcode::kRet && !end->guarded && code.local_size == 0 &&
         code.calls.empty() && code.unsupported.empty() && code.unset_registers.empty() &&
         code.shared_variables.empty() && code.dynamic_shared_names.empty();
}

bool pass_in_registers(const std::vector<Slot>& outer, const std::vector<Slot>& inner) {
  return std::ranges::equal(outer, inner, [](const Slot& a, const Slot& b) {
    return a.in_register && b.in_register && a.size == b.size && a.reg.width == b.reg.width;
  });
}

}  // namespace

bool inline_call(Decoder& d, const CallSite& call) {
  const Code* callee = d.is_guarded() ? nullptr : d.linkage().code_if_small(*call.callee);
  if (callee == nullptr || !is_wrapper(*callee) ||
      !pass_in_registers(call.arguments, callee->parameters) ||
      !pass_in_registers(call.results, callee->results))
    return false;
  Code& code = d.code();
  const std::array first_rows = {code.register_rows,
                                 static_cast<std::uint32_t>(code.constants.size())};
  code.register_rows += callee->register_rows;
  code.constants.insert(code.constants.end(), callee->constants.begin(), callee->constants.end());
  const auto moved = [&](Operand operand) {
    operand.row += first_rows[operand.bank];
    return operand;
  };
  const auto pass = [&](Operand to, Operand from) {
    to.type = from.type = to.width == Operand::kWide ? kB64 : kB32;
    d.copy(to, from);
  };
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    pass(moved(callee->parameters[i].reg), call.arguments[i].reg);
  for (const Instruction& original : callee->instructions) {
    if (original.opcode == Opcode::kRet) break;
    Instruction& copy = d.emit(original.opcode, {}, {});
    const SiteId site = copy.site;
    const std::uint32_t position = copy.position;
    const bool is_algorithms = copy.source == SourceKind::kAlgorithms;
    copy = original;
    copy.site = site;
    copy.position = position;
    if (is_algorithms) copy.source = SourceKind::kAlgorithms;
    copy.is_join_point = false;
    if (copy.guarded) copy.guard = moved(copy.guard);
    std::ranges::transform(copy.operands, copy.operands.begin(), moved);
  }
  for (std::size_t i = 0; i < call.results.size(); ++i)
    pass(call.results[i].reg, moved(callee->results[i].reg));
  return true;
}

}  // namespace warpschool::sim
