// What each opcode does. The definitions are grouped in families, one file each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

// An instruction, and the inputs of a LaneFunction.
using I = const Instruction&;
using In = const std::uint64_t*;

// Runs a computing instruction by calling its LaneFunction for one lane after another.
void run_by_lane(Step& step, I instruction);

// The meaning of one instruction: for a warp and, if it only computes, for one lane.
struct Semantics {
  Handler run = nullptr;
  LaneFunction evaluate = nullptr;
};

// An opcode has one handler, or one lane function, or a function that chooses by type and
// modifiers.
struct Definition {
  Definition() = default;
  Definition(Opcode of, Handler handler) : opcode(of), fixed{handler} {}
  Definition(Opcode of, LaneFunction function) : opcode(of), fixed{run_by_lane, function} {}
  Definition(Opcode of, Semantics (*chooser)(I)) : opcode(of), choose(chooser) {}

  Opcode opcode{};
  Semantics fixed;
  Semantics (*choose)(I) = nullptr;
};
using Definitions = std::vector<Definition>;

Definitions integer_definitions();
Definitions bit_definitions();
Definitions video_definitions();
Definitions float_definitions();
Definitions comparison_definitions();
Definitions conversion_definitions();
Definitions move_definitions();
Definitions load_store_definitions();
Definitions atomic_definitions();
Definitions control_definitions();
Definitions barrier_definitions();
Definitions collective_definitions();
Definitions async_definitions();
Definitions tensor_definitions();
Definitions texture_definitions();
Definitions mbarrier_definitions();
Definitions cluster_definitions();
Definitions bulk_definitions();
Definitions warpgroup_definitions();

inline constexpr std::array kFamilies = {
    integer_definitions,    bit_definitions,        video_definitions,    float_definitions,
    comparison_definitions, conversion_definitions, move_definitions,     load_store_definitions,
    atomic_definitions,     control_definitions,    barrier_definitions,  collective_definitions,
    async_definitions,      tensor_definitions,     texture_definitions,  mbarrier_definitions,
    cluster_definitions,    bulk_definitions,       warpgroup_definitions};

// For a chooser: the low word of one of the first inputs, if that is a constant.
std::optional<U32> constant_input(I instruction, unsigned k);

// Sets each instruction's `run` and `evaluate`.
void bind_semantics(Code& code);

// Both throw Unsupported for a name that the machine lacks.
std::uint32_t find_builtin(std::string_view name);
SpecialRegisterId find_special_register(std::string_view name);

bool gives_launch_shape(SpecialRegisterId id);
bool gives_time(SpecialRegisterId id);

// What an atomic instruction leaves in a cell that held `old`. Only a compare-and-swap has a
// replacement.
U64 atomic_result(I i, U64 old, U64 operand, U64 replacement, bool is_global);

void run_builtin(Step& step, I instruction);
Semantics choose_special_register(I instruction);

// What such a read gives a thread every time. Empty for a clock, or for any other instruction.
std::optional<std::uint64_t> fixed_special_register(const Step& step, I instruction, unsigned lane);

}  // namespace warpschool::sim
