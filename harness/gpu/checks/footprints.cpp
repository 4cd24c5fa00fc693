// The list is compacted whenever it has doubled, so each footprint pays a constant share of that.
#include "gpu/checks/footprints.h"

#include <algorithm>
#include <optional>

namespace warpschool::sim {

Footprint& Footprints::footprint_of(const std::shared_ptr<const Operation>& operation) {
  if (!empty() && footprints_.back().operation == operation) return footprints_.back();
  if (footprints_.size() >= compact_at_) compact();
  return footprints_.emplace_back(Footprint{operation});
}

void Footprints::compact() {
  all_ = {};
  for (auto footprint = footprints_.rbegin(); footprint != footprints_.rend(); ++footprint) {
    for (std::size_t way = 0; way < kKeptWays; ++way) {
      footprint->bytes[way].erase(all_[way]);
      all_[way].insert(footprint->bytes[way]);
    }
  }
  std::erase_if(footprints_, [](const Footprint& footprint) {
    return std::ranges::all_of(footprint.bytes, &ByteSet::empty);
  });
  merged_ = footprints_.size();
  compact_at_ = std::max(kFewestToCompact, 2 * footprints_.size());
}

Conflict Footprints::find(std::uint64_t offset, std::uint64_t size, Mask ways,
                          const StreamClock& clock) {
  if (!has_any_after(clock)) return {};
  // The last may still grow, if its kernel is only waiting.
  for (; merged_ + 1 < footprints_.size(); ++merged_) {
    for (std::size_t way = 0; way < kKeptWays; ++way)
      all_[way].insert(footprints_[merged_].bytes[way]);
  }
  const auto way_in = [&](const std::array<ByteSet, kKeptWays>& bytes) -> std::optional<Way> {
    for (const unsigned way : each(ways)) {
      if (bytes[way].overlaps(offset, size)) return static_cast<Way>(way);
    }
    return std::nullopt;
  };
  const auto is_counted = [&](const Footprint& each) { return each.operation->is_before(clock); };
  auto footprint = way_in(all_) ? std::ranges::partition_point(footprints_, is_counted)
                                : std::prev(footprints_.end());
  for (; footprint != footprints_.end(); ++footprint) {
    if (const std::optional<Way> way = way_in(footprint->bytes)) return {&*footprint, *way};
  }
  return {};
}

void Footprints::forget(const StreamClock& clock) {
  for (; !empty() && footprints_.front().operation->is_before(clock); footprints_.pop_front())
    merged_ -= std::min<std::size_t>(merged_, 1);
}

}  // namespace warpschool::sim
