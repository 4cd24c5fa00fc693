// Which loads from global memory travel together, and which travel while their warp does other
// work.
//
// A load does not stop its warp: the first use of its result does. ptxas reorders the instructions
// between two branches, so there a load goes out as soon as its address is known, unless a store
// that may be to the same place comes first. The code is read once, in the order of its text, and
// each turn of a loop is taken to start afresh.
#pragma once

#include <vector>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

struct LoadSchedule {
  bool begins_trip = false;    // it cannot go out with the loads before it
  bool is_overlapped = false;  // shared memory is read between it and the first use of its result
};

// By instruction. Only loads that may be of global memory have anything set.
std::vector<LoadSchedule> schedule_loads(const Code& code);

}  // namespace warpschool::sim
