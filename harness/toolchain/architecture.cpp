// A name with a letter, as in sm_90a, adds instructions that later cards need not have (the nvcc
// manual, "GPU Feature List").
#include "toolchain/architecture.h"

#include <algorithm>

namespace warpschool {

std::string simulated_architecture(const Flags& flags) {
  for (const char* name : {"90a", "90", "89", "87", "86", "80"}) {
    if (is_one_of(name, flags.architectures)) return name;
  }
  const auto is_newer = [](const std::string& name) { return std::stoi(name) > 90; };
  return std::ranges::any_of(flags.architectures, is_newer) ? "90" : "80";
}

unsigned presented_architecture(const Target& simulated) {
  return simulated.simulated_architecture.starts_with("90") ? 90 : 80;
}

Target as_on_card(Target simulated, unsigned architecture) {
  const int nearest = static_cast<int>(std::min(architecture, 90U));
  if (nearest > std::stoi(simulated.simulated_architecture))
    simulated.simulated_architecture = std::to_string(nearest);
  return simulated;
}

std::string gpu_architecture(const Flags& flags, const std::string& of_card) {
  for (const char* letter : {"a", "f"}) {
    for (const std::string& name : flags.architectures) {
      if ("sm_" + name == of_card + letter) return "sm_" + name;
    }
  }
  return of_card;
}

}  // namespace warpschool
