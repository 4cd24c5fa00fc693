// ld and st. Most of a debug build's go to a parameter or a local variable by name, and those are
// checked here, once, in place of at every run.
#include <algorithm>
#include <span>

#include "sim/exec/access.h"
#include "sim/exec/ops/ops.h"

namespace warpschool::sim {
namespace {

using I = const Instruction&;

// An instruction's variant is the size of its access. The address, if any, is its last operand.
std::span<const Operand> elements(I instruction, std::size_t others) {
  return std::span(instruction.operands).first(instruction.operands.size() - others);
}

Addresses addresses(Step& step, I instruction) {
  return addresses_of(step, instruction, instruction.operands.back(), instruction.space,
                      instruction.offset);
}

void run_load(Step& step, I instruction) {
  Payload payload(instruction.variant);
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

void run_store(Step& step, I instruction) {
  Payload payload(instruction.variant);
  payload.gather(step.frame, elements(instruction, 1), step.lanes);
  store(step, instruction, addresses(step, instruction), payload);
}

// A frame also holds the arguments of calls, which a GPU passes in registers.
void tally_frame_access(const Step& step, I instruction, AccessKind kind) {
  if (instruction.space == ptx::Space::kParam) return;
  tally_local(step, instruction, kind,
              std::uint64_t{instruction.variant} * std::popcount(step.lanes));
}

void run_load_frame(Step& step, I instruction) {
  tally_frame_access(step, instruction, AccessKind::kLoad);
  Payload payload(instruction.variant);
  load_frame(step.place(instruction), step.frame, instruction.offset, payload);
  payload.scatter(step.frame, elements(instruction, 0), step.lanes);
}

void run_store_frame(Step& step, I instruction) {
  tally_frame_access(step, instruction, AccessKind::kStore);
  Payload payload(instruction.variant);
  payload.gather(step.frame, elements(instruction, 0), step.lanes);
  store_frame(step.frame, step.lanes, instruction.offset, payload);
}

// Hints about caches change no result. A load that bypasses them is a way to poll, though.
bool take_cache_hints(Decoder& d) {
  d.take("nc");
  d.take_prefixed("L1::");
  d.take_prefixed("L2::");
  d.take_one_of({"ca", "cs", "lu", "wb"});
  return d.take_one_of({"cv", "cg", "wt"}).has_value();
}

void decode_access(Decoder& d) {
  const bool loads = d.opcode() != "st";
  const std::size_t address_at = loads ? 1 : 0;
  const ptx::Space space = d.take_space();
  Ordering ordering = take_ordering(d);
  ordering.is_volatile |= take_cache_hints(d);
  d.take_one_of({"v2", "v4"});
  const Type type = d.need_type();
  std::vector<Operand> values = loads ? d.outs(0, type) : d.ins(1, type);
  const std::uint64_t size = values.size() * type.bytes();
  if (size > Payload::kLargest || !std::has_single_bit(size)) d.refuse();

  const ptx::Operand& address = d.syntax(address_at);
  const Binding* named = d.binding(address.name);
  if (named != nullptr && named->kind == Binding::kRegister && named->space == ptx::Space::kParam) {
    Operand parameter = named->slot.reg;
    parameter.type = type;
    return loads ? d.copy(values[0], parameter) : d.copy(parameter, values[0]);
  }
  const std::optional<Slot> variable = d.frame_variable(address.name);
  const bool in_frame = variable && address.value < variable->size &&
                        address.value + size <= variable->size && address.value % size == 0;
  std::vector<Operand> inputs = loads ? std::vector<Operand>{} : values;
  if (!in_frame) inputs.push_back(d.address_base(address_at, space));
  static constexpr std::array<Handler, 4> kHandlers = {run_store, run_load, run_store_frame,
                                                       run_load_frame};
  Instruction& instruction = d.emit(kHandlers[(in_frame ? 2 : 0) + address_at],
                                    loads ? values : std::vector<Operand>{}, inputs);
  instruction.variant = size;
  instruction.space = space;
  instruction.offset = address.value + (in_frame ? variable->offset : 0);
  instruction.ordering = ordering;
  if (loads && !in_frame && space == ptx::Space::kParam && inputs[0].bank == Operand::kConstants &&
      values.size() == 1 && values[0].width == size) {
    instruction.run =
        size == 4 ? run_load_argument<std::uint32_t> : run_load_argument<std::uint64_t>;
  }
}

void decode_prefetch(Decoder& d) {
  d.take_space();
  d.take_prefixed("L");
}

void decode_createpolicy(Decoder& d) {
  d.take_prefixed("");
  d.copy(d.out(0, kB64), d.names().constant(0, kB64));
}

}  // namespace

Ordering take_ordering(Decoder& decoder) {
  Ordering ordering;
  decoder.take("weak");
  decoder.take("mmio");
  ordering.is_volatile = decoder.take("volatile");
  const auto semantics = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  ordering.atomic = semantics.has_value();
  ordering.releases = semantics >= 2;
  if (const auto scope = decoder.take_one_of({"cta", "gpu", "sys"})) {
    ordering.scope = std::array{Scope::kBlock, Scope::kDevice, Scope::kSystem}[*scope];
  }
  return ordering;
}

Opcodes load_store_opcodes() {
  return {{"ld", decode_access},          {"ldu", decode_access},
          {"st", decode_access},          {"prefetch", decode_prefetch},
          {"prefetchu", decode_prefetch}, {"createpolicy", decode_createpolicy}};
}

}  // namespace warpschool::sim
