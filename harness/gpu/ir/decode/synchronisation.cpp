// Decodes barriers, warp collectives, atomics, fences and mbarriers.
#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

// The mask is always a collective's last input.
void emit_collective(Decoder& d, Type result, Type input) {
  d.take("sync");
  std::vector<Operand> results;
  for (const ptx::Operand& item : d.items(0))
    results.push_back(d.out(item, results.empty() ? result : kPred));
  std::vector<Operand> inputs = {d.in(1, input)};
  for (std::size_t i = 2; i < d.count(); ++i) inputs.push_back(d.in(i, kB32));
  if (results.empty() || inputs.size() != (has_trait(d.opcode(), kShuffles) ? 4 : 2)) d.refuse();
  d.emit(d.opcode(), results, inputs);
}

void emit_mbarrier(Decoder& d, Opcode opcode, const std::vector<Operand>& results) {
  const ptx::Space space = d.take_space();
  take_ordering(d);
  d.need_type();
  const std::size_t address_at = results.size();
  const Operand operand = address_at + 1 < d.count()
                              ? d.in(address_at + 1, opcode == Opcode::kMbarrierTest ? kB64 : kB32)
                              : d.names().constant(1, kB32);
  Instruction& instruction = d.emit(opcode, results, {d.address_base(address_at, space), operand});
  instruction.space = space;
  instruction.offset = d.syntax(address_at).value;
  instruction.ordering = {
      .atomic = true, .releases = true, .acquires = true, .scope = Scope::kBlock};
}

}  // namespace

Ordering take_ordering(Decoder& d) {
  Ordering ordering;
  d.take("weak");
  d.take("mmio");
  ordering.is_volatile = d.take("volatile");
  const auto semantics = d.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  ordering.atomic = semantics.has_value();
  ordering.releases = semantics >= 2;
  ordering.acquires = semantics.value_or(0) % 2 == 1;
  if (const auto scope = d.take_one_of({"cta", "gpu", "sys"})) {
    ordering.scope = std::array{Scope::kBlock, Scope::kDevice, Scope::kSystem}[*scope];
  }
  return ordering;
}

void decode_barrier(Decoder& d) {
  d.take("cta");
  const bool aligned = d.take("aligned") || d.mnemonic() == "bar";
  const bool votes = d.opcode() != Opcode::kBarSync && d.opcode() != Opcode::kBarArrive;
  const std::size_t first = votes ? 1 : 0;
  const bool counted = d.count() == (votes ? 4 : 2);
  std::vector<Operand> results;
  std::vector<Operand> inputs = {d.in(first, kB32),
                                 counted ? d.in(first + 1, kB32) : d.names().constant(0, kB32)};
  if (votes) {
    results.push_back(d.out(0, d.need_type()));
    inputs.push_back(d.in(d.count() - 1, kPred));
  }
  d.emit(d.opcode(), results, inputs).ordering.convergent = aligned;
}

void decode_warp_sync(Decoder& d) { d.emit(d.opcode(), {}, {d.in(0, kB32)}); }
void decode_shfl(Decoder& d) { emit_collective(d, d.need_type(), kB32); }
void decode_vote(Decoder& d) { emit_collective(d, d.need_type(), kPred); }
void decode_match(Decoder& d) { emit_collective(d, kB32, d.need_type()); }
void decode_activemask(Decoder& d) { d.emit(d.opcode(), {d.out(0, d.need_type())}, {}); }

void decode_redux(Decoder& d) {
  const Type type = d.need_type();
  emit_collective(d, type, type);
}

void decode_atomic(Decoder& d) {
  using enum Opcode;
  const Opcode opcode = d.opcode();
  const ptx::Space space = d.take_space();
  Ordering ordering = take_ordering(d);
  ordering.atomic = true;
  ordering.tolerates_stale =
      opcode != kAtomAdd && opcode != kAtomInc && opcode != kAtomDec && opcode != kAtomXor;
  d.take("noftz");
  d.take_prefixed("L2::");
  const Type type = d.need_type();
  if (type.bytes() < 2) d.refuse();
  const std::size_t address_at = d.mnemonic() == "atom" ? 1 : 0;
  std::vector<Operand> inputs = {d.address_base(address_at, space), d.in(address_at + 1, type)};
  if (opcode == kAtomCas) inputs.push_back(d.in(address_at + 2, type));
  Instruction& instruction = d.emit(
      opcode, address_at == 1 ? std::vector{d.out(0, type)} : std::vector<Operand>{}, inputs);
  instruction.type = type;
  instruction.space = space;
  instruction.offset = d.syntax(address_at).value;
  instruction.ordering = ordering;
}

void decode_fence(Decoder& d) {
  d.take_one_of({"sc", "gl"});
  d.emit(Opcode::kFence, {}, {}).ordering = take_ordering(d);
}

void decode_mbarrier(Decoder& d) { emit_mbarrier(d, d.opcode(), {}); }
void decode_mbarrier_test(Decoder& d) { emit_mbarrier(d, d.opcode(), {d.out(0, kPred)}); }

void decode_mbarrier_arrive(Decoder& d) {
  d.take("noComplete");
  emit_mbarrier(d, d.opcode(), {d.out(0, kB64)});
}

void decode_pending_count(Decoder& d) {
  d.compute(d.opcode(), d.need_type(), d.out(0, kB32), {d.in(1, kB64)});
}

// The arrival that the copies owe is made at once, and so cancels the count that this adds. Their
// bytes still come only when a thread has waited for the barrier.
void decode_async_arrive(Decoder& d) {
  const bool was_counted = d.take("noinc");
  emit_mbarrier(d, d.opcode(), {});
  d.code().instructions.back().operands.back() = d.names().constant(was_counted ? 1 : 0, kB32);
}

}  // namespace warpschool::sim
