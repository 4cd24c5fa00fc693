// What a kernel cost the memory system, in all and by source line.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/prediction.h"

namespace warpschool {

enum Counter : std::uint8_t {
  kGlobalLoadRequests,
  kGlobalStoreRequests,
  kGlobalLoadSectors,
  kGlobalStoreSectors,
  kSharedLoadRequests,
  kSharedStoreRequests,
  kSharedLoadConflicts,
  kSharedStoreConflicts,
  kGlobalAtomics,
  kSharedAtomics,
  kLocalLoadBytes,
  kLocalStoreBytes,
  kDivergentBranches,
  kGlobalLoadWaits,
  kGlobalLoadsOverlapped,
  kCounterCount,
};

// As reports and lessons' rules know them.
inline constexpr std::array<std::string_view, kCounterCount> kCounterNames = {
    "global_load_requests",
    "global_store_requests",
    "global_load_sectors",
    "global_store_sectors",
    "shared_load_requests",
    "shared_store_requests",
    "shared_load_bank_conflicts",
    "shared_store_bank_conflicts",
    "global_atomics",
    "shared_atomics",
    "local_load_bytes",
    "local_store_bytes",
    "divergent_branches",
    "global_load_waits",
    "global_loads_overlapped"};

using Counters = std::array<std::int64_t, kCounterCount>;

struct LineCounters {
  std::string file;
  int line = 0;
  Counters counters{};
};

// Summed over all its launches.
struct KernelCounters {
  std::string symbol;
  std::string name;
  std::int64_t launches = 0;
  // Of the launch that fills a multiprocessor least, registers aside.
  std::int64_t warps_per_block = 0;
  std::int64_t resident_blocks = 0;
  std::vector<LineCounters> lines;
  // The parent asks ptxas for these. They are 0 if it has not.
  std::int64_t registers = 0;
  std::int64_t spill_bytes = 0;
  // In a profile. The counters are then scaled up from the same sample of blocks.
  std::optional<Prediction> prediction;

  [[nodiscard]] Counters total() const;
  [[nodiscard]] std::int64_t occupancy_percent() const;
};

Counters total_of(const std::vector<KernelCounters>& kernels);
double predicted_seconds(const std::vector<KernelCounters>& kernels);

}  // namespace warpschool
