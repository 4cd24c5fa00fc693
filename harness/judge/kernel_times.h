// What the profiler measures on the machine's GPU: the card's constants, and a program's kernels.
#pragma once

#include "judge/program.h"

namespace warpschool {

// The program that measures the constants of the timing model, and prints them as a card's file.
Program microbenchmarks(const Toolchain& toolchain);

// Such a program adds a line for each launch to the file that this variable names.
inline constexpr const char* kKernelTimesVariable = "WARPSCHOOL_KERNEL_TIMES";
Program with_kernel_timer(const Toolchain& toolchain, Program program);

// Builds the program for the verdict's GPU, and runs it once, for real. Fills in the profile's
// measured times, or why there are none.
void time_kernels(const Toolchain& toolchain, Program program, Command command, Verdict& verdict);

}  // namespace warpschool
