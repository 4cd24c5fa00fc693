// Decodes what moves data between the blocks of a cluster, or through the copy engine.
#include <bit>

#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

constexpr std::string_view kOnMbarrier = "mbarrier::complete_tx::bytes";

std::optional<Opcode> take_reduction(Decoder& d) {
  static_assert(static_cast<int>(Opcode::kAtomXor) - static_cast<int>(Opcode::kAtomAdd) == 7);
  const auto which = d.take_one_of({"add", "inc", "dec", "min", "max", "and", "or", "xor"});
  if (!which) return std::nullopt;
  return static_cast<Opcode>(static_cast<unsigned>(Opcode::kAtomAdd) + *which);
}

// Takes `[map, {x, y}]`. Returns the map, and adds the coordinates.
Operand take_box(Decoder& d, std::size_t i, std::vector<Operand>& coordinates) {
  d.take("tile");
  const std::span<const ptx::Operand> parts = d.items(i);
  if (parts.size() != 2 ||
      parts[1].items.size() != 1 + d.need_one_of({"1d", "2d", "3d", "4d", "5d"}))
    d.refuse();
  for (const ptx::Operand& each : parts[1].items) coordinates.push_back(d.in(each, kS32));
  return d.in(parts[0], kB64);
}

}  // namespace

void decode_bulk_copy(Decoder& d) {
  using enum ptx::Space;
  const bool has_map = d.opcode() == Opcode::kTensorCopy;
  const ptx::Space to = d.take_space();
  const ptx::Space from = d.take_space();
  const BulkForm form{to == kShared, from == kShared, d.take("multicast::cluster"),
                      take_reduction(d)};
  if (!d.take(form.to_shared ? kOnMbarrier : "bulk_group") ||
      (has_map ? form.to_shared == form.from_shared : !form.to_shared && !form.from_shared))
    d.refuse();
  d.take("L2::cache_hint");
  d.take("noftz");
  const Type type = form.reduction && !has_map ? d.need_type() : kB32;
  if (type.bytes() < 2) d.refuse();

  std::vector<Operand> coordinates;
  const auto end = [&](std::size_t i, ptx::Space space) {
    return has_map && space != kShared ? take_box(d, i, coordinates) : d.whole_address(i, space);
  };
  const Operand zero = d.names().constant(0, kB32);
  std::size_t next = 2;
  std::vector<Operand> inputs = {end(0, to), end(1, from)};
  inputs.push_back(has_map ? zero : d.in(next++, kB32));
  inputs.push_back(form.to_shared ? d.whole_address(next++, kShared) : zero);
  inputs.push_back(form.multicasts ? d.in(next, {Type::kBits, 16}) : zero);
  inputs.insert(inputs.end(), coordinates.begin(), coordinates.end());
  Instruction& instruction = d.emit(d.opcode(), {}, inputs);
  instruction.type = type;
  instruction.form = form;
}

// Inputs: the address, the mbarrier's, and the values.
void emit_async_store(Decoder& d, std::optional<Opcode> reduction) {
  const ptx::Space space = d.take_space();
  take_ordering(d);
  d.need_one_of({kOnMbarrier});
  d.take_one_of({"v2", "v4"});
  const Type type = d.need_type();
  std::vector<Operand> inputs = {d.whole_address(0, space), d.whole_address(2, space)};
  for (const Operand& value : d.ins(1, type)) inputs.push_back(value);
  const std::size_t size = (inputs.size() - 2) * type.bytes();
  if (size < 4 || size > kLargestAccess || !std::has_single_bit(size)) d.refuse();
  Instruction& instruction = d.emit(Opcode::kStAsync, {}, inputs);
  instruction.type = type;
  instruction.size = size;
  instruction.space = space;
  instruction.form = BulkForm{.to_shared = true, .reduction = reduction};
}

void decode_cluster_address(Decoder& d) {
  const ptx::Space space = d.take_space();
  const Type type = d.need_type();
  std::vector<Operand> inputs = {d.in(1, type)};
  const bool maps = d.opcode() == Opcode::kMapa;
  if (maps) inputs.push_back(d.in(2, kB32));
  d.emit(d.opcode(), {d.out(0, maps ? type : kB32)}, inputs).space = space;
}

}  // namespace warpschool::sim
