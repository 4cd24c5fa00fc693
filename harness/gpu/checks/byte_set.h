// A set of an allocation's bytes: a bit for each, in pages that exist only where something is set.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "gpu/ir/lanes.h"

namespace warpschool::sim {

class ByteSet {
 public:
  void insert(std::uint64_t offset, std::uint64_t size) {
    for (const std::uint64_t end = offset + size; offset < end; offset += 64 - offset % 64) {
      if (offset / kPageBytes != last_number_) {
        last_number_ = offset / kPageBytes;
        last_page_ = &pages_[last_number_];
      }
      (*last_page_)[offset % kPageBytes / 64] |= low_bits(end - offset) << offset % 64;
    }
  }

  [[nodiscard]] bool overlaps(std::uint64_t offset, std::uint64_t size) const {
    if (pages_.empty()) return false;
    for (const std::uint64_t end = offset + size; offset < end; offset += 64 - offset % 64) {
      const auto page = pages_.find(offset / kPageBytes);
      if (page == pages_.end()) {
        offset |= kPageBytes - 1;
        continue;
      }
      if ((page->second[offset % kPageBytes / 64] & low_bits(end - offset) << offset % 64) != 0)
        return true;
    }
    return false;
  }

 private:
  static constexpr std::uint64_t kPageBytes = 4096;
  using Page = std::array<std::uint64_t, kPageBytes / 64>;

  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_number_ = ~0ULL;
  Page* last_page_ = nullptr;
};

}  // namespace warpschool::sim
