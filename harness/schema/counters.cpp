// Sums and occupancy, worked out from what the device has counted.
#include "schema/counters.h"

#include <algorithm>

namespace warpschool {

Counters KernelCounters::total() const {
  Counters sum{};
  for (const LineCounters& line : lines) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += line.counters[i];
  }
  return sum;
}

std::int64_t KernelCounters::occupancy_percent() const {
  if (prediction) return static_cast<std::int64_t>(prediction->occupancy.possible_percent());
  if (registers == 0 || warps_per_block == 0) return 0;
  const Card card;
  const std::int64_t warps = card.warps_with(static_cast<unsigned>(registers));
  return std::min(resident_blocks, warps / warps_per_block) * warps_per_block * Card::kWarp * 100 /
         card.threads_per_multiprocessor;
}

Counters total_of(const std::vector<KernelCounters>& kernels) {
  Counters all{};
  for (const KernelCounters& kernel : kernels) {
    const Counters own = kernel.total();
    for (std::size_t i = 0; i < all.size(); ++i) all[i] += own[i];
  }
  return all;
}

double predicted_seconds(const std::vector<KernelCounters>& kernels) {
  double seconds = 0;
  for (const KernelCounters& kernel : kernels)
    seconds += kernel.prediction ? kernel.prediction->seconds : 0;
  return seconds;
}

}  // namespace warpschool
