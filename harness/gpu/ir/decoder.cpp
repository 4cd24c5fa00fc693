// The work that all opcodes share: choosing one, and reading modifiers and operands.
#include "gpu/ir/decoder.h"

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>

#include "gpu/ir/decode/decoders.h"
#include "gpu/ir/passes.h"
#include "gpu/ptx/declarations.h"
#include "gpu/ptx/unsupported.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostLocalObjects = 4095;
// As many as the widest wgmma has accumulators.
constexpr std::size_t kMostResults = 128;

struct OpcodeSyntax {
  std::string_view names;  // with spaces between
  void (*decode)(Decoder&);
};

constexpr std::array kOpcodeSyntax = {
#define OPCODE(enumerator, names, flow, traits, decoder) OpcodeSyntax{names, decoder},
#include "gpu/ir/opcodes.def"
#undef OPCODE
};

// Removes the first word from `text`, and returns it.
std::string_view take_word(std::string_view& text, char separator) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// One name of an opcode, without its mnemonic.
struct OpcodeName {
  Opcode opcode;
  std::vector<std::string_view> modifiers;
};
using NamesByMnemonic = std::unordered_map<std::string_view, std::vector<OpcodeName>>;

NamesByMnemonic index_opcode_names() {
  NamesByMnemonic index;
  for (std::size_t row = 0; row < kOpcodes.size(); ++row) {
    for (std::string_view names = kOpcodeSyntax[row].names; !names.empty();) {
      std::string_view rest = take_word(names, ' ');
      OpcodeName& name =
          index[take_word(rest, '.')].emplace_back(OpcodeName{static_cast<Opcode>(row)});
      while (!rest.empty()) name.modifiers.push_back(take_word(rest, '.'));
    }
  }
  return index;
}

// A variable ends where the next whose address is taken begins.
void bound_local_objects(Code& code) {
  for (LocalObject& object : code.local_objects) {
    for (const LocalObject& other : code.local_objects) {
      if (other.start > object.start) object.end = std::min(object.end, other.start);
    }
  }
}

}  // namespace

std::uint64_t constant_bits(const ptx::Operand& literal, Type type) {
  if (literal.kind == ptx::Operand::kName || (type != kF32 && type != kF64)) return literal.value;
  if (literal.kind == (type == kF32 ? ptx::Operand::kFloat32 : ptx::Operand::kFloat64)) {
    return literal.value;
  }
  auto value = static_cast<double>(static_cast<std::int64_t>(literal.value));
  if (literal.kind == ptx::Operand::kFloat64) value = std::bit_cast<double>(literal.value);
  if (literal.kind == ptx::Operand::kFloat32) {
    value = std::bit_cast<float>(static_cast<std::uint32_t>(literal.value));
  }
  return type == kF64 ? std::bit_cast<std::uint64_t>(value)
                      : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

void decode_bare(Decoder& d) { d.emit(d.opcode(), {}, {}); }
void decode_internal(Decoder& d) { d.refuse(); }

Code decode(Linkage& linkage, const ptx::Function& function, bool is_debug) {
  ptx::Body body = ptx::parse_body(function.body);
  body.statements.push_back(
      {.spelling = "ret", .position = static_cast<std::uint32_t>(function.body.size())});
  linkage.instrument(body);
  Code code{function.body};
  code.instructions.reserve(body.statements.size());
  Decoder decoder(linkage, function, body, is_debug, code);
  std::vector<std::uint32_t> first_instruction;
  for (const ptx::Statement& statement : body.statements) {
    first_instruction.push_back(code.instructions.size());
    decoder.decode(statement);
  }
  for (Instruction& instruction : code.instructions) {
    for (std::uint32_t& target : instruction.targets) target = first_instruction[target];
  }
  bound_local_objects(code);
  code.source = code.instructions.front().source;
  code.site = code.instructions.front().site;
  const std::vector<RegisterUse> uses = find_register_uses(code);
  for (const RegisterUse& use : uses) {
    if (use.unset) code.unset_registers.push_back(use.reg);
  }
  fold_copies(code, uses);
  fuse_indexing(code);
  simplify_branches(code);
  mark_flag_tests(code);
  mark_read_results(code);
  trace_arguments(code);
  if (function.is_kernel) hoist_launch_invariants(code, linkage, parameter_layout(function).size);
  assign_priorities(code);
  return code;
}

Decoder::Decoder(Linkage& linkage, const ptx::Function& function, const ptx::Body& body,
                 bool is_debug, Code& code)
    : linkage_(linkage), is_debug_(is_debug), code_(code), names_(linkage, function, body, code) {
  for (const ptx::Variable& variable : body.scopes[0].variables) {
    if (variable.name.starts_with("__local_depot")) depot_ = variable.name;
  }
}

void Decoder::decode(const ptx::Statement& statement) {
  const std::size_t emitted = code_.instructions.size();
  try {
    begin(statement);
    statement.probe ? emit_probe(*statement.probe) : dispatch();
    if (!modifiers_.empty()) refuse();
  } catch (const Unsupported& lack) {
    code_.instructions.resize(emitted);
    emit(Opcode::kUnsupported, {}, {}).form =
        static_cast<UnsupportedIndex>(code_.unsupported.size());
    code_.unsupported.emplace_back(lack.what());
  }
}

void Decoder::begin(const ptx::Statement& statement) {
  statement_ = &statement;
  std::string_view rest = statement.spelling;
  mnemonic_ = take_word(rest, '.');
  modifiers_.clear();
  while (!rest.empty()) modifiers_.push_back(take_word(rest, '.'));
  pattern_ = {.position = statement.position};
  locate(statement);
  if (statement.guard) {
    pattern_.guard = in(*statement.guard, kPred);
    pattern_.guarded = true;
  }
}

// A debug build does not say where it inlined a header's function. The user's line comes just
// before.
void Decoder::locate(const ptx::Statement& statement) {
  for (const ptx::Location& location : statement.passed) {
    if (linkage_.source_kind(location) == SourceKind::kUser)
      last_user_site_ = linkage_.site_of(location);
  }
  pattern_.site = last_user_site_;
  for (const ptx::Location& location : statement.locations) {
    const SourceKind kind = linkage_.source_kind(location);
    pattern_.is_generators |= kind == SourceKind::kSystem && linkage_.is_in_generator(location);
    if (pattern_.source == SourceKind::kSystem) pattern_.source = kind;
    if (kind == SourceKind::kUser) {
      pattern_.site = linkage_.site_of(location);
      return;
    }
  }
}

void Decoder::emit_probe(std::uint32_t number) {
  emit(Opcode::kProbe, {}, count() == 0 ? std::vector<Operand>{} : ins(0, kB64)).offset = number;
}

void Decoder::dispatch() {
  static const NamesByMnemonic index = index_opcode_names();
  const auto names = index.find(mnemonic_);
  if (names == index.end()) refuse();
  const bool has_float = std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    return parse_type(modifier).value_or(kB32).is_float();
  });
  const OpcodeName* longest = nullptr;
  for (const OpcodeName& name : names->second) {
    bool matches = !has_trait(name.opcode, has_float ? kIntegers : kFloats);
    for (const std::string_view modifier : name.modifiers) matches = matches && has(modifier);
    if (matches && (longest == nullptr || name.modifiers.size() > longest->modifiers.size())) {
      longest = &name;
    }
  }
  if (longest == nullptr) refuse();
  for (const std::string_view modifier : longest->modifiers) take(modifier);
  opcode_ = longest->opcode;
  kOpcodeSyntax[static_cast<std::size_t>(opcode_)].decode(*this);
}

void Decoder::refuse() const {
  throw Unsupported("the PTX instruction `" + std::string(statement_->spelling) + "`");
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (auto mine = modifiers_.begin(); mine != modifiers_.end(); ++mine) {
    const auto* found = std::ranges::find(modifiers, *mine);
    if (found == modifiers.end()) continue;
    modifiers_.erase(mine);
    return found - modifiers.begin();
  }
  return std::nullopt;
}

unsigned Decoder::need_one_of(std::initializer_list<std::string_view> modifiers) {
  const std::optional<unsigned> taken = take_one_of(modifiers);
  if (!taken) refuse();
  return *taken;
}

std::string_view Decoder::take_prefixed(std::string_view prefix) {
  std::string_view taken;
  std::erase_if(modifiers_, [&](std::string_view modifier) {
    if (modifier.starts_with(prefix)) taken = modifier;
    return modifier.starts_with(prefix);
  });
  return taken;
}

std::optional<Type> Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = parse_type(modifier)) {
      if (type->bits > 64) refuse();
      take(modifier);
      return type;
    }
  }
  return std::nullopt;
}

Type Decoder::need_type() {
  const std::optional<Type> type = take_type();
  if (!type) refuse();
  return *type;
}

ptx::Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<ptx::Space> space = ptx::parse_space(modifier)) {
      take(modifier);
      return *space;
    }
  }
  return ptx::Space::kGeneric;
}

const ptx::Operand& Decoder::syntax(std::size_t i) const {
  if (i >= count()) refuse();
  return statement_->operands[i];
}

std::span<const ptx::Operand> Decoder::items(std::size_t i) const {
  const ptx::Operand& operand = syntax(i);
  if (operand.kind == ptx::Operand::kList) return operand.items;
  return {&operand, 1};
}

Operand Decoder::in(const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::kList && operand.items.size() == 1) {
    return in(operand.items[0], type);
  }
  if (operand.kind == ptx::Operand::kList || operand.kind == ptx::Operand::kAddress) refuse();
  if (operand.kind != ptx::Operand::kName)
    return names_.constant(constant_bits(operand, type), type);
  const Binding* bound = binding(operand.name);
  if (bound == nullptr) {
    const SpecialRegisterId special = linkage_.special_register(operand.name);
    const Operand value = names_.new_register(type);
    emit(Opcode::kReadSpecial, {value}, {}).form = special;
    return value;
  }
  if (bound->kind == Binding::kAddress) {
    if (bound->space == ptx::Space::kShared) return shared_address(*bound, operand.value, type);
    return names_.constant(bound->address + operand.value, type);
  }
  if (operand.value != 0 || (operand.negated && type != kPred)) refuse();
  if (bound->kind == Binding::kFrame) {
    return local_address(bound->slot.offset, bound->slot.offset + bound->slot.size);
  }
  Operand reg = bound->slot.reg;
  reg.type = type;
  reg.negated = operand.negated;
  return reg;
}

Operand Decoder::out(const ptx::Operand& operand, Type type) {
  if (operand.name == "_") return names_.new_register(type);
  const Operand reg = in(operand, type);
  if (reg.bank != Operand::kRegisters) refuse();
  return reg;
}

std::vector<Operand> Decoder::ins(std::size_t i, Type type) {
  std::vector<Operand> operands;
  for (const ptx::Operand& item : items(i)) operands.push_back(in(item, type));
  if (operands.empty()) refuse();
  return operands;
}

std::vector<Operand> Decoder::outs(std::size_t i, Type type) {
  std::vector<Operand> operands;
  for (const ptx::Operand& item : items(i)) operands.push_back(out(item, type));
  if (operands.empty()) refuse();
  return operands;
}

std::uint32_t Decoder::label(std::size_t i) const {
  return names_.label(statement_->scope, syntax(i).name);
}

std::vector<std::uint32_t> Decoder::branch_table(std::size_t i) const {
  return names_.branch_table(statement_->scope, syntax(i).name);
}

Operand Decoder::address_base(std::size_t i, ptx::Space space) {
  const ptx::Operand& address = syntax(i);
  if (address.kind != ptx::Operand::kAddress) refuse();
  if (address.name.empty()) return names_.constant(0, kB64);
  const Binding* bound = binding(address.name);
  if (bound != nullptr && bound->space == ptx::Space::kShared && space == ptx::Space::kGeneric) {
    return shared_address(*bound, kSharedWindow, kB64);
  }
  return in({.name = address.name}, kB64);
}

Operand Decoder::shared_address(const Binding& variable, std::uint64_t plus, Type type) {
  if (!linkage_.lays_shared_out()) return names_.constant(variable.address + plus, type);
  const Operand address = names_.new_register(type);
  Instruction& instruction = emit(Opcode::kSharedAddress, {address}, {});
  instruction.guarded = false;
  instruction.form = static_cast<SharedVariableId>(variable.address / kSharedSpacing);
  instruction.offset = variable.address + plus;
  return address;
}

Operand Decoder::whole_address(std::size_t i, ptx::Space space) {
  const Operand base = address_base(i, space);
  if (syntax(i).value == 0) return base;
  const Operand sum = names_.new_register(kB64);
  compute(Opcode::kAdd, kB64, sum, {base, names_.constant(syntax(i).value, kB64)});
  return sum;
}

std::optional<Slot> Decoder::frame_variable(std::string_view name) {
  const Binding* bound = binding(name == "%SP" && is_debug_ ? depot_ : name);
  if (bound == nullptr || bound->kind != Binding::kFrame) return std::nullopt;
  return bound->slot;
}

Operand Decoder::local_address(std::uint32_t start, std::uint32_t end) {
  std::vector<LocalObject>& objects = code_.local_objects;
  const auto known = std::ranges::find(objects, start, &LocalObject::start);
  const std::size_t number = known - objects.begin();
  if (number > kMostLocalObjects) throw Unsupported("over 4096 local variables in a function");
  if (known == objects.end()) objects.push_back({start, end});
  const Operand address = names_.new_register(kB64);
  Instruction& instruction = emit(Opcode::kLocalAddress, {address}, {});
  instruction.form = static_cast<LocalObjectIndex>(number);
  instruction.offset = start;
  return address;
}

Instruction& Decoder::emit(Opcode opcode, const std::vector<Operand>& results,
                           const std::vector<Operand>& inputs) {
  const auto is_register = [](const Operand& each) { return each.bank == Operand::kRegisters; };
  if (results.size() > kMostResults || !std::ranges::all_of(results, is_register)) refuse();
  Instruction& instruction = code_.instructions.emplace_back(pattern_);
  instruction.opcode = opcode;
  instruction.results = results.size();
  instruction.operands.reserve(results.size() + inputs.size());
  instruction.operands = results;
  instruction.operands.insert(instruction.operands.end(), inputs.begin(), inputs.end());
  return instruction;
}

Instruction& Decoder::compute(Opcode opcode, Type type, const Operand& result,
                              const std::vector<Operand>& inputs) {
  if (inputs.size() > 4) refuse();
  Instruction& instruction = emit(opcode, {result}, inputs);
  instruction.type = type;
  return instruction;
}

void Decoder::copy(const Operand& to, const Operand& from) {
  compute(Opcode::kMov, to.type, to, {from});
}

Operand Decoder::carry() {
  if (!carry_) carry_ = names_.new_register(kB32);
  return *carry_;
}

}  // namespace warpschool::sim
