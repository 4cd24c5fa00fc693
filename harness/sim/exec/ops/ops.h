// The families of opcodes, one file each. To add an instruction, add a row to its family's table.
#pragma once

#include <array>
#include <string_view>

#include "gpu/ir/decoder.h"

namespace warpschool::sim {

Opcodes integer_opcodes();
Opcodes bit_opcodes();
Opcodes video_opcodes();
Opcodes float_opcodes();
Opcodes comparison_opcodes();
Opcodes conversion_opcodes();
Opcodes move_opcodes();
Opcodes load_store_opcodes();
Opcodes atomic_opcodes();
Opcodes control_opcodes();
Opcodes barrier_opcodes();
Opcodes collective_opcodes();
Opcodes async_opcodes();
Opcodes tensor_opcodes();

inline constexpr std::array kOpcodeFamilies = {
    integer_opcodes,    bit_opcodes,        video_opcodes,      float_opcodes,  comparison_opcodes,
    conversion_opcodes, move_opcodes,       load_store_opcodes, atomic_opcodes, control_opcodes,
    barrier_opcodes,    collective_opcodes, async_opcodes,      tensor_opcodes};

// The inputs of a Scalar.
using In = const std::uint64_t*;

// Emits the read of a register such as %tid.x, and returns where its value will be.
Operand read_special_register(Decoder& decoder, std::string_view name, Type type);

// What such a read gives a thread every time. Empty for a clock, or for any other instruction.
std::optional<std::uint64_t> fixed_special_register(const Step& step,
                                                    const Instruction& instruction, unsigned lane);

// Takes a memory instruction's semantics and scope.
Ordering take_ordering(Decoder& decoder);

// Emits __syncwarp: for the whole warp, unless a mask is given.
void emit_warp_sync(Decoder& decoder, std::optional<Operand> mask = std::nullopt);

// Runs any instruction that has a Scalar, lane by lane.
void run_scalar(Step& step, const Instruction& instruction);

// Replaces a common instruction's lane-by-lane handler with one that the compiler vectorised.
void choose_fast_handler(Instruction& instruction);

}  // namespace warpschool::sim
