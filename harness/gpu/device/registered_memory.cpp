// Only bytes that changed are written back, since another of the host's threads may own the rest.
#include "gpu/device/registered_memory.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kCachedPageBytes = 1U << 16U;

}  // namespace

void RegisteredMemory::start_paging() {
  if (machine_.pagers.empty()) machine_.pagers.push_back(this);
}

void RegisteredMemory::prepare(Allocation& allocation, std::uint64_t offset, std::uint64_t size,
                               bool writes) {
  if (allocation.kind != Allocation::kRegistered) return;
  for (std::uint64_t at = offset - offset % kCachedPageBytes; at < offset + size;
       at += kCachedPageBytes) {
    const std::span bytes(allocation.bytes + at, std::min(kCachedPageBytes, allocation.size - at));
    const auto [entry, is_new] = pages_.try_emplace(allocation.base + at, Page{&allocation});
    if (is_new) machine_.host.read(allocation.base + at, bytes);
    Bytes& as_fetched = entry->second.as_fetched;
    if (writes && as_fetched.empty()) as_fetched.assign(bytes.begin(), bytes.end());
  }
}

void RegisteredMemory::write_back() {
  for (const auto& [address, page] : std::exchange(pages_, {})) {
    const Bytes& before = page.as_fetched;
    const std::uint8_t* now = page.allocation->bytes + (address - page.allocation->base);
    for (std::size_t start = 0; start < before.size(); ++start) {
      std::size_t end = start;
      while (end < before.size() && now[end] != before[end]) ++end;
      if (end > start) machine_.host.write(address + start, {now + start, end - start});
      start = end;
    }
  }
}

}  // namespace warpschool::sim
