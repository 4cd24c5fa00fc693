// A name is placed when first used, so registers that are only declared cost nothing.
#include "gpu/ir/names.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "gpu/ptx/unsupported.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kLargestFrame = 512 << 10;  // a GPU's limit on a thread's local memory

Operand::Width width_of(Type type) {
  if (type.bits > 64) throw Unsupported("128-bit registers");
  if (type == kPred) return Operand::kMask;
  return type.bits == 64 ? Operand::kWide : Operand::kNarrow;
}

bool declares(const ptx::Variable& variable, std::string_view name) {
  if (!variable.is_range) return variable.name == name;
  return name.starts_with(variable.name) && name.size() > variable.name.size() &&
         name.find_first_not_of("0123456789", variable.name.size()) == std::string_view::npos;
}

// A parameter can live in a register unless its address is taken or only a part of it is used.
std::set<std::string_view> names_needing_addresses(const ptx::Body& body) {
  std::set<std::string_view> names;
  for (const ptx::Statement& statement : body.statements) {
    const bool is_vector = statement.spelling.find(".v") != std::string_view::npos;
    for (const ptx::Operand& operand : statement.operands) {
      if (operand.name.starts_with('%')) continue;
      if (operand.kind == ptx::Operand::kName || operand.value != 0 || is_vector) {
        names.insert(operand.name);
      }
    }
  }
  return names;
}

}  // namespace

ParameterLayout parameter_layout(const ptx::Function& kernel) {
  ParameterLayout layout;
  for (const ptx::Variable& parameter : kernel.parameters) {
    const std::uint64_t alignment = parameter.alignment;
    layout.offsets.push_back((layout.size + alignment - 1) / alignment * alignment);
    layout.size = layout.offsets.back() + parameter.size();
  }
  return layout;
}

Names::Names(Linkage& linkage, const ptx::Function& function, const ptx::Body& body, Code& code)
    : linkage_(linkage),
      body_(body),
      code_(code),
      bindings_(body.scopes.size()),
      needs_address_(names_needing_addresses(body)) {
  bind_parameters(function);
}

void Names::bind_parameters(const ptx::Function& syntax) {
  if (syntax.is_kernel) {
    const ParameterLayout layout = parameter_layout(syntax);
    for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
      bindings_[0][syntax.parameters[i].name] = {
          Binding::kAddress, {}, kParameterBase + layout.offsets[i], ptx::Space::kParam};
    }
    return;
  }
  for (const ptx::Variable& result : syntax.results) {
    code_.results.push_back((bindings_[0][result.name] = bind(result)).slot);
  }
  for (const ptx::Variable& parameter : syntax.parameters) {
    code_.parameters.push_back((bindings_[0][parameter.name] = bind(parameter)).slot);
  }
}

const ptx::Variable* Names::declaration(std::size_t scope, std::string_view name) const {
  for (const ptx::Variable& variable : body_.scopes[scope].variables) {
    if (declares(variable, name)) return &variable;
  }
  return nullptr;
}

const Binding* Names::find(std::size_t scope, std::string_view name) {
  for (;; scope = body_.scopes[scope].parent) {
    auto& bindings = bindings_[scope];
    if (const auto bound = bindings.find(name); bound != bindings.end()) return &bound->second;
    if (const ptx::Variable* variable = declaration(scope, name)) {
      return &bindings.emplace(name, bind(*variable)).first->second;
    }
    if (scope == 0) break;
  }
  if (const ptx::Variable* shared = linkage_.find_shared_variable(name)) {
    return &(bindings_[0][name] = bind_shared(*shared));
  }
  const std::optional<std::uint64_t> address = linkage_.find_address(name);
  if (!address) return nullptr;
  return &(bindings_[0][name] = {Binding::kAddress, {}, *address, ptx::Space::kGlobal});
}

Binding Names::bind_shared(const ptx::Variable& variable) {
  const std::uint32_t number = linkage_.shared_variable_number(variable);
  code_.shared_variables.push_back(number);
  if (variable.is_extern) {
    code_.dynamic_shared_names.push_back(variable.name);
    code_.dynamic_shared_alignment = std::max(code_.dynamic_shared_alignment, variable.alignment);
  }
  return {Binding::kAddress, {}, number * kSharedSpacing, ptx::Space::kShared};
}

Binding Names::bind(const ptx::Variable& variable) {
  if (variable.space == ptx::Space::kShared) return bind_shared(variable);
  const bool is_scalar = variable.is_range || (!variable.is_array && variable.count == 1);
  const bool is_register = variable.space == ptx::Space::kRegister;
  if (is_register && !is_scalar) throw Unsupported("vector registers");
  if (is_register || (variable.space == ptx::Space::kParam && is_scalar &&
                      !needs_address_.contains(variable.name))) {
    const Slot slot{true, new_register(variable.type), 0, variable.type.bytes()};
    return {Binding::kRegister, slot, 0, variable.space};
  }
  if (variable.space != ptx::Space::kParam && variable.space != ptx::Space::kLocal) {
    throw Unsupported("a global variable declared inside a function");
  }
  const std::uint64_t alignment = std::max<std::uint64_t>(variable.alignment, 16);
  const std::uint64_t offset = (code_.local_size + alignment - 1) / alignment * alignment;
  if (offset + variable.size() > kLargestFrame) throw Unsupported("over 512 KiB of local memory");
  code_.local_size = (offset + variable.size() + 15) / 16 * 16;
  const Slot slot{
      false, {}, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.size())};
  return {Binding::kFrame, slot, 0, variable.space};
}

std::uint32_t Names::label(std::size_t scope, std::string_view name) const {
  for (;; scope = body_.scopes[scope].parent) {
    const auto& labels = body_.scopes[scope].labels;
    if (const auto found = labels.find(name); found != labels.end()) return found->second;
    if (scope == 0) throw Unsupported("a branch to the unknown label " + std::string(name));
  }
}

std::vector<std::uint32_t> Names::branch_table(std::size_t scope, std::string_view name) const {
  for (;; scope = body_.scopes[scope].parent) {
    const auto& tables = body_.scopes[scope].branch_tables;
    if (const auto found = tables.find(name); found != tables.end()) {
      std::vector<std::uint32_t> targets;
      for (const std::string_view target : found->second) targets.push_back(label(scope, target));
      return targets;
    }
    if (scope == 0) throw Unsupported("the unknown branch table " + std::string(name));
  }
}

Operand Names::new_register(Type type) {
  const Operand reg{code_.register_rows, Operand::kRegisters, width_of(type), false, type};
  code_.register_rows += reg.width == Operand::kWide ? 2 : 1;
  return reg;
}

Operand Names::constant(std::uint64_t value, Type type) {
  const Operand::Width width = width_of(type);
  if (width == Operand::kMask) value = value != 0 ? kAllLanes : 0;
  const auto [entry, is_new] = constants_.try_emplace({value, width}, code_.constants.size());
  if (is_new) {
    const std::size_t size = width == Operand::kWide ? 8 : 4;
    code_.constants.resize(code_.constants.size() + size / 4);
    auto* bytes = reinterpret_cast<std::uint8_t*>(&code_.constants[entry->second]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(bytes + lane * size, &value, size);
  }
  return {entry->second, Operand::kConstants, width, false, type};
}

}  // namespace warpschool::sim
