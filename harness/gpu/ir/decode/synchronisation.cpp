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

// Its barrier may be another block's, whatever scope it names.
void emit_mbarrier(Decoder& d, Opcode opcode, const std::vector<Operand>& results,
                   std::size_t address_at, ptx::Space space, const Operand& operand) {
  Instruction& instruction = d.emit(opcode, results, {d.address_base(address_at, space), operand});
  instruction.space = space;
  instruction.offset = d.syntax(address_at).value;
  if (opcode != Opcode::kMbarrierInit)
    instruction.ordering = {
        .atomic = true, .releases = true, .acquires = true, .scope = Scope::kCluster};
}

ptx::Space take_mbarrier_modifiers(Decoder& d) {
  take_ordering(d);
  d.need_type();
  return d.take_space();
}

Operand count_or_one(Decoder& d, std::size_t i) {
  return i < d.count() ? d.in(i, kB32) : d.names().constant(1, kB32);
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
  if (const auto scope = d.take_one_of({"cta", "cluster", "gpu", "sys"}))
    ordering.scope = static_cast<Scope>(*scope);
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
  if (d.take("async")) return emit_async_store(d, opcode);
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
  // Each element of a vector is atomic by itself.
  const std::optional<unsigned> vector = d.take_one_of({"v2", "v4", "v8"});
  const std::vector<Operand> operands = d.ins(address_at + 1, type);
  const std::vector<Operand> results = address_at == 1 ? d.outs(0, type) : std::vector<Operand>{};
  if (operands.size() != (vector ? 2U << *vector : 1) ||
      (address_at == 1 && results.size() != operands.size()))
    d.refuse();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    std::vector<Operand> inputs = {d.address_base(address_at, space), operands[i]};
    if (opcode == kAtomCas) inputs.push_back(d.in(address_at + 2, type));
    Instruction& instruction =
        d.emit(opcode, results.empty() ? results : std::vector{results[i]}, inputs);
    instruction.type = type;
    instruction.space = space;
    instruction.offset = d.syntax(address_at).value + i * type.bytes();
    instruction.ordering = ordering;
  }
}

// A fence that orders only some accesses is taken to order all, which invents no race.
void decode_fence(Decoder& d) {
  d.take_one_of({"sc", "gl", "mbarrier_init"});
  d.take_prefixed("sync_restrict::");
  d.emit(Opcode::kFence, {}, {}).ordering = take_ordering(d);
}

// Aliases and tensor maps have no cache here.
void decode_proxy_fence(Decoder& d) {
  take_ordering(d);
  d.take_prefixed("sync_restrict::");
  if (d.need_one_of({"alias", "tensormap::generic", "async", "async::generic"}) < 2) return;
  d.emit(d.opcode(), {}, {}).space = d.take_space();
}

void decode_cluster_barrier(Decoder& d) {
  d.take("aligned");
  d.emit(d.opcode(), {}, {}).ordering.releases =
      d.take_one_of({"relaxed", "release", "acquire"}) != 0;
}

void decode_elect(Decoder& d) {
  d.take("sync");
  if (d.items(0).size() != 2) d.refuse();
  d.emit(d.opcode(), {d.out(d.items(0)[0], kB32), d.out(d.items(0)[1], kPred)}, {d.in(1, kB32)});
}

void decode_mbarrier(Decoder& d) {
  emit_mbarrier(d, d.opcode(), {}, 0, take_mbarrier_modifiers(d), count_or_one(d, 1));
}

void decode_mbarrier_test(Decoder& d) {
  emit_mbarrier(d, d.opcode(), {d.out(0, kPred)}, 1, take_mbarrier_modifiers(d),
                d.in(2, d.opcode() == Opcode::kMbarrierTest ? kB64 : kB32));
}

void decode_mbarrier_arrive(Decoder& d) {
  d.take("noComplete");
  const ptx::Space space = take_mbarrier_modifiers(d);
  const bool expects = d.take("expect_tx");
  if (expects) emit_mbarrier(d, Opcode::kMbarrierExpect, {}, 1, space, d.in(2, kB32));
  emit_mbarrier(d, d.opcode(), {d.out(0, kB64)}, 1, space,
                expects ? d.names().constant(1, kB32) : count_or_one(d, 2));
}

void decode_pending_count(Decoder& d) {
  d.compute(d.opcode(), d.need_type(), d.out(0, kB32), {d.in(1, kB64)});
}

// The arrival that the copies owe is made at once, and so cancels the count that this adds. Their
// bytes still come only when a thread has waited for the barrier.
void decode_async_arrive(Decoder& d) {
  const bool was_counted = d.take("noinc");
  emit_mbarrier(d, d.opcode(), {}, 0, take_mbarrier_modifiers(d),
                d.names().constant(was_counted ? 1 : 0, kB32));
}

}  // namespace warpschool::sim
