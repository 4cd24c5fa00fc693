// Counts a launch on optimised code, without running the host program again.
//
// The checkers need debug code, and the counters mean most for optimised code. So just before a
// launch runs, its optimised build is run on the same memory, watched by the profiler alone, and
// all that it did is undone.
#pragma once

#include "gpu/timing/counters.h"
#include "gpu/vm/order.h"

namespace warpschool::sim {

// Throws Unsupported if the optimised code cannot be run. The machine is unchanged even then.
void rehearse(Machine& machine, Profiler& profiler, Launch launch, Shuffler shuffler);

}  // namespace warpschool::sim
