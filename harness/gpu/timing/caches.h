// The two caches, as a sample of blocks sees them.
//
// A line is still there if less than the cache holds has been brought in since its last use: its
// reuse distance (Mattson and others, "Evaluation techniques for storage hierarchies", 1970).
// Sampled blocks run one at a time, and a card runs many. So between two uses by one block, each of
// the others is taken to have brought in as much as that one.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "gpu/timing/memory_model.h"

namespace warpschool::sim {

// One multiprocessor's. Stores pass through it.
class L1Cache {
 public:
  L1Cache(double bytes, double blocks_at_once)
      : lines_(bytes / kLineBytes), blocks_at_once_(blocks_at_once) {}

  // Returns the sectors that must come from L2, a bit for each.
  unsigned load(const LineRequest& request, std::uint32_t block);

 private:
  struct Line {
    std::uint64_t last_use = 0;
    std::uint32_t first_block = 0;
    unsigned sectors = 0;
    bool is_common = false;  // blocks share it, and so need only one copy between them
  };

  double lines_;
  double blocks_at_once_;
  std::uint64_t fills_ = 0;
  std::unordered_map<std::uint64_t, Line> known_;
};

// The whole card's. It starts empty, as it does under Nsight Compute, and writes back.
class L2Cache {
 public:
  struct Traffic {
    unsigned bytes = 0;  // from DRAM, or to it in the end
    unsigned visits = 0;
    int partial_bytes = 0;  // the change in those of sectors that must be read to be completed
  };

  L2Cache(double bytes, double blocks_at_once) : bytes_(bytes), blocks_at_once_(blocks_at_once) {}

  Traffic load(std::uint64_t line, unsigned sectors, std::uint32_t block);
  Traffic store(const LineRequest& request, std::uint32_t block);
  // How often the mean line has had to be brought in.
  [[nodiscard]] double fills_per_line() const {
    return 1 + 1.0 * evictions_ / std::max<std::size_t>(known_.size(), 1);
  }

 private:
  struct Line {
    std::uint64_t last_use = 0;
    std::uint32_t block = 0;
    unsigned fetched = 0;
    std::array<std::uint32_t, kSectorsPerLine> written{};
  };

  // Emptied, if it would have been evicted.
  Line& use(std::uint64_t number, std::uint32_t block);

  double bytes_;
  double blocks_at_once_;
  std::uint64_t filled_ = 0;
  std::uint64_t evictions_ = 0;
  std::unordered_map<std::uint64_t, Line> known_;
};

}  // namespace warpschool::sim
