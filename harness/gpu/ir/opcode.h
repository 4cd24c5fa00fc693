// The operations that a decoded instruction can be, and all that follows from the operation alone.
//
// opcodes.def is the one table of them. It gives the enumeration and the properties here, and the
// names and decoders in decoder.cpp. A new property is a new column there and a new field here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpschool::sim {

enum class Opcode : std::uint8_t {
#define OPCODE(enumerator, ...) enumerator,
#include "gpu/ir/opcodes.def"
#undef OPCODE
};

// How an instruction moves its warp on.
enum class Flow : std::uint8_t {
  kCompute,  // each lane's one result is a function of its inputs, and is as defined as they are
  kEffect,   // reaches beyond its operands, and sees to definedness itself
  kBranch,   // the scheduler takes it, so it has no handler
  kControl,  // its handler moves or stops its warp split
  kLowered,  // never runs: its decoder emits other opcodes, or none
};

enum Trait : std::uint8_t {
  kIntegers = 1U << 0U,   // matches only a statement that names no float type
  kFloats = 1U << 1U,     // matches only one that does
  kMovesBits = 1U << 2U,  // copies or masks bytes without computing on them
  kCompares = 1U << 3U,
  kEndsPath = 1U << 4U,  // unless it is guarded, the next instruction does not follow it
  kInPieces = 1U << 5U,  // its accesses are parts of one Request
  kShuffles = 1U << 6U,
  kReduces = 1U << 7U,  // over a warp's lanes
};

struct OpcodeProperties {
  Flow flow;
  std::uint8_t traits;
};

inline constexpr auto kOpcodes = std::to_array<OpcodeProperties>({
#define OPCODE(enumerator, names, flow, traits, decoder) {Flow::flow, traits},
#include "gpu/ir/opcodes.def"
#undef OPCODE
});

constexpr const OpcodeProperties& properties(Opcode opcode) {
  return kOpcodes[static_cast<std::size_t>(opcode)];
}
constexpr bool has_trait(Opcode opcode, Trait trait) {
  return (properties(opcode).traits & trait) != 0;
}

}  // namespace warpschool::sim
