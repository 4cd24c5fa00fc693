// The calls with which nvcc's generated code announces its modules, kernels and variables, before
// `main`. They are declared in the toolkit's crt/host_runtime.h.
#include <utility>

#include "gpu/ptx/fatbin.h"
#include "gpu/ptx/unsupported.h"
#include "guest/api/work.h"
#include "guest/hooks/hooks.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

struct FatbinWrapper {
  int magic;
  int version;
  const char* data;
};

std::uint64_t modules_registered = 0;

// The host's pointers to __managed__ variables that have no place yet.
std::vector<void**>& unplaced_variables() {
  static auto& pointers = *new std::vector<void**>;
  return pointers;
}

// A module's handle points at its number.
std::uint64_t number_of(void** handle) { return address_of(*handle); }

void announce(command::Any body) {
  const std::scoped_lock lock(client().mutex);
  client().defer(std::move(body));
}

void** register_module(void* wrapper, bool is_relocatable) {
  const char* data = static_cast<const FatbinWrapper*>(wrapper)->data;
  try {
    const std::string_view ptx = sim::ptx::find_ptx({data, sim::ptx::fatbin_size(data)});
    announce(command::LoadModule{std::string(ptx), is_relocatable});
  } catch (const sim::Unsupported& lack) {
    announce(command::ReportUnsupported{lack.what()});
  }
  return new void*(reinterpret_cast<void*>(modules_registered++));
}

}  // namespace

std::uint64_t warpschool::guest::load_module(Caller& caller, std::string ptx) {
  caller.send(command::LoadModule{std::move(ptx)});
  return modules_registered++;
}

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
  announce(command::BindKernel{number_of(handle), name, address_of(host_function)});
}

void __cudaRegisterVar(void** handle, char* host_variable, char* /*name_again*/, const char* name,
                       int /*is_extern*/, size_t size, int /*is_constant*/, int /*is_global*/) {
  announce(command::BindVariable{number_of(handle), name, address_of(host_variable), size});
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*name_again*/,
                              const char* name, int /*is_extern*/, size_t /*size*/,
                              int /*is_constant*/, int /*is_global*/) {
  announce(command::BindVariable{number_of(handle), name, address_of(host_pointer)});
  unplaced_variables().push_back(host_pointer);
}

// Generated code calls this before the host first uses a __managed__ variable.
char __cudaInitModule(void** /*handle*/) {
  const auto place = [](Caller& caller) {
    for (void** pointer : std::exchange(unplaced_variables(), {})) {
      const auto variable = caller.ask<answer::Memory>(command::FindVariable{address_of(pointer)});
      *pointer = reinterpret_cast<void*>(variable.base);
    }
  };
  return static_cast<char>(api("", place, AfterFault::kWorks) == cudaSuccess);
}

}  // extern "C"
