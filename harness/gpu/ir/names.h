// The symbol table of one function. It gives a register its rows and a local variable its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpu/ir/instruction.h"
#include "gpu/ir/linkage.h"

namespace warpschool::sim {

struct Binding {
  enum Kind : std::uint8_t {
    kRegister,  // slot.reg
    kFrame,     // slot.offset and slot.size, in local memory
    kAddress,   // a constant: the address of a global, shared or kernel parameter variable
  };

  Kind kind = kRegister;
  Slot slot;
  std::uint64_t address = 0;
  ptx::Space space = ptx::Space::kRegister;
};

class Names {
 public:
  Names(Linkage& linkage, const ptx::Function& function, const ptx::Body& body, Code& code);

  // Null for a name that nothing declares, such as a special register's.
  const Binding* find(std::size_t scope, std::string_view name);
  [[nodiscard]] std::uint32_t label(std::size_t scope, std::string_view name) const;
  [[nodiscard]] std::vector<std::uint32_t> branch_table(std::size_t scope,
                                                        std::string_view name) const;

  Operand new_register(Type type);
  Operand constant(std::uint64_t value, Type type);

 private:
  const ptx::Variable* declaration(std::size_t scope, std::string_view name) const;
  Binding bind(const ptx::Variable& variable);
  Binding bind_shared(const ptx::Variable& variable);
  void bind_parameters(const ptx::Function& syntax);

  Linkage& linkage_;
  const ptx::Body& body_;
  Code& code_;
  std::vector<std::unordered_map<std::string_view, Binding>> bindings_;  // by scope
  std::set<std::string_view> needs_address_;
  std::map<std::pair<std::uint64_t, Operand::Width>, std::uint32_t> constants_;
};

}  // namespace warpschool::sim
