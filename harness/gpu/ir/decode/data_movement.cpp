// Decodes moves, conversions, loads, stores and asynchronous copies.
//
// Most loads and stores of a debug build name a parameter or a local variable. Their bounds are
// checked here, once, and they become moves or accesses to the frame.
#include <bit>

#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

// The type of each item of operand `i`, which together make one `whole`.
Type part_type(Decoder& d, std::size_t i, Type whole) {
  const std::size_t parts = d.items(i).size();
  if ((parts != 2 && parts != 4) || whole.bits < 8 * parts) d.refuse();
  return {Type::kBits, static_cast<std::uint8_t>(whole.bits / parts)};
}

// Hints about caches change no result. A load that bypasses them is a way to poll, though.
bool take_cache_hints(Decoder& d) {
  d.take_prefixed("L1::");
  d.take_prefixed("L2::");
  d.take_one_of({"ca", "cs", "lu", "wb"});
  return d.take_one_of({"cv", "cg", "wt"}).has_value();
}

}  // namespace

void decode_mov(Decoder& d) {
  const Type type = d.need_type();
  if (d.items(0).size() > 1) {
    const Operand whole = d.in(1, type);
    unsigned shift = 0;
    for (const Operand& part : d.outs(0, part_type(d, 0, type))) {
      d.compute(Opcode::kUnpack, type, part, {whole, d.names().constant(shift, kB32)});
      shift += part.type.bits;
    }
  } else if (d.items(1).size() > 1) {
    const std::vector<Operand> parts = d.ins(1, part_type(d, 1, type));
    d.compute(Opcode::kPack, type, d.out(0, type), parts);
  } else {
    const Operand from = d.in(1, type);
    d.copy(d.out(0, type), from);
  }
}

void decode_cvt(Decoder& d) {
  const Type to = d.need_type();
  const Type from = d.need_type();
  if (from.pair) d.refuse();
  if (to.is_integer() && from.is_integer() && !d.has("sat")) {
    return d.copy(d.out(0, to), d.in(1, from));
  }
  std::vector<Operand> inputs = {d.in(1, from)};
  if (to.pair) inputs.push_back(d.in(2, from));
  Instruction& instruction = d.compute(Opcode::kCvt, to, d.out(0, to), inputs);
  instruction.rounding = take_rounding(d).value_or(Rounding::kNearestEven);
  const auto integral = d.take_one_of({"rni", "", "rzi", "rmi", "rpi"});
  if (integral) instruction.rounding = static_cast<Rounding>(*integral);
  instruction.form = ConversionForm{integral.has_value(), d.take("satfinite")};
  instruction.flush_subnormals = d.take("ftz");
  instruction.saturate = d.take("sat");
  instruction.relu = d.take("relu");
}

void decode_cvt_pack(Decoder& d) {
  const Type narrow = d.need_type();
  const Type wide = d.need_type();
  if (!narrow.is_integer() || narrow.bits > 16 || wide != kS32) d.refuse();
  d.take("sat");
  d.take("b32");
  std::vector<Operand> inputs = {d.in(1, wide), d.in(2, wide)};
  if (d.count() == 4) inputs.push_back(d.in(3, kB32));
  d.compute(Opcode::kCvtPack, narrow, d.out(0, kB32), inputs);
}

// Only shared addresses differ from generic ones, by the base of their window.
void decode_cvta(Decoder& d) {
  const bool from_generic = d.take("to");
  const bool shared = d.take_space() == ptx::Space::kShared;
  const Type type = d.need_type();
  const Operand from = d.in(1, type);
  if (!shared) return d.copy(d.out(0, type), from);
  const Operand window = d.names().constant(from_generic ? -kSharedWindow : kSharedWindow, type);
  if (d.linkage().lays_shared_out()) {
    d.emit(Opcode::kConvertShared, {d.out(0, type)}, {from, window});
  } else {
    d.compute(Opcode::kAdd, type, d.out(0, type), {from, window});
  }
}

void decode_isspacep(Decoder& d) {
  Instruction& instruction = d.emit(Opcode::kIsspacep, {d.out(0, kPred)}, {d.in(1, kB64)});
  instruction.form = d.has("shared::cluster") ? SharedReach::kCluster : SharedReach::kBlock;
  instruction.space = d.take_space();
}

void decode_access(Decoder& d) {
  const bool loads = d.opcode() == Opcode::kLd;
  if (!loads && d.take("async")) return emit_async_store(d, std::nullopt);
  const std::size_t address_at = loads ? 1 : 0;
  const ptx::Space space = d.take_space();
  Ordering ordering = take_ordering(d);
  ordering.is_read_only = d.take("nc");
  if (take_cache_hints(d)) ordering.is_volatile = true;
  d.take_one_of({"v2", "v4"});
  const Type type = d.need_type();
  std::vector<Operand> values = loads ? d.outs(0, type) : d.ins(1, type);
  const std::uint64_t size = values.size() * type.bytes();
  if (size > kLargestAccess || !std::has_single_bit(size)) d.refuse();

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
  Opcode opcode = d.opcode();
  if (in_frame) {
    opcode = loads ? Opcode::kLdFrame : Opcode::kStFrame;
  } else if (loads && space == ptx::Space::kParam && inputs[0].bank == Operand::kConstants &&
             values.size() == 1 && values[0].width == size) {
    opcode = Opcode::kLdArgument;
  }
  Instruction& instruction = d.emit(opcode, loads ? values : std::vector<Operand>{}, inputs);
  instruction.size = size;
  instruction.space = space;
  instruction.offset = address.value + (in_frame ? variable->offset : 0);
  instruction.ordering = ordering;
}

void decode_prefetch(Decoder& d) {
  d.take_space();
  d.take_prefixed("L");
  d.take("tensormap");
}

// A prefetch, or leave for the next kernel to start early. A GPU need act on neither.
void decode_hint(Decoder& d) { d.take_prefixed(""); }

void decode_createpolicy(Decoder& d) {
  d.take_prefixed("");
  d.copy(d.out(0, kB64), d.names().constant(0, kB64));
}

void decode_async_copy(Decoder& d) {
  d.take_space();
  d.take_space();
  const bool has_policy = d.take("L2::cache_hint");
  d.take_prefixed("L2::");
  const std::uint64_t size = d.syntax(2).value;
  if (size != 4 && size != 8 && size != 16) d.refuse();
  const bool partial = d.count() > (has_policy ? 4 : 3);
  Instruction& instruction =
      d.emit(d.opcode(), {},
             {d.address_base(0, ptx::Space::kShared), d.address_base(1, ptx::Space::kGlobal),
              d.names().constant(d.syntax(1).value, kB64),
              partial ? d.in(3, kB32) : d.names().constant(size, kB32)});
  instruction.size = size;
  instruction.offset = d.syntax(0).value;
}

void decode_async_wait(Decoder& d) { d.emit(d.opcode(), {}, {d.in(0, kB32)}); }

}  // namespace warpschool::sim
