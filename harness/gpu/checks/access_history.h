// The race checker's memory of who last touched each word.
//
// What a warp's lanes have in common at an access is kept once, as an entry of a History. A word's
// cell is then just the entry's number and a lane, in four bytes. Numbers only rise, so a launch or
// a barrier forgets all earlier accesses by starting a new epoch, without touching a cell.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/checks/happens_before.h"

namespace warpschool::sim {

using Cell = std::uint32_t;

struct HistoryEntry {
  enum Flag : std::uint16_t {
    kWrites = 1U << 0U,
    kAtomic = 1U << 1U,
    kVolatile = 1U << 2U,
    kTestsFlag = 1U << 3U,
    kToleratesStale = 1U << 4U,
    kBlockScope = 1U << 5U,
    kLeavesValue = 1U << 6U,  // a store of what was there already
  };

  std::uint32_t block = 0;
  Time time = 0;
  SiteId site = 0;
  std::uint16_t warp = 0;
  std::uint16_t flags = 0;

  bool operator==(const HistoryEntry&) const = default;
  [[nodiscard]] bool is(Flag flag) const { return (flags & flag) != 0; }
};

class History {
 public:
  // The cell of lane 0.
  Cell add(const HistoryEntry& entry);
  [[nodiscard]] const HistoryEntry& operator[](Cell cell) const {
    return entries_[cell / kWarpSize - first_];
  }

  // Cells below this are forgotten.
  [[nodiscard]] Cell epoch_start() const { return first_ * kWarpSize; }
  [[nodiscard]] Cell next_cell() const { return (first_ + entries_.size()) * kWarpSize; }
  void forget();
  // Changes when the numbers run out and start again, which makes every cell stale.
  [[nodiscard]] std::uint32_t generation() const { return generation_; }

 private:
  static constexpr std::uint32_t kMostEntries = 1U << 24U;

  std::vector<HistoryEntry> entries_;
  std::uint32_t first_ = 1;
  std::uint32_t generation_ = 0;
  std::array<std::uint32_t, 256> recent_{};  // by hash, so that a loop reuses its entries
};

// The cells of one allocation. Each plane of a page exists only once something is stored in it.
class Shadow {
 public:
  // Two reads and two atomic writes are kept, as those may be unordered and yet innocent.
  enum Plane : std::uint8_t { kWrite, kAtomic, kOtherAtomic, kRead, kOtherRead, kPlanes };
  static constexpr std::uint64_t kPageBytes = 4096;

  struct Page {
    std::array<std::vector<Cell>, kPlanes> planes;
    unsigned shift = 2;  // a cell covers a word, until a narrower access comes

    [[nodiscard]] Cell get(Plane plane, std::size_t i) const {
      return planes[plane].empty() ? 0 : planes[plane][i];
    }
    void set(Plane plane, std::size_t i, Cell cell) {
      if (planes[plane].empty()) planes[plane].resize(kPageBytes >> shift);
      planes[plane][i] = cell;
    }
    void refine(unsigned finer_shift);
  };

  void prepare(std::uint64_t size, std::uint32_t generation);
  Page& page(std::uint64_t offset) {
    std::unique_ptr<Page>& page = pages_[offset / kPageBytes];
    if (!page) page = std::make_unique<Page>();
    return *page;
  }

 private:
  std::vector<std::unique_ptr<Page>> pages_;
  std::uint32_t generation_ = 0;
};

}  // namespace warpschool::sim
