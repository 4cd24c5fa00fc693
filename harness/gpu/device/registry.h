// Which kernel or device variable each of the host program's addresses stands for.
//
// With -rdc=true one module may refer to another that has yet to be loaded. So names are only noted
// when they are bound, and are looked up when the program uses them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/vm/machine.h"

namespace warpschool::sim {

class Registry {
 public:
  explicit Registry(Machine& machine) : machine_(machine) {}

  // Returns the module's number.
  std::uint64_t load(const command::LoadModule& load);
  void bind(const command::BindKernel& kernel);
  void bind(const command::BindVariable& variable);

  // Each is null if the address stands for no such thing.
  Function* kernel_at(Address function);
  Allocation* variable_at(Address variable);
  Symbol* find(std::uint64_t module, const std::string& name);
  // The variable whose stand-in on the host holds `address`.
  const Allocation* variable_shadowed_at(Address address);

 private:
  struct Binding {
    std::uint64_t module = 0;
    std::string name;
    std::uint64_t size = 0;
    Symbol* symbol = nullptr;
  };

  void load_optimised_twin(const Module& module, bool is_relocatable);
  Symbol& symbol_of(Binding& binding);
  Allocation* allocation_of(Binding& binding);

  Machine& machine_;
  std::vector<const Module*> modules_;
  std::map<Address, Binding> kernels_;
  std::map<Address, Binding> variables_;
};

}  // namespace warpschool::sim
