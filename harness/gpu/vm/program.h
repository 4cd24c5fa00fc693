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

#include "gpu/ir/instruction.h"
#include "gpu/ptx/syntax.h"
#include "gpu/vm/memory.h"
#include "schema/card.h"
#include "schema/source_kind.h"

namespace warpschool::sim {

struct Module;

// What holds of a kernel together with all that it may call.
struct KernelFacts {
  std::uint64_t static_shared_bytes = 0;
  // The extern __shared__ arrays of a function that it calls, if one has several.
  std::vector<std::string_view> aliased_arrays;
  // For Hopper, where they would lie on a GPU. Descriptors and swizzles depend on that.
  std::map<std::uint32_t, std::uint32_t> shared_offsets;  // by variable number
  // It has a wgmma. Programs shift a shared address into a descriptor as it is, so there it leaves
  // out its variable's number, and is only that offset. Generic addresses keep the number.
  bool has_bare_addresses = false;
  bool has_agents = false;  // or else mbarriers, or the barrier of a cluster
  ArgumentSet written;
  ArgumentSet signalled;            // what those stores of `signals_host` go through
  bool signals_host = false;        // it has a store that the host may be polling for
  bool is_order_sensitive = false;  // it has an atomic, a flag or a printf
  bool meets_in_warps = false;      // by __syncwarp, a shuffle or a vote
  bool orders_finely = false;  // threads of two warps, by other means than a whole block's barrier
  bool reads_read_only = false;
  bool draws_random_numbers = false;
  bool recurses = false;

  [[nodiscard]] std::uint32_t shared_offset(std::uint32_t variable) const {
    const auto found = shared_offsets.find(variable);
    return found == shared_offsets.end() ? 0 : found->second;
  }
};

struct Function {
  const ptx::Function* syntax = nullptr;
  Module* module = nullptr;
  std::uint64_t address = 0;
  std::unique_ptr<Code> code;  // decoded when first needed
  KernelFacts facts;           // found by Program::facts_of, which any launch has called
  bool has_facts = false;
  FunctionResources resources;                      // zeros until Program::ask_for_resources
  std::optional<std::uint64_t> max_dynamic_shared;  // by cudaFuncSetAttribute
  int preferred_carveout = -1;
  bool allows_large_clusters = false;
  Function* optimised = nullptr;  // the same function in the optimised build, if there is one
};

struct Symbol {
  Function* function = nullptr;
  const ptx::Variable* variable = nullptr;
  Module* module = nullptr;
  Allocation* allocation = nullptr;  // made when first needed
  Symbol* original = nullptr;  // for a variable of the optimised build: the one that it stands for
};

struct Module {
  ptx::Module syntax;
  std::unordered_map<std::string_view, Symbol*> symbols;
  std::map<std::uint64_t, SourceKind> source_kinds;
  bool is_optimised_build = false;
  std::optional<std::size_t> fingerprint;  // of its text, worked out when first needed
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
  std::uint64_t alignment = 1;
  const char* declared_at = nullptr;  // in the module's text
  // An address in another block has a number of its own, which stands for these.
  std::uint32_t original = 0;
  std::uint32_t rank = 0;
};

// "scale(float*, int)" for a mangled name, and just "scale".
std::string demangle(std::string_view name);
std::string plain_name(std::string_view name);

class Program {
 public:
  Program(Memory& memory, const Card& card, Platform& platform);

  // Only relocatable modules see one another's symbols.
  Module& load(std::string text, bool relocatable);
  // Loads another build of `original`, which shares its variables and its functions' addresses.
  void load_optimised(std::string text, bool relocatable, const Module& original);
  Symbol* find(const Module& module, std::string_view name);
  Allocation& allocation_of(Symbol& symbol);
  std::uint64_t address_of(Symbol& symbol);
  Function* function_at(std::uint64_t address);
  // While set, an address leads to a function's optimised build.
  void prefer_optimised(bool prefers) { prefers_optimised_ = prefers; }
  const Code& code_of(Function& function);
  // Null while too many functions are being decoded for one another's sake.
  const Code* code_if_small(Function& function);
  const KernelFacts& facts_of(Function& kernel);
  std::uint64_t static_shared_bytes(Function& kernel) {
    return facts_of(kernel).static_shared_bytes;
  }
  // This takes seconds the first time.
  void ask_for_resources();

  // Gives a __device__ variable its first value again.
  void initialise(Symbol& symbol);
  void initialise_all();

  std::uint32_t shared_variable_number(const ptx::Variable& variable);
  std::uint32_t remote_variable_number(std::uint32_t original, std::uint32_t rank);
  [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return shared_; }

  SiteId site_of(const Module& module, const ptx::Location& location);
  [[nodiscard]] const SourceLine& line_at(SiteId site) const { return lines_[site]; }

 private:
  Module& add_module(std::string text, bool relocatable, bool is_optimised_build);
  void define(Module& module, std::string_view name, bool exported, const Symbol& symbol);

  Memory& memory_;
  Platform& platform_;
  std::deque<std::string> texts_;
  std::deque<Module> modules_;
  std::deque<Function> functions_;
  std::deque<Symbol> symbols_;
  std::array<std::unordered_map<std::string_view, Symbol*>, 2> exported_;  // by build
  bool prefers_optimised_ = false;
  unsigned inlining_depth_ = 0;
  std::size_t functions_asked_about_ = 0;
  std::vector<SharedVariable> shared_;
  std::unordered_map<const char*, std::uint32_t> shared_numbers_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> remote_numbers_;
  std::vector<SourceLine> lines_{1};
  std::map<SourceLine, SiteId> sites_;
};

}  // namespace warpschool::sim
