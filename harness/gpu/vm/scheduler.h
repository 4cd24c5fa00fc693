// A warp's turn, and what ends its waits: the completion of collectives and of barriers.
#pragma once

#include "gpu/vm/machine.h"

namespace warpschool::sim {

// Runs splits until each has ended, is waiting, or has yielded. Returns whether one yielded
// while polling, which is how a thread waits for another through memory.
bool run_warp(Warp& warp);

// Takes lanes out of the warp for good.
void retire(Warp& warp, WarpSplit& split, Mask lanes);

// Takes lanes out of a frame, and frees the frame if they were its last.
void leave_frame(Machine& machine, Frame& frame, Mask lanes);

// Completes each collective whose lanes have all arrived. Returns whether there was one.
bool complete_collectives(Warp& warp);

// Likewise for a block's barriers.
bool complete_barriers(Block& block);

// When a block can do nothing else: reports a collective that waits in vain, and completes it.
bool force_collective(Warp& warp);

}  // namespace warpschool::sim
