// The slow paths of definedness: ranges, and values that are tainted.
#include "gpu/vm/definedness.h"

#include <algorithm>
#include <limits>

namespace warpschool::sim {

OriginId Origins::intern(const Origin& origin) {
  const Key key{origin.kind,    origin.allocation,  origin.shared_variable,
                origin.read_at, origin.computed_at, origin.excused,
                origin.group};
  if (const auto found = ids_.find(key); found != ids_.end()) return found->second;
  // With the table full, a value stays undefined and only loses its history.
  if (origins_.size() > std::numeric_limits<OriginId>::max()) return 0;
  origins_.push_back(origin);
  return ids_[key] = static_cast<OriginId>(origins_.size() - 1);
}

OriginId Origins::computed(OriginId id, SiteId site) {
  if (origins_[id].computed_at != 0) return id;
  Origin origin = origins_[id];
  origin.computed_at = site;
  return intern(origin);
}

void Definedness::reset(std::size_t size, bool defined) {
  size_ = size;
  undefined_.assign(defined ? 0 : size / 64 + 1, ~0ULL);
  if (!origins_.empty()) origins_.clear();
}

void Definedness::define(std::size_t offset, std::size_t size) {
  if (all_defined()) return;
  if (size == size_) {
    *this = {};
    size_ = size;
    return;
  }
  for (const std::size_t end = offset + size; offset < end;) {
    const std::size_t count = std::min(end - offset, 64 - offset % 64);
    undefined_[offset / 64] &= ~(low_bits(count) << offset % 64);
    offset += count;
  }
}

void Definedness::define_if(const std::function<bool(OriginId)>& test) {
  OriginId last = 0;
  bool passes = false;
  for (const auto& [number, page] : origins_) {
    for (std::size_t i = 0, at = number * kPage; i < kPage && at < size_; ++i, ++at) {
      if (page[i] != last) passes = test(last = page[i]);
      if (passes) undefined_[at / 64] &= ~(1ULL << at % 64);
    }
  }
}

void Definedness::copy(std::size_t offset, const Definedness& from, std::size_t from_offset,
                       std::size_t size) {
  const std::size_t end = from_offset + size;
  if (from.find_undefined(from_offset, end) == end) {
    define(offset, size);
    return;
  }
  for (std::size_t i = 0; i < size; ++i) write(offset + i, 1, from.read(from_offset + i, 1));
}

std::size_t Definedness::find_undefined(std::size_t offset, std::size_t end) const {
  if (all_defined()) return end;
  for (; offset < end; offset += 64 - offset % 64) {
    const std::uint64_t bits = undefined_[offset / 64] >> offset % 64;
    if (bits != 0) return std::min(end, offset + std::countr_zero(bits));
  }
  return end;
}

std::set<OriginId> Definedness::origins_in(std::size_t offset, std::size_t end) const {
  std::set<OriginId> found;
  OriginId last = 0;
  while (!origins_.empty() && (offset = find_undefined(offset, end)) < end) {
    const std::size_t page_end = std::min(end, offset - offset % kPage + kPage);
    const auto page = origins_.find(offset / kPage);
    for (; page != origins_.end() && offset < page_end; ++offset) {
      const OriginId id = undefined_bytes(offset, 1) == 0 ? 0 : page->second[offset % kPage];
      if (id != 0 && id != last) found.insert(last = id);
    }
    offset = page_end;
  }
  return found;
}

OriginId Definedness::origin_at(std::size_t offset) const {
  const auto page = origins_.find(offset / kPage);
  return page == origins_.end() ? 0 : page->second[offset % kPage];
}

void Definedness::mark(std::size_t offset, Taint taint) {
  if (all_defined()) undefined_.assign(size_ / 64 + 1, 0);
  undefined_[offset / 64] |= std::uint64_t{taint.bytes} << offset % 64;
  if (taint.origin == 0 && origins_.empty()) return;
  auto& page = origins_[offset / kPage];
  for (const unsigned byte : each(taint.bytes)) page[offset % kPage + byte] = taint.origin;
}

}  // namespace warpschool::sim
