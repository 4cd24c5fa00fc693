// Loading modules, and finding what their names stand for.
#include "gpu/device/registry.h"

#include <algorithm>

#include "gpu/device/allocation.h"
#include "gpu/device/handlers.h"
#include "gpu/ptx/unsupported.h"

namespace warpschool::sim {
namespace {

std::string text_to_load(const std::string& sent, const DeviceConfig& config) {
  for (const SuppliedModule& supplied : config.supplied_modules) {
    if (sent.ends_with(supplied.placeholder)) return supplied.ptx;
  }
  return sent;
}

}  // namespace

std::uint64_t Registry::load(const command::LoadModule& load) {
  modules_.push_back(
      &machine_.program.load(text_to_load(load.ptx, machine_.config), load.is_relocatable));
  load_optimised_twin(*modules_.back(), load.is_relocatable);
  return modules_.size() - 1;
}

// The twin is the text that has most of the names which optimising cannot remove.
void Registry::load_optimised_twin(const Module& module, bool is_relocatable) {
  constexpr std::size_t kMostNames = 16;
  std::vector<std::string>& texts = machine_.config.optimised_ptx;
  if (texts.empty()) return;
  std::vector<std::string_view> names;
  for (const ptx::Function& function : module.syntax.functions) {
    if (function.is_kernel || (is_relocatable && function.is_visible))
      names.push_back(function.name);
  }
  for (const ptx::Variable& variable : module.syntax.variables) {
    if (is_relocatable && variable.is_visible) names.push_back(variable.name);
  }
  names.resize(std::min(names.size(), kMostNames));
  const auto names_in = [&](const std::string& text) {
    return std::ranges::count_if(
        names, [&](std::string_view name) { return text.find(name) != std::string::npos; });
  };
  const auto twin = std::ranges::max_element(texts, {}, names_in);
  if (names_in(*twin) == 0) return;
  machine_.program.load_optimised(std::move(*twin), is_relocatable, module);
  texts.erase(twin);
}

void Registry::bind(const command::BindKernel& kernel) {
  kernels_[kernel.function] = {kernel.module, kernel.name};
}

void Registry::bind(const command::BindVariable& variable) {
  variables_[variable.variable] = {variable.module, variable.name, variable.size};
}

Symbol* Registry::find(std::uint64_t module, const std::string& name) {
  return module < modules_.size() ? machine_.program.find(*modules_[module], name) : nullptr;
}

Symbol& Registry::symbol_of(Binding& binding) {
  if (binding.symbol == nullptr) binding.symbol = find(binding.module, binding.name);
  if (binding.symbol != nullptr) return *binding.symbol;
  throw Unsupported("`" + plain_name(binding.name) +
                    "`, which no source file defines for the device");
}

Allocation* Registry::allocation_of(Binding& binding) {
  Symbol& symbol = symbol_of(binding);
  return symbol.variable == nullptr ? nullptr : &machine_.program.allocation_of(symbol);
}

Function* Registry::kernel_at(Address function) {
  const auto found = kernels_.find(function);
  Function* kernel = found == kernels_.end() ? nullptr : symbol_of(found->second).function;
  return kernel != nullptr && kernel->syntax->is_kernel ? kernel : nullptr;
}

Allocation* Registry::variable_at(Address variable) {
  const auto found = variables_.find(variable);
  if (found != variables_.end()) return allocation_of(found->second);
  // A __managed__ variable's name stands for the variable itself.
  Allocation* managed = machine_.memory.find(variable);
  const bool is_variable =
      managed != nullptr && managed->kind == Allocation::kManaged && !managed->made_by.is_on_host;
  return is_variable ? managed : nullptr;
}

const Allocation* Registry::variable_shadowed_at(Address address) {
  const auto after = variables_.upper_bound(address);
  if (after == variables_.begin()) return nullptr;
  auto& [start, binding] = *std::prev(after);
  return address - start < binding.size ? allocation_of(binding) : nullptr;
}

std::uint64_t handle(DeviceState& device, const command::LoadModule& load) {
  return device.registry.load(load);
}

void handle(DeviceState& device, const command::BindKernel& bind) { device.registry.bind(bind); }

void handle(DeviceState& device, const command::BindVariable& bind) { device.registry.bind(bind); }

answer::Memory handle(DeviceState& device, const command::FindVariable& find) {
  const Allocation* variable = device.registry.variable_at(find.variable);
  device.require(variable != nullptr, CallFault::kNotASymbol, Status::kInvalidSymbol);
  return description_of(variable);
}

answer::Memory handle(DeviceState& device, const command::FindName& find) {
  constexpr std::size_t kLongestName = 200;
  Symbol* symbol = device.registry.find(find.module, find.name);
  const bool is_found =
      symbol != nullptr &&
      (find.is_kernel ? symbol->function != nullptr && symbol->function->syntax->is_kernel
                      : symbol->variable != nullptr);
  if (!is_found) {
    device.refuse(Status::kSymbolNotFound,
                  {.fault = CallFault::kNoSuchName, .name = find.name.substr(0, kLongestName)});
  }
  return description_of(find.is_kernel ? nullptr : &device.machine.program.allocation_of(*symbol));
}

}  // namespace warpschool::sim
