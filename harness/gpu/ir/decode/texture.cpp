// Decodes the instructions on textures and surfaces. The inputs of each are the object's handle,
// any layer, and the coordinates. A store's values follow.
#include <bit>

#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

TextureForm take_geometry(Decoder& d) {
  using enum TextureForm::Layout;
  static constexpr auto kGeometries = std::to_array<TextureForm>(
      {{1}, {2}, {3}, {1, kLayered}, {2, kLayered}, {3, kCube}, {3, kLayeredCube}});
  return kGeometries[d.need_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"})];
}

// Operand `i` is [handle, {coordinates}], and the list may be padded to four.
std::vector<Operand> texel_position(Decoder& d, std::size_t i, TextureForm form, Type type) {
  const std::span<const ptx::Operand> parts = d.items(i);
  if (parts.size() != 2) d.refuse();
  const std::span<const ptx::Operand> given =
      parts[1].kind == ptx::Operand::kList ? std::span(parts[1].items) : parts.last(1);
  const std::size_t layers = form.has_layer() ? 1 : 0;
  if (given.size() < layers + form.coordinates) d.refuse();
  std::vector<Operand> inputs = {d.in(parts[0], kB64)};
  for (std::size_t k = 0; k < layers + form.coordinates; ++k)
    inputs.push_back(d.in(given[k], k < layers ? kS32 : type));
  return inputs;
}

}  // namespace

// No texture has more than one level, so a level of detail or a gradient changes nothing.
void decode_texture(Decoder& d) {
  TextureForm form = take_geometry(d);
  if (d.opcode() == Opcode::kTld4) form.channel = d.need_one_of({"r", "g", "b", "a"});
  const unsigned details = d.take_one_of({"base", "level", "grad"}).value_or(0);
  const bool has_four = d.take("v4");
  const Type result = d.need_type();
  const Type coordinate = d.need_type();
  const std::vector<Operand> results = d.outs(0, result);
  if (!has_four || results.size() != 4 || result.bits != 32 || d.count() != 2 + details ||
      (coordinate != kF32 && (coordinate != kS32 || form.layout >= TextureForm::kCube)) ||
      (d.opcode() == Opcode::kTld4 && form.coordinates != 2))
    d.refuse();
  Instruction& instruction = d.emit(d.opcode(), results, texel_position(d, 1, form, coordinate));
  instruction.type = coordinate;
  instruction.form = form;
  instruction.ordering.is_read_only = true;
}

void decode_surface(Decoder& d) {
  const bool loads = d.opcode() == Opcode::kSuld;
  TextureForm form = take_geometry(d);
  form.edge = static_cast<TextureForm::Edge>(d.need_one_of({"trap", "clamp", "zero"}));
  d.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});
  d.take_one_of({"v2", "v4"});
  const Type type = d.need_type();
  const std::vector<Operand> values = loads ? d.outs(0, type) : d.ins(1, type);
  const std::uint64_t size = values.size() * type.bytes();
  if (size > kLargestAccess || !std::has_single_bit(size) || form.layout >= TextureForm::kCube)
    d.refuse();
  std::vector<Operand> inputs = texel_position(d, loads ? 1 : 0, form, kS32);
  if (!loads) inputs.insert(inputs.end(), values.begin(), values.end());
  Instruction& instruction = d.emit(d.opcode(), loads ? values : std::vector<Operand>{}, inputs);
  instruction.size = size;
  instruction.form = form;
}

}  // namespace warpschool::sim
