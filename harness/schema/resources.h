// What ptxas allots to each function of a program's optimised build, by its mangled name. PTX does
// not say, so the device asks its parent process, and only if the answer could matter.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace warpschool {

struct FunctionResources {
  std::uint32_t registers = 0;  // of a kernel
  std::uint32_t stack_bytes = 0;
  std::uint32_t spill_bytes = 0;
};

using Resources = std::map<std::string, FunctionResources>;

}  // namespace warpschool
