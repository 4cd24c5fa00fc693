// Moves, packing and unpacking, and the instructions that make or classify an address.
#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

// A move also converts between integer types, by extending its input and cutting its result.
Semantics choose_move(I i) {
  const Type from = i.input(0).type;
  if (i.type == kPred) return on_predicates<converted<U32, U32>>();
  if (i.type.bits == 32)
    return from.bits == 32 ? lift<converted<U32, U32>>(i) : lift<converted<U32, U64>>(i);
  if (from.bits != 32) return lift<converted<U64, U64>>(i);
  return from.is_signed() ? lift<converted<S64, S32>>(i) : lift<converted<U64, U32>>(i);
}

U64 packed(I i, In in) {
  U64 whole = 0;
  for (std::size_t k = 0; k < i.inputs(); ++k) whole |= in[k] << (k * i.input(0).type.bits);
  return whole;
}

U32 unpacked(U64 whole, U32 shift) { return whole >> shift; }

void run_local_address(Step& step, I instruction) {
  const std::uint32_t object = instruction.index<LocalObjectIndex>();
  for (const unsigned lane : each(step.lanes)) {
    const LocalAddress address{step.warp.thread(lane), step.frame.depth, object,
                               static_cast<std::int64_t>(instruction.offset)};
    step.frame.set(instruction.operands[0], lane, address.encode());
  }
  step.frame.define(instruction.operands[0], step.lanes);
}

void run_isspacep(Step& step, I instruction) {
  for (const unsigned lane : each(step.lanes)) {
    const U64 address = step.frame.get(instruction.input(0), lane);
    const Allocation* allocation = step.machine().memory.find(address);
    ptx::Space space = ptx::Space::kGlobal;
    if (is_shared_address(address)) {
      const bool is_in_reach = std::get<SharedReach>(instruction.form) == SharedReach::kCluster ||
                               locate_shared(step.block(), address).owner == &step.block();
      space = is_in_reach ? ptx::Space::kShared : ptx::Space::kGeneric;
    }
    if (LocalAddress::matches(address)) space = ptx::Space::kLocal;
    if (step.grid().parameters.holds(address, 1)) space = ptx::Space::kParam;
    if (allocation != nullptr && allocation->kind == Allocation::kConstant)
      space = ptx::Space::kConst;
    step.frame.set(instruction.operands[0], lane, space == instruction.space ? 1 : 0);
  }
  step.frame.define(instruction.operands[0], step.lanes);
}

}  // namespace

Definitions move_definitions() {
  using enum Opcode;
  return {{kMov, choose_move},
          {kPack, packed},
          {kUnpack, lift<unpacked>},
          {kIsspacep, run_isspacep},
          {kLocalAddress, run_local_address},
          {kReadSpecial, choose_special_register}};
}

}  // namespace warpschool::sim
