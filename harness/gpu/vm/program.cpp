// Linking is lazy: a name is resolved, and a variable placed, when code first refers to it.
#include "gpu/vm/program.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "gpu/ir/decoder.h"
#include "gpu/ptx/unsupported.h"
#include "gpu/vm/instrumentation.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kFunctionSpacing = 16;
constexpr std::size_t kMostSharedVariables = 4000;

// The compiler numbers its own constants, such as `$str$1`, differently in each build.
bool is_same_variable(const ptx::Variable* a, const ptx::Variable* b) {
  const auto value = [](const ptx::Operand& each) { return std::pair(each.name, each.value); };
  return a != nullptr && b != nullptr && a->space == b->space && a->size() == b->size() &&
         std::ranges::equal(a->initialiser, b->initialiser, {}, value, value);
}

// The program, as one function sees it.
class ModuleLinkage : public Linkage {
 public:
  ModuleLinkage(Program& program, const Function& function, Instrumentation* instrumentation)
      : program_(program),
        function_(function),
        module_(*function.module),
        instrumentation_(instrumentation) {}

  void instrument(ptx::Body& body) override {
    if (instrumentation_ != nullptr) instrumentation_->add_probes(function_, body);
  }
  const ptx::Variable* find_shared_variable(std::string_view name) override {
    const Symbol* symbol = program_.find(module_, name);
    const ptx::Variable* variable = symbol == nullptr ? nullptr : symbol->variable;
    return variable != nullptr && variable->space == ptx::Space::kShared ? variable : nullptr;
  }
  Function* find_function(std::string_view name) override {
    const Symbol* symbol = program_.find(module_, name);
    return symbol == nullptr ? nullptr : symbol->function;
  }
  std::optional<std::uint64_t> find_address(std::string_view name) override {
    Symbol* symbol = program_.find(module_, name);
    return symbol == nullptr ? std::nullopt : std::optional(program_.address_of(*symbol));
  }
  std::uint32_t shared_variable_number(const ptx::Variable& variable) override {
    return program_.shared_variable_number(variable);
  }
  const Code* code_if_small(Function& function) override {
    return program_.code_if_small(function);
  }
  bool lays_shared_out() override { return module_.syntax.is_for_hopper; }
  bool is_same_for_launch(SpecialRegisterId id) override { return gives_launch_shape(id); }
  bool is_in_generator(const ptx::Location& location) override {
    const auto file = module_.syntax.files.find(location.file);
    return file != module_.syntax.files.end() && file->second.find("/curand_") != std::string::npos;
  }
  std::uint32_t builtin(std::string_view name) override { return find_builtin(name); }
  SpecialRegisterId special_register(std::string_view name) override {
    return find_special_register(name);
  }
  SourceKind source_kind(const ptx::Location& location) override {
    const auto kind = module_.source_kinds.find(location.file);
    return kind == module_.source_kinds.end() ? SourceKind::kSystem : kind->second;
  }
  SiteId site_of(const ptx::Location& location) override {
    return program_.site_of(module_, location);
  }

 private:
  Program& program_;
  const Function& function_;
  const Module& module_;
  Instrumentation* instrumentation_;
};

}  // namespace

std::string demangle(std::string_view name) {
  std::string text(name);
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : text;
}

std::string plain_name(std::string_view name) {
  std::string outside_brackets;
  int depth = 0;
  for (const char c : demangle(name)) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) outside_brackets += c;
    if (c == '>' || c == ')') --depth;
  }
  return outside_brackets.substr(outside_brackets.find_last_of(": ") + 1);
}

Program::Program(Memory& memory, const Card& card, Platform& platform)
    : memory_(memory), platform_(platform), shared_(kReservedSharedVariable) {
  shared_.push_back({"reserved shared memory", card.shared_reserved_per_block});
}

void Program::define(Module& module, std::string_view name, bool exported, const Symbol& symbol) {
  Symbol* kept = &symbols_.emplace_back(symbol);
  module.symbols[name] =
      exported ? exported_[module.is_optimised_build ? 1 : 0].try_emplace(name, kept).first->second
               : kept;
}

Module& Program::load(std::string text, bool relocatable) {
  return add_module(std::move(text), relocatable, false);
}

void Program::load_optimised(std::string text, bool relocatable, const Module& original) {
  for (const auto& [name, symbol] : add_module(std::move(text), relocatable, true).symbols) {
    const auto twin = original.symbols.find(name);
    if (twin == original.symbols.end()) continue;
    Symbol& first = *twin->second;
    if (symbol->function != nullptr && first.function != nullptr) {
      first.function->optimised = symbol->function;
      symbol->function->address = first.function->address;
    } else if (is_same_variable(symbol->variable, first.variable)) {
      symbol->original = &first;
    }
  }
}

Module& Program::add_module(std::string text, bool relocatable, bool is_optimised_build) {
  Module& module =
      modules_.emplace_back(Module{ptx::parse_module(texts_.emplace_back(std::move(text)))});
  module.is_optimised_build = is_optimised_build;
  for (const auto& [number, path] : module.syntax.files) {
    module.source_kinds[number] = platform_.source_kind(path);
  }
  for (const ptx::Function& syntax : module.syntax.functions) {
    const std::uint64_t address = kFunctionBase + functions_.size() * kFunctionSpacing;
    Function& function = functions_.emplace_back(Function{&syntax, &module, address});
    define(module, syntax.name, relocatable && syntax.is_visible, {&function, nullptr, &module});
  }
  for (const ptx::Variable& variable : module.syntax.variables) {
    if (variable.is_extern && variable.space != ptx::Space::kShared) continue;
    define(module, variable.name, relocatable && variable.is_visible,
           {nullptr, &variable, &module});
  }
  return module;
}

Symbol* Program::find(const Module& module, std::string_view name) {
  if (const auto own = module.symbols.find(name); own != module.symbols.end()) return own->second;
  const auto& exported = exported_[module.is_optimised_build ? 1 : 0];
  const auto other = exported.find(name);
  return other == exported.end() ? nullptr : other->second;
}

Allocation& Program::allocation_of(Symbol& symbol) {
  if (symbol.original != nullptr) return allocation_of(*symbol.original);
  if (symbol.allocation != nullptr) return *symbol.allocation;
  const ptx::Variable& variable = *symbol.variable;
  Allocation::Kind kind = variable.is_managed ? Allocation::kManaged : Allocation::kSymbol;
  if (variable.space == ptx::Space::kConst) kind = Allocation::kConstant;
  symbol.allocation = memory_.allocate(kind, variable.size(), {});
  if (symbol.allocation == nullptr) throw std::bad_alloc();
  symbol.allocation->name = plain_name(variable.name);
  initialise(symbol);
  return *symbol.allocation;
}

void Program::initialise(Symbol& symbol) {
  Allocation& allocation = *symbol.allocation;
  std::memset(allocation.bytes, 0, allocation.size);
  allocation.definedness.reset(allocation.size, true);
  const Type type = symbol.variable->type;
  std::uint8_t* element = allocation.bytes;
  for (const ptx::Operand& operand : symbol.variable->initialiser) {
    std::uint64_t value = constant_bits(operand, type);
    // A virtual table may name a function that only a pure virtual call would reach.
    if (Symbol* target = find(*symbol.module, operand.name)) value += address_of(*target);
    if (operand.byte_mask != 0) value >>= std::countr_zero(operand.byte_mask);
    std::memcpy(element, &value, std::min<std::size_t>(type.bytes(), sizeof value));
    element += type.bytes();
  }
}

void Program::initialise_all() {
  for (Symbol& symbol : symbols_) {
    if (symbol.allocation != nullptr) initialise(symbol);
  }
}

std::uint64_t Program::address_of(Symbol& symbol) {
  return symbol.function != nullptr ? symbol.function->address : allocation_of(symbol).base;
}

Function* Program::function_at(std::uint64_t address) {
  const std::uint64_t index = (address - kFunctionBase) / kFunctionSpacing;
  if (index >= functions_.size() || address % kFunctionSpacing != 0) return nullptr;
  Function& function = functions_[index];
  return prefers_optimised_ && function.optimised != nullptr ? function.optimised : &function;
}

const Code& Program::code_of(Function& function) {
  if (function.code) return *function.code;
  ModuleLinkage linkage(*this, function, platform_.instrumentation());
  Code code = decode(linkage, *function.syntax, function.module->syntax.is_debug);
  bind_semantics(code);
  // One that calls itself has been decoded meanwhile, for inlining.
  if (!function.code) function.code = std::make_unique<Code>(std::move(code));
  return *function.code;
}

const Code* Program::code_if_small(Function& function) {
  constexpr std::size_t kLongestText = 2000;
  constexpr unsigned kDeepestInlining = 3;
  if (function.syntax->is_kernel || function.syntax->body.size() > kLongestText ||
      inlining_depth_ == kDeepestInlining)
    return nullptr;
  ++inlining_depth_;
  const Code* code = nullptr;
  try {
    code = &code_of(function);
  } catch (const Unsupported&) {
    // That is thrown again, for the kernel that calls it.
    code = nullptr;
  }
  --inlining_depth_;
  return code;
}

void Program::ask_for_resources() {
  for (; functions_asked_about_ < functions_.size(); ++functions_asked_about_) {
    Function& function = functions_[functions_asked_about_];
    const Resources& all = platform_.resources();
    const auto found = all.find(std::string(function.syntax->name));
    if (found == all.end()) continue;
    std::optional<std::size_t>& module = function.module->fingerprint;
    if (!module) module = fingerprint_of_ptx(function.module->syntax.text);
    const auto own = all.find(name_in_module(found->first, *module));
    function.resources = (own != all.end() ? own : found)->second;
    // A debug build has the same names, and other lines.
    if (function.resources.module != *module) function.resources.machine_code = {};
  }
}

std::uint32_t Program::shared_variable_number(const ptx::Variable& variable) {
  if (variable.is_extern) return kDynamicSharedVariable;
  // The place of its name in the module's text identifies a declaration.
  const auto [entry, is_new] = shared_numbers_.try_emplace(variable.name.data(), shared_.size());
  if (entry->second > kMostSharedVariables) throw Unsupported("over 4000 __shared__ variables");
  if (is_new)
    shared_.push_back(
        {plain_name(variable.name), variable.size(), variable.alignment, variable.name.data()});
  return entry->second;
}

std::uint32_t Program::remote_variable_number(std::uint32_t original, std::uint32_t rank) {
  const auto [entry, is_new] = remote_numbers_.try_emplace({original, rank}, shared_.size());
  if (entry->second > kMostSharedVariables) throw Unsupported("over 4000 __shared__ variables");
  if (is_new) shared_.push_back({.original = original, .rank = rank});
  return entry->second;
}

SiteId Program::site_of(const Module& module, const ptx::Location& location) {
  const SourceLine line{module.syntax.files.at(location.file), static_cast<int>(location.line),
                        static_cast<int>(location.column)};
  const auto [entry, is_new] = sites_.try_emplace(line, lines_.size());
  if (is_new) lines_.push_back(line);
  return entry->second;
}

}  // namespace warpschool::sim
