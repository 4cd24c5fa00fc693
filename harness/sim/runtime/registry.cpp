// The calls with which nvcc's generated code announces its modules, kernels and variables.
//
// They come before main, and with -rdc=true one module may refer to another that has yet to
// announce itself. So names are only noted here, and looked up when the program uses them.
#include "sim/runtime/registry.h"

#include <list>
#include <utility>

#include "gpu/ptx/fatbin.h"
#include "gpu/ptx/unsupported.h"
#include "sim/hooks/hooks.h"

namespace warpschool::sim {
namespace {

struct FatbinWrapper {
  int magic;
  int version;
  const char* data;
};

struct Entity {
  Module* module = nullptr;
  std::string_view name;
  std::uint64_t size = 0;
};

struct Registry {
  std::list<void*> handles;  // each points at a Module
  std::map<std::uint64_t, Entity> kernels;
  std::map<std::uint64_t, Entity> variables;
  std::vector<std::pair<void**, Entity>> unplaced_managed;
};

Module* module_of(void** handle) { return static_cast<Module*>(*handle); }

void** register_module(void* wrapper, bool relocatable) {
  void** handle = nullptr;
  api("loading the device code", [&](Runtime& rt) {
    const char* data = static_cast<const FatbinWrapper*>(wrapper)->data;
    Module& module =
        rt.machine.program.load(ptx::find_ptx({data, ptx::fatbin_size(data)}), relocatable);
    handle = &rt.state<Registry>().handles.emplace_back(&module);
  });
  return handle;
}

Symbol& symbol_of(Runtime& rt, const Entity& entity) {
  Symbol* symbol = rt.machine.program.find(*entity.module, entity.name);
  if (symbol == nullptr)
    throw Unsupported("`" + plain_name(entity.name) +
                      "`, which no source file defines for the device");
  return *symbol;
}

}  // namespace

Function& kernel_for(Runtime& rt, const void* host_function) {
  const auto& kernels = rt.state<Registry>().kernels;
  const auto found = kernels.find(address_of(host_function));
  if (found == kernels.end()) {
    rt.refuse(
        host_function == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle,
        {CallFault::kNotAKernel});
  }
  return *symbol_of(rt, found->second).function;
}

const void* host_function_of(Runtime& rt, const Function& kernel) {
  for (const auto& [address, entity] : rt.state<Registry>().kernels) {
    if (entity.name == kernel.syntax->name && symbol_of(rt, entity).function == &kernel)
      return reinterpret_cast<const void*>(address);
  }
  return nullptr;
}

Allocation& variable_for(Runtime& rt, const void* host_variable) {
  const auto& variables = rt.state<Registry>().variables;
  const auto found = variables.find(address_of(host_variable));
  if (found != variables.end())
    return rt.machine.program.allocation_of(symbol_of(rt, found->second));
  // A __managed__ variable's name stands for the variable itself.
  Allocation* managed = rt.machine.memory.find(address_of(host_variable));
  if (managed == nullptr || managed->kind != Allocation::kManaged || managed->name.empty()) {
    rt.refuse(cudaErrorInvalidSymbol, {CallFault::kNotASymbol});
  }
  return *managed;
}

const Allocation* variable_shadowed_at(Runtime& rt, std::uint64_t address) {
  const auto& variables = rt.state<Registry>().variables;
  const auto after = variables.upper_bound(address);
  if (after == variables.begin()) return nullptr;
  const auto& [start, entity] = *std::prev(after);
  return address - start < entity.size ? &rt.machine.program.allocation_of(symbol_of(rt, entity))
                                       : nullptr;
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) { return register_module(wrapper, false); }
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}

void warpschoolRegisterRelocatable(void (*register_entities)(void**), void* wrapper) {
  register_entities(register_module(wrapper, true));
}

void __cudaRegisterFunction(void** handle, const char* host_function, char* /*name_again*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*threads*/, dim3* /*blocks*/,
                            int* /*warp_size*/) {
  runtime().state<Registry>().kernels[address_of(host_function)] = {module_of(handle), name};
}

void __cudaRegisterVar(void** handle, char* host_variable, char* /*name_again*/, const char* name,
                       int /*is_extern*/, size_t size, int /*is_constant*/, int /*is_global*/) {
  runtime().state<Registry>().variables[address_of(host_variable)] = {module_of(handle), name,
                                                                      size};
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*name_again*/,
                              const char* name, int /*is_extern*/, size_t size, int /*is_constant*/,
                              int /*is_global*/) {
  runtime().state<Registry>().unplaced_managed.push_back(
      {host_pointer, {module_of(handle), name, size}});
}

// Generated code calls this before the host first uses a __managed__ variable.
char __cudaInitModule(void** /*handle*/) {
  const auto place = [](Runtime& rt) {
    for (const auto& [pointer, entity] : std::exchange(rt.state<Registry>().unplaced_managed, {})) {
      *pointer = rt.machine.program.allocation_of(symbol_of(rt, entity)).bytes;
    }
  };
  return static_cast<char>(api("loading the device code", place, AfterFault::kWorks) ==
                           cudaSuccess);
}

}  // extern "C"
