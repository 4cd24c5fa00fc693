// The decoder's own work: modifiers, operands, and finding each statement's function.
#include "gpu/ir/decoder.h"

#include <algorithm>
#include <bit>
#include <string>

#include "gpu/ir/flow.h"
#include "gpu/ptx/declarations.h"
#include "gpu/ptx/unsupported.h"
#include "sim/exec/ops/ops.h"
#include "sim/exec/step.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostLocalObjects = 4095;

const std::unordered_multimap<std::string_view, Opcode>& opcode_table() {
  // Never destroyed: a program's static destructors may still launch kernels.
  static const auto& table = *[] {
    auto* all = new std::unordered_multimap<std::string_view, Opcode>;
    for (const auto family : kOpcodeFamilies) {
      for (const Opcode& opcode : family()) all->emplace(opcode.name, opcode);
    }
    return all;
  }();
  return table;
}

void run_local_address(Step& step, const Instruction& instruction) {
  for (const unsigned lane : each(step.lanes)) {
    const LocalAddress address{step.warp.thread(lane), step.frame.depth, instruction.variant,
                               static_cast<std::int64_t>(instruction.offset)};
    step.frame.set(instruction.operands[0], lane, address.encode());
  }
  step.frame.define(instruction.operands[0], step.lanes);
}

void run_unsupported(Step& step, const Instruction& instruction) {
  throw Unsupported(step.frame.code->unsupported[instruction.variant]);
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

Code decode(Program& program, const Function& function) {
  ptx::Body body = ptx::parse_body(function.syntax->body);
  body.statements.push_back({.spelling = "ret"});
  Code code;
  Decoder decoder(program, function, body, code);
  std::vector<std::uint32_t> first_instruction;
  for (const ptx::Statement& statement : body.statements) {
    first_instruction.push_back(code.instructions.size());
    decoder.decode(statement);
  }
  for (Instruction& instruction : code.instructions) {
    for (std::uint32_t& target : instruction.targets) target = first_instruction[target];
  }
  bound_local_objects(code);
  analyse_flow(code);
  for (Instruction& instruction : code.instructions) choose_fast_handler(instruction);
  return code;
}

Decoder::Decoder(Program& program, const Function& function, const ptx::Body& body, Code& code)
    : program_(program),
      module_(*function.module),
      code_(code),
      names_(program, function, body, code) {
  for (const ptx::Variable& variable : body.scopes[0].variables) {
    if (variable.name.starts_with("__local_depot")) depot_ = variable.name;
  }
}

void Decoder::decode(const ptx::Statement& statement) {
  const std::size_t emitted = code_.instructions.size();
  try {
    begin(statement);
    dispatch();
    if (!modifiers_.empty()) refuse();
  } catch (const Unsupported& lack) {
    code_.instructions.resize(emitted);
    emit(run_unsupported, {}, {}).variant = code_.unsupported.size();
    code_.unsupported.emplace_back(lack.what());
  }
}

void Decoder::begin(const ptx::Statement& statement) {
  statement_ = &statement;
  std::string_view rest = statement.spelling;
  opcode_ = rest.substr(0, rest.find('.'));
  rest.remove_prefix(opcode_.size());
  modifiers_.clear();
  while (!rest.empty()) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
  pattern_ = {.spelling = statement.spelling};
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
    const auto kind = module_.source_kinds.find(location.file);
    if (kind != module_.source_kinds.end() && kind->second == SourceKind::kUser)
      last_user_site_ = program_.site_of(module_, location);
  }
  pattern_.site = last_user_site_;
  for (const ptx::Location& location : statement.locations) {
    const auto kind = module_.source_kinds.find(location.file);
    if (kind == module_.source_kinds.end()) continue;
    if (pattern_.source == SourceKind::kSystem) pattern_.source = kind->second;
    if (kind->second == SourceKind::kUser) {
      pattern_.site = program_.site_of(module_, location);
      return;
    }
  }
}

void Decoder::dispatch() {
  const bool has_float = std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    return parse_type(modifier).value_or(kB32).is_float();
  });
  const auto [first, last] = opcode_table().equal_range(opcode_);
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second.accepts != (has_float ? Opcode::kIntegers : Opcode::kFloats)) {
      entry->second.decode(*this);
      return;
    }
  }
  refuse();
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
      take(modifier);
      return type;
    }
  }
  return std::nullopt;
}

Type Decoder::need_type() {
  const std::optional<Type> type = take_type();
  if (!type || type->bits > 64) refuse();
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

std::vector<ptx::Operand> Decoder::items(std::size_t i) const {
  return syntax(i).kind == ptx::Operand::kList ? syntax(i).items : std::vector{syntax(i)};
}

Operand Decoder::in(const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::kList && operand.items.size() == 1) {
    return in(operand.items[0], type);
  }
  if (operand.kind == ptx::Operand::kList || operand.kind == ptx::Operand::kAddress) refuse();
  if (operand.kind != ptx::Operand::kName)
    return names_.constant(constant_bits(operand, type), type);
  const Binding* bound = binding(operand.name);
  if (bound == nullptr) return read_special_register(*this, operand.name, type);
  if (bound->kind == Binding::kAddress) {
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
  return operands;
}

std::vector<Operand> Decoder::outs(std::size_t i, Type type) {
  std::vector<Operand> operands;
  for (const ptx::Operand& item : items(i)) operands.push_back(out(item, type));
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
    return names_.constant(kSharedWindow + bound->address, kB64);
  }
  return in({.name = address.name}, kB64);
}

std::optional<Slot> Decoder::frame_variable(std::string_view name) {
  const Binding* bound = binding(name == "%SP" && is_debug() ? depot_ : name);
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
  Instruction& instruction = emit(run_local_address, {address}, {});
  instruction.variant = number;
  instruction.offset = start;
  return address;
}

Instruction& Decoder::emit(Handler handler, const std::vector<Operand>& results,
                           const std::vector<Operand>& inputs) {
  Instruction& instruction = code_.instructions.emplace_back(pattern_);
  instruction.run = handler;
  instruction.results = results.size();
  instruction.operands = results;
  instruction.operands.insert(instruction.operands.end(), inputs.begin(), inputs.end());
  return instruction;
}

Instruction& Decoder::emit_control(Handler handler, const std::vector<Operand>& results,
                                   const std::vector<Operand>& inputs) {
  Instruction& instruction = emit(handler, results, inputs);
  instruction.flow = Instruction::kControl;
  return instruction;
}

Instruction& Decoder::compute(Scalar scalar, Type type, const Operand& result,
                              const std::vector<Operand>& inputs) {
  if (inputs.size() > 4) refuse();
  Instruction& instruction = emit(run_scalar, {result}, inputs);
  instruction.flow = Instruction::kCompute;
  instruction.scalar = scalar;
  instruction.type = type;
  return instruction;
}

Instruction& Decoder::compute_alike(Scalar scalar, Type type, std::size_t inputs) {
  if (count() != inputs + 1) refuse();
  std::vector<Operand> operands;
  for (std::size_t i = 1; i <= inputs; ++i) operands.push_back(in(i, type));
  return compute(scalar, type, out(0, type), operands);
}

void Decoder::copy(const Operand& to, const Operand& from) {
  Instruction& instruction = compute(
      [](const Instruction&, const std::uint64_t* in) { return in[0]; }, to.type, to, {from});
  instruction.moves_bits = true;
  instruction.is_copy = true;
}

Operand Decoder::carry() {
  if (!carry_) carry_ = names_.new_register(kB32);
  return *carry_;
}

Function* Decoder::find_function(std::string_view name) {
  const Symbol* symbol = program_.find(module_, name);
  return symbol == nullptr ? nullptr : symbol->function;
}

}  // namespace warpschool::sim
