// Two proofs that a kernel will never end. Both are sound: a kernel that is only long passes
// neither. Whether a program ends is undecidable, so some endless kernels pass neither too, and
// those run on to a limit.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "gpu/vm/threads.h"

namespace warpschool::sim {

// Whether the first thread of the split can never reach the end of the kernel, whatever it reads
// from memory or from other threads. That is so when its step is 0, for instance.
bool cannot_reach_end(Warp& warp, WarpSplit& split);

// A hash of all in the threads' state that can steer them. If it comes round again while memory
// has not changed, the threads will repeat those steps for ever.
std::size_t steering_state(std::span<const std::unique_ptr<Block>> blocks, const Code& kernel);

}  // namespace warpschool::sim
