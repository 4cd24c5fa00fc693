// Whether an nvcc and a host compiler can be used together on this machine.
#pragma once

#include <cstdint>
#include <string>

#include "toolchain/toolchain.h"

namespace warpschool {

// Whether an older g++ may take the place of a host compiler that is too new.
enum class HostChoice : std::uint8_t { kAsGiven, kOrOlder };

struct Trial {
  std::string answer;  // as the script gave it
  // If it passed:
  int major = 0;  // of CUDA's version
  fs::path headers;
  fs::path host_compiler;
  // If it did not:
  std::string cause;
  std::string cure;

  bool passed() const { return major != 0; }
};

// Compiles an empty kernel, which takes about a second.
Trial try_toolchain(const Toolchain& toolchain, HostChoice choice = HostChoice::kAsGiven);

// Makes a Trial from its `answer` again.
Trial read_trial(const std::string& answer);

}  // namespace warpschool
