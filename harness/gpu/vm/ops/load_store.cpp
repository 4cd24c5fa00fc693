// ld and st, and the forms of them whose bounds the decoder has checked already.
#include <algorithm>
#include <span>

#include "gpu/vm/ops/lift.h"
#include "gpu/vm/whole_row.h"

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

[[gnu::noinline]] void run_load(Step& step, I instruction) {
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

[[gnu::noinline]] void run_store(Step& step, I instruction) {
  Payload payload(instruction.size);
  payload.gather(step.frame, elements(instruction, 1), step.lanes);
  store(step, instruction, addresses(step, instruction), payload);
}

// The bytes go straight between a register and memory, with no Payload.
template <AccessKind kKind>
[[gnu::always_inline]] inline bool try_to_move_row(Step& step, I instruction) {
  constexpr unsigned kSize = sizeof(U32);
  alignas(sizeof(Chunk)) Addresses addresses;
  Region region;
  if (!find_whole_row(step, instruction, instruction.operands[1], addresses, region)) return false;
  auto* row = reinterpret_cast<std::uint8_t*>(&step.frame.row<U32>(instruction.operands[0]));
  Mask changing = 0;
  if constexpr (kKind == AccessKind::kLoad) {
    if (!region.is_defined(addresses, kSize)) return false;
    read_lanes<kSize>(region, addresses, row);
  } else {
    changing = write_lanes<kSize>(region, addresses, row);
    define_lanes(region, addresses, kSize);
  }
  announce(step, instruction, addresses, kSize, kKind, region, changing);
  return true;
}

[[gnu::always_inline]] inline void run_load_word(Step& step, I instruction) {
  if (!try_to_move_row<AccessKind::kLoad>(step, instruction)) run_load(step, instruction);
}

[[gnu::always_inline]] inline void run_store_word(Step& step, I instruction) {
  if (!try_to_move_row<AccessKind::kStore>(step, instruction)) run_store(step, instruction);
}

bool is_plain_word(I i) {
  return i.operands.size() == 2 && is_row_of<U32>(i.operands[0]) && !i.ordering.atomic &&
         !i.ordering.is_volatile;
}

Semantics choose_load(I i) { return {is_plain_word(i) ? vectorised<run_load_word>() : run_load}; }

Semantics choose_store(I i) {
  return {is_plain_word(i) ? vectorised<run_store_word>() : run_store};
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
  return {{kLd, choose_load},
          {kSt, choose_store},
          {kLdArgument, choose_load_argument},
          {kLdFrame, run_load_frame},
          {kStFrame, run_store_frame}};
}

}  // namespace warpschool::sim
