// Arithmetic on any undefined byte gives a wholly undefined result. An instruction that only
// moves bits is instead run twice, with the undefined bytes all clear and all set: the bytes that
// differ are the undefined ones. So a mask or a shift can pick a field out of a padded struct.
#include "gpu/vm/undefined.h"

#include "gpu/vm/bad_arithmetic.h"
#include "schema/config.h"

namespace warpschool::sim {
namespace {

std::uint64_t bits_of_bytes(std::uint16_t bytes) {
  std::uint64_t bits = 0;
  for (const unsigned byte : each(bytes)) bits |= 0xffULL << (8 * byte);
  return bits;
}

// A byte of which some bits are known counts as defined, or setting a bit-field would be a mistake.
std::uint16_t wholly_set_bytes(std::uint64_t bits) {
  std::uint16_t bytes = 0;
  for (unsigned byte = 0; byte < 8; ++byte) {
    if ((bits >> (8 * byte) & 0xffU) == 0xff) bytes |= 1U << byte;
  }
  return bytes;
}

Taint result_taint(Step& step, const Instruction& instruction, unsigned lane) {
  std::array<std::uint64_t, 4> values{};
  std::array<std::uint64_t, 4> cleared{};
  std::array<std::uint64_t, 4> set{};
  Origins& origins = step.machine().origins;
  Taint first;
  bool decided_by_undefined = false;
  for (std::size_t i = 0; i < instruction.inputs(); ++i) {
    const Operand& input = instruction.input(i);
    const Taint taint = step.frame.taint(input, lane);
    const std::uint64_t value = values[i] = step.frame.get(input, lane);
    cleared[i] = input.type.extend(value & ~bits_of_bytes(taint.bytes));
    set[i] = input.type.extend(value | bits_of_bytes(taint.bytes));
    if (first.bytes == 0 || (taint.bytes != 0 && origins[first.origin].is_not_finite()))
      first = taint;
    decided_by_undefined |= taint.bytes != 0 && input.type == kPred;
  }
  if (first.bytes == 0 || absorbs(instruction, origins[first.origin], values.data())) return {};
  const Type type = instruction.operands[0].type;
  if (instruction.has(kMovesBits)) {
    const std::uint64_t differing = (instruction.evaluate(instruction, cleared.data()) ^
                                     instruction.evaluate(instruction, set.data())) &
                                    low_bits(type.bits);
    if (differing == 0) return {};
    if (!decided_by_undefined) return {wholly_set_bytes(differing), first.origin};
  }
  return {static_cast<std::uint16_t>(low_bits(type.bytes())),
          origins.computed(first.origin, step.place(instruction).site())};
}

}  // namespace

void propagate_taint(Step& step, const Instruction& instruction) {
  Mask suspects = 0;
  for (std::size_t i = 0; i < instruction.inputs(); ++i) {
    suspects |= step.frame.undefined_lanes(instruction.input(i));
  }
  suspects &= step.lanes;
  for (const unsigned lane : each(suspects)) {
    step.frame.set_taint(instruction.operands[0], lane, result_taint(step, instruction, lane));
  }
  step.frame.define(instruction.operands[0], step.lanes & ~suspects);
}

Mask report_undefined(Step& step, const Instruction& instruction, const Operand& operand, Use use) {
  Mask undefined = 0;
  for (const unsigned lane : each(step.frame.undefined_lanes(operand) & step.lanes)) {
    const Taint taint = step.frame.taint(operand, lane);
    if (taint.bytes == 0) continue;
    undefined |= bit(lane);
    step.machine().notify(&Observer::on_undefined_use, step.place(instruction).with(bit(lane)), use,
                          step.machine().origins[taint.origin]);
  }
  return undefined;
}

Taint new_taint(const Place& place, Origin origin, unsigned bytes) {
  Machine& machine = *place.grid().machine;
  if (!machine.config.checks) return {};
  origin.read_at = place.site();
  origin.excused = place.trusted() && origin.allocation == nullptr;
  return {static_cast<std::uint16_t>(bytes), machine.origins.intern(origin)};
}

void taint_unset_registers(Machine& machine, Frame& frame, Mask lanes) {
  if (frame.code->unset_registers.empty()) return;
  const OriginId origin = machine.origins.intern({.excused = frame.trusted});
  for (Operand reg : frame.code->unset_registers) {
    reg.type = kB64;
    for (const unsigned lane : each(lanes)) {
      frame.set(reg, lane, kPoisonByte * 0x0101010101010101ULL);
      if (machine.config.checks) frame.set_taint(reg, lane, {0xff, origin});
    }
  }
}

}  // namespace warpschool::sim
