// Where the compilers are, beside the harness's own parts. Every other file asks this one.
#pragma once

#include <string>

#include "os/files.h"
#include "os/process.h"
#include "os/scratch.h"
#include "os/text.h"
#include "toolchain/layout.h"

namespace warpschool {

struct Toolchain : Layout {
  fs::path nvcc;
  fs::path cuda_include;
  fs::path host_compiler;
  const char* stand_in = "libwarpschool_cudart.so";  // the runtime in `libraries` for this nvcc
  std::vector<fs::path> readable_in_sandbox;         // see confinement.h

  bool sandboxed() const { return !readable_in_sandbox.empty(); }
  bool host_is_clang() const;
  // Takes a compiler's path, its name or its folder, as nvcc's -ccbin does.
  void use_host_compiler(const fs::path& path);
};

// A checkout has the compilers that CMake found. An installation looks for its own, and throws an
// Error if there are none. In both, nvcc's variable NVCC_CCBIN may name the host compiler.
Toolchain find_toolchain();

// What code is built for.
struct Target {
  std::string gpu_architecture;  // such as "sm_90"; empty for the simulator
  bool optimised = false;        // for the simulator: code to count on, not to look for mistakes in
  std::string simulated_architecture = "80";  // what follows "sm_" in its name

  bool simulated() const { return gpu_architecture.empty(); }
  // The GPU whose code the simulator is given.
  Target on_real_gpu() const { return {"sm_" + simulated_architecture}; }
};

// A call of a compiler or linker, with its messages in English and its temporary files in
// `scratch`.
Command tool_command(Strings arguments, const Scratch& scratch);

}  // namespace warpschool
