// Asks ptxas, which turns PTX into a GPU's machine code, about code built for the simulator.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/site.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// The PTX modules in an object or a program that was built for the simulator.
Strings embedded_ptx(std::string_view bytes);

// Runs ptxas, through nvcc and with these options of nvcc's, for the GPU that `target` simulates.
Outcome run_ptxas(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                  const Strings& options);

// The same, and leaves the machine code in `scratch` as code.cubin.
Outcome run_ptxas(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                  const Strings& options, const Scratch& scratch);

// A quick test of whether the user's own device code in `object` would build for a GPU. If not,
// the result is the line to blame, which is line 0 if the fault is the whole file's.
//
// Debug code keeps what an optimiser would drop, so only a real build can confirm an objection.
std::optional<Site> ptxas_objection(const Toolchain& toolchain, const fs::path& object,
                                    const Target& target);

}  // namespace warpschool
