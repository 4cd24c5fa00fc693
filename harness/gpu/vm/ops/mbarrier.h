// What copies need of an mbarrier, and it of them.
#pragma once

#include "gpu/vm/ops/ops.h"
#include "gpu/vm/step.h"

namespace warpschool::sim {

// An mbarrier's 64 bits are opaque to programs, so they hold this.
struct MbarrierState {
  U64 pending : 20;  // arrivals
  U64 expected : 20;
  S64 bytes : 21;  // that are still to come; below 0 if some came before they were expected
  U64 phase : 3;
};

// Nothing if no initialised mbarrier can lie there.
std::optional<MbarrierState> read_mbarrier(SharedPlace barrier);

// mbarrier.cpp. The task will bring these bytes to the barrier, as late as it can.
void report_to_mbarrier(const Place& place, SharedPlace barrier, TaskId task, U64 bytes);

// async.cpp. From now on the thread's copies belong to this phase of the barrier.
void tie_copies(Warp& warp, unsigned lane, U64 barrier, U64 phase);
// Delivers the whole block's copies of the phases that have ended.
void deliver_tied_copies(Step& step, I instruction, U64 barrier, U64 phase);

}  // namespace warpschool::sim
