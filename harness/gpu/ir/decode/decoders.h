// The functions that opcodes.def names, and what they share. There is one file of them for each
// group of instructions in the PTX ISA manual, which gives the syntax that they accept.
#pragma once

#include <cstdint>
#include <optional>

#include "gpu/ir/decoder.h"

namespace warpschool::sim {

#define OPCODE(enumerator, names, flow, traits, decoder) void decoder(Decoder& d);
#include "gpu/ir/opcodes.def"
#undef OPCODE

std::optional<Rounding> take_rounding(Decoder& d);
// Takes a comparison's operator, as a set of ComparisonForm::Outcome.
std::uint8_t take_outcomes(Decoder& d);
// Takes a memory instruction's semantics and scope.
Ordering take_ordering(Decoder& d);
// For st.async and red.async, whose value is operand 1 and whose mbarrier operand 2.
void emit_async_store(Decoder& d, std::optional<Opcode> reduction);
// Emits the callee's own instructions in the place of a call, if it is small enough for that.
bool inline_call(Decoder& d, const CallSite& call);

}  // namespace warpschool::sim
