// Shares the rest of a long grid among several cores, where that cannot change any outcome.
#pragma once

#include <cstdint>
#include <functional>

#include "gpu/vm/machine.h"

namespace warpschool::sim {

// As Platform::run_in_parallel. Each worker first calls `isolate`, which must cut it off from all
// that it shares with other processes, or return false.
bool run_on_workers(Grid& grid, std::uint64_t count,
                    const std::function<void(std::uint64_t)>& run_block,
                    const std::function<bool()>& isolate);

}  // namespace warpschool::sim
