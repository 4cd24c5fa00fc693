// ld and st, and the forms of them whose bounds the decoder has checked already.
#include <algorithm>
#include <span>

#include "gpu/vm/access.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

// The values that are moved. The address, if there is one, comes after them.
std::span<const Operand> elements(I instruction, std::size_t others) {
  return std::span(instruction.operands).first(instruction.operands.size() - others);
}

Addresses addresses(Step& step, I instruction) {
  return addresses_of(step, instruction, instruction.operands.back(), instruction.space,
                      instruction.offset);
}

void run_load(Step& step, I instruction) {
  Payload payload(instruction.size);
  load(step, instruction, addresses(step, instruction), payload);
  payload.scatter(step.frame, elements(instruction, 1), step.lanes);
  step.warp.polled |= instruction.ordering.atomic || instruction.ordering.is_volatile;
}

// A kernel's argument, by name: the same bytes for every lane.
template <class T>
void run_load_argument(Step& step, I instruction) {
  const Allocation& arguments = step.grid().parameters;
  const std::uint64_t address = step.frame.get(instruction.operands[1], 0) + instruction.offset;
  if (step.lanes != kAllLanes || !arguments.holds(address, sizeof(T)))
    return run_load(step, instruction);
  T value;
  std::memcpy(&value, arguments.bytes + (address - arguments.base), sizeof value);
  std::ranges::fill(step.frame.row<T>(instruction.operands[0]).at, value);
  step.frame.define(instruction.operands[0], kAllLanes);
}

Semantics choose_load_argument(I i) {
  return {i.size == 4 ? run_load_argument<std::uint32_t> : run_load_argument<std::uint64_t>};
}

void run_store(Step& step, I instruction) {
  Payload payload(instruction.size);
  payload.gather(step.frame, elements(instruction, 1), step.lanes);
  store(step, instruction, addresses(step, instruction), payload);
}

// A frame also holds the arguments of calls, which a GPU passes in registers.
void tally_frame_access(const Step& step, I instruction, AccessKind kind) {
  if (instruction.space == ptx::Space::kParam) return;
  tally_local(step, instruction, kind, std::uint64_t{instruction.size} * std::popcount(step.lanes));
}

void run_load_frame(Step& step, I instruction) {
  tally_frame_access(step, instruction, AccessKind::kLoad);
  Payload payload(instruction.size);
  load_frame(step.place(instruction), step.frame, instruction.offset, payload);
  payload.scatter(step.frame, elements(instruction, 0), step.lanes);
}

void run_store_frame(Step& step, I instruction) {
  tally_frame_access(step, instruction, AccessKind::kStore);
  Payload payload(instruction.size);
  payload.gather(step.frame, elements(instruction, 0), step.lanes);
  store_frame(step.frame, step.lanes, instruction.offset, payload);
}

}  // namespace

Definitions load_store_definitions() {
  using enum Opcode;
  return {{kLd, run_load},
          {kSt, run_store},
          {kLdArgument, choose_load_argument},
          {kLdFrame, run_load_frame},
          {kStFrame, run_store_frame}};
}

}  // namespace warpschool::sim
