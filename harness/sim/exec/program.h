// All the device code of a process: its modules linked together, with their variables in memory.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpu/device/card.h"
#include "gpu/ir/instruction.h"
#include "gpu/ptx/syntax.h"
#include "protocol/source_kind.h"
#include "sim/exec/memory.h"

namespace warpschool::sim {

struct Module;

struct Function {
  const ptx::Function* syntax = nullptr;
  Module* module = nullptr;
  std::uint64_t address = 0;
  std::unique_ptr<Code> code;  // decoded when first needed
  std::optional<std::uint64_t> static_shared_bytes;
  // The extern __shared__ arrays of a function that it calls, if one has several.
  std::vector<std::string_view> aliased_arrays;
  std::optional<std::uint64_t> max_dynamic_shared;  // by cudaFuncSetAttribute
  int preferred_carveout = -1;
};

struct Symbol {
  Function* function = nullptr;
  const ptx::Variable* variable = nullptr;
  Module* module = nullptr;
  Allocation* allocation = nullptr;  // made when first needed
};

struct Module {
  ptx::Module syntax;
  std::unordered_map<std::string_view, Symbol*> symbols;
  std::map<std::uint64_t, SourceKind> source_kinds;
};

struct SourceLine {
  std::string_view file;
  int line = 0;
  int column = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct SharedVariable {
  std::string name;
  std::uint64_t size = 0;
};

// "scale(float*, int)" for a mangled name, and just "scale".
std::string demangle(std::string_view name);
std::string plain_name(std::string_view name);

class Program {
 public:
  Program(Memory& memory, const Card& card, std::string toolkit_include);

  // `text` must outlive the program. Only relocatable modules see one another's symbols.
  Module& load(std::string_view text, bool relocatable);
  Symbol* find(const Module& module, std::string_view name);
  Allocation& allocation_of(Symbol& symbol);
  std::uint64_t address_of(Symbol& symbol);
  Function* function_at(std::uint64_t address);
  const Code& code_of(Function& function);
  std::uint64_t static_shared_bytes(Function& kernel);

  // Gives a __device__ variable its first value again.
  void initialise(Symbol& symbol);
  void initialise_all();

  std::uint32_t shared_variable_number(const ptx::Variable& variable);
  [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return shared_; }

  SiteId site_of(const Module& module, const ptx::Location& location);
  [[nodiscard]] const SourceLine& line_at(SiteId site) const { return lines_[site]; }

 private:
  void define(Module& module, std::string_view name, bool exported, const Symbol& symbol);

  Memory& memory_;
  std::string toolkit_include_;
  std::deque<Module> modules_;
  std::deque<Function> functions_;
  std::deque<Symbol> symbols_;
  std::unordered_map<std::string_view, Symbol*> exported_;
  std::vector<SharedVariable> shared_;
  std::unordered_map<const char*, std::uint32_t> shared_numbers_;
  std::vector<SourceLine> lines_{1};
  std::map<SourceLine, SiteId> sites_;
};

}  // namespace warpschool::sim
