// Decodes wmma, mma, wgmma, and the instructions that move their fragments. Each needs the whole
// warp, so a __syncwarp goes first.
#include <algorithm>
#include <cstring>
#include <string>

#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

void emit_warp_sync(Decoder& d) {
  d.emit(Opcode::kBarWarpSync, {}, {d.names().constant(kAllLanes, kB32)});
}

MatrixShape take_shape(Decoder& d) {
  d.take("sync");
  d.take("aligned");
  for (const char* name :
       {"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4", "m8n8k16", "m8n8k32", "m8n8k128",
        "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32", "m16n8k64", "m16n8k128", "m16n8k256"}) {
    if (!d.take(name)) continue;
    const auto after = [&](char letter) -> std::uint16_t {
      return std::stoi(std::strchr(name, letter) + 1);
    };
    return {after('m'), after('n'), after('k')};
  }
  d.refuse();
}

// Registers keep their own width, and carry the element's type.
std::vector<Operand> fragment_operands(Decoder& d, std::size_t i, Type element) {
  std::vector<Operand> registers = d.ins(i, element == kF32 || element == kF64 ? element : kB32);
  for (Operand& reg : registers) reg.type = element;
  return registers;
}

// How many registers the fragment needs. Refuses a type that no such matrix has.
std::size_t registers_needed(const Decoder& d, const MatrixShape& shape, Fragment::Role role,
                             Type type) {
  const bool is_element =
      role == Fragment::kAccumulator
          ? type == kF16 || type == kF32 || type == kF64 || type == kS32
          : (type.is_float() && !type.pair) || (type.is_integer() && type.bits <= 8);
  const Fragment fragment(shape, role, type);
  if (!is_element || !fragment.is_whole_tiles()) d.refuse();
  return fragment.slots() / Fragment::per_register(type);
}

Type take_small_matrix(Decoder& d) {
  for (const std::string_view modifier : {"sync", "aligned", "m8n8"}) d.need_one_of({modifier});
  const Type type = d.need_type();
  if (type != Type{Type::kBits, 16}) d.refuse();
  emit_warp_sync(d);
  return type;
}

}  // namespace

void decode_fragment_access(Decoder& d) {
  const bool loads = d.opcode() == Opcode::kWmmaLoad;
  const unsigned matrix = d.need_one_of({"a", "b", "c", "d"});
  const MatrixForm form{take_shape(d), static_cast<Fragment::Role>(std::min(matrix, 2U)),
                        d.need_one_of({"row", "col"}) == 1};
  const ptx::Space space = d.take_space();
  const Type type = d.need_type();
  const Fragment fragment(form.shape, form.role, type);
  const std::size_t address_at = loads ? 1 : 0;
  const std::vector<Operand> registers =
      fragment_operands(d, 1 - address_at, type.bits < 8 ? kB32 : type);
  if (registers.size() < registers_needed(d, form.shape, form.role, type)) d.refuse();
  const Operand packed =
      d.names().constant(form.by_columns ? fragment.rows() : fragment.columns(), kB32);
  std::vector<Operand> inputs = loads ? std::vector<Operand>{} : registers;
  inputs.insert(inputs.end(), {d.address_base(address_at, space),
                               d.names().constant(d.syntax(address_at).value, kB64),
                               d.count() > 2 ? d.in(2, kB32) : packed});
  emit_warp_sync(d);
  Instruction& instruction = d.emit(d.opcode(), loads ? registers : std::vector<Operand>{}, inputs);
  instruction.type = type;
  instruction.space = space;
  instruction.form = form;
  emit_warp_sync(d);
}

void decode_mma(Decoder& d) {
  const MatrixShape shape = take_shape(d);
  d.need_one_of({"row", "col"});
  d.need_one_of({"row", "col"});
  std::vector<Type> types;
  while (const std::optional<Type> type = d.take_type()) types.push_back(*type);
  // wmma names only D and C when A and B are halves.
  if (types.size() == 2) types = {types[0], kF16, kF16, types[1]};
  // Volta's shape for halves is four products at once, in a layout of its own.
  if (types.size() != 4 || (shape.k == 4 && types[1] == kF16)) d.refuse();
  std::vector<Operand> inputs;
  for (const auto role : {Fragment::kA, Fragment::kB, Fragment::kAccumulator}) {
    const Type type = types[role + 1];
    const std::vector<Operand> registers = fragment_operands(d, role + 1, type);
    const std::size_t needed = registers_needed(d, shape, role, type);
    if (registers.size() < needed || type.is_float() != types[0].is_float()) d.refuse();
    inputs.insert(inputs.end(), registers.begin(),
                  registers.begin() + static_cast<std::ptrdiff_t>(needed));
  }
  const std::vector<Operand> results = fragment_operands(d, 0, types[0]);
  if (results.size() != registers_needed(d, shape, Fragment::kAccumulator, types[0])) d.refuse();
  emit_warp_sync(d);
  Instruction& instruction = d.emit(d.opcode(), results, inputs);
  instruction.type = types[0];
  instruction.form = MatrixForm{shape};
  instruction.saturate = d.take("satfinite");
  d.take("rn");
}

void decode_ldmatrix(Decoder& d) {
  const Type type = take_small_matrix(d);
  if (d.items(0).size() != 1U << d.need_one_of({"x1", "x2", "x4"})) d.refuse();
  const ptx::Space space = d.take_space();
  Instruction& instruction =
      d.emit(d.opcode(), fragment_operands(d, 0, type), {d.address_base(1, space)});
  instruction.space = space;
  instruction.offset = d.syntax(1).value;
  instruction.form = MatrixForm{.by_columns = d.take("trans")};
  emit_warp_sync(d);
}

// Inputs: the fragments, and then the address.
void decode_stmatrix(Decoder& d) {
  const Type type = take_small_matrix(d);
  if (d.items(1).size() != 1U << d.need_one_of({"x1", "x2", "x4"})) d.refuse();
  const ptx::Space space = d.take_space();
  std::vector<Operand> inputs = fragment_operands(d, 1, type);
  inputs.push_back(d.address_base(0, space));
  Instruction& instruction = d.emit(d.opcode(), {}, inputs);
  instruction.space = space;
  instruction.offset = d.syntax(0).value;
  instruction.form = MatrixForm{.by_columns = d.take("trans")};
  emit_warp_sync(d);
}

// Inputs: B's descriptor, whether to add to D, A's descriptor or its four registers, and D.
void decode_wgmma(Decoder& d) {
  for (const std::string_view modifier : {"sync", "aligned"}) d.need_one_of({modifier});
  const std::string shape(d.take_prefixed("m64n"));
  const Type result = d.need_type();
  WarpgroupForm form{
      .a = d.need_type(), .b = d.need_type(), .has_a_in_registers = d.items(1).size() == 4};
  const bool is_of_halves = form.a.is_float() && form.a.bits == 16 && form.a == form.b &&
                            (result == kF32 || (result == kF16 && form.a == kF16));
  const bool is_of_tf32 = form.a.kind == Type::kTensorFloat && form.a == form.b && result == kF32;
  const bool is_of_bytes = form.a.is_integer() && form.b.is_integer() && form.a.bits == 8 &&
                           form.b.bits == 8 && result == kS32;
  if (!is_of_halves && !is_of_tf32 && !is_of_bytes) d.refuse();
  const std::vector<Operand> sums = fragment_operands(d, 0, result);
  form.n = 2 * sums.size() * Fragment::per_register(result);
  if (form.n % 8 != 0 || form.n > 256 ||
      shape != "m64n" + std::to_string(form.n) + "k" + std::to_string(form.k()))
    d.refuse();

  std::size_t next = 4;
  const auto take_is = [&](std::int64_t value) {
    return static_cast<std::int64_t>(d.syntax(next++).value) == value;
  };
  if (!is_of_bytes) {
    const bool negates_a = take_is(-1);
    form.negates = take_is(-1) != negates_a;
  }
  form.transposes_a = is_of_halves && !form.has_a_in_registers && take_is(1);
  form.transposes_b = is_of_halves && take_is(1);

  std::vector<Operand> inputs = {d.in(2, kB64), d.in(3, kPred)};
  for (const Operand& a :
       form.has_a_in_registers ? fragment_operands(d, 1, form.a) : std::vector{d.in(1, kB64)})
    inputs.push_back(a);
  inputs.insert(inputs.end(), sums.begin(), sums.end());
  emit_warp_sync(d);
  Instruction& instruction = d.emit(d.opcode(), sums, inputs);
  instruction.type = result;
  instruction.form = form;
  instruction.saturate = d.take("satfinite");
}

// Any operand is a count: of the groups that may stay in flight, or of registers.
void decode_for_warpgroup(Decoder& d) {
  for (const std::string_view modifier : {"sync", "aligned"}) d.need_one_of({modifier});
  if (d.opcode() == Opcode::kSetmaxnreg) {
    d.need_one_of({"inc", "dec"});
    d.need_type();
  }
  const bool has_count = d.opcode() == Opcode::kWgmmaWait || d.opcode() == Opcode::kSetmaxnreg;
  emit_warp_sync(d);
  d.emit(d.opcode(), {}, has_count ? std::vector{d.in(0, kB32)} : std::vector<Operand>{});
  if (d.opcode() == Opcode::kWgmmaWait) emit_warp_sync(d);
}

void decode_movmatrix(Decoder& d) {
  const Type type = take_small_matrix(d);
  if (d.items(0).size() != 1 || d.items(1).size() != 1) d.refuse();
  d.emit(d.opcode(), fragment_operands(d, 0, type), fragment_operands(d, 1, type));
}

}  // namespace warpschool::sim
