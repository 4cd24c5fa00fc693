// Finding nvcc as the program runs, which an installed one must. A checkout's is CMake's choice.
#pragma once

#include "toolchain/toolchain.h"
#include "toolchain/trial.h"

namespace warpschool {

// Sets the nvcc, its headers, and the host compiler and stand-in runtime that go with them. Fetches
// an nvcc if none here is suitable, and throws an Error if that fails.
void choose_toolkit(Toolchain& toolchain, HostChoice choice);

}  // namespace warpschool
