// Allocation and look-up in the simulated address space.
#include "gpu/vm/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "schema/config.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kGranule = 1U << 20U;

// The empty space on each side: enough for an index in the wrong units to land in.
std::uint64_t margin(std::uint64_t size) {
  return (std::min<std::uint64_t>(size * 16, 1ULL << 32U) / kGranule + 1) * kGranule;
}

std::uint64_t whole_words(std::uint64_t size) { return (size + 3) / 4 * 4; }

// A warp's words then lie in as few of the host's cache lines as they would of a GPU's. A large
// array asks for huge pages, as it is about to be written whole.
std::uint8_t* new_bytes(std::uint64_t size) {
  constexpr std::uint64_t kLine = 64;
  constexpr std::uint64_t kHugePage = 2U << 20U;
  void* bytes = nullptr;
  if (posix_memalign(&bytes, size < kHugePage ? kLine : kHugePage, whole_words(size + 1)) != 0)
    return nullptr;
  if (size >= kHugePage) madvise(bytes, size - size % kHugePage, MADV_HUGEPAGE);
  return static_cast<std::uint8_t*>(bytes);
}

bool is_mapped(const Allocation& allocation) {
  return allocation.kind == Allocation::kManaged || allocation.kind == Allocation::kPinned;
}

}  // namespace

bool in_poisoned_word(const std::uint8_t* byte) {
  std::uint32_t word = 0;
  std::memcpy(&word, byte - reinterpret_cast<std::uintptr_t>(byte) % 4, sizeof word);
  return word == kPoisonByte * 0x01010101U;
}

void Allocation::notice_host_writes(std::uint64_t offset, std::uint64_t count) {
  const std::uint64_t end = offset + count;
  while ((offset = definedness.find_undefined(offset, end)) < end) {
    const std::uint64_t word = offset / 4 * 4;
    if (!in_poisoned_word(bytes + word)) definedness.write(word, 4, {});
    offset = word + 4;
  }
}

std::uint64_t Memory::next_address(std::uint64_t size) {
  const std::uint64_t span = 2 * margin(size) + (size / kGranule + 1) * kGranule;
  for (;;) {
    if (next_ + span > kArenaEnd) next_ = kArenaStart;
    const auto after = live_.lower_bound(next_);
    if (after == live_.end() || after->first >= next_ + span) break;
    next_ = ((after->first + after->second->size) / kGranule + 1) * kGranule;
  }
  // Only after the whole arena has been used once is there anything here to forget.
  all_.erase(all_.lower_bound(next_), all_.lower_bound(next_ + span));
  next_ += span;
  return next_ - span + margin(size);
}

Memory::~Memory() {
  for (const auto& [base, allocation] : live_) {
    if (!is_mapped(*allocation)) std::free(allocation->bytes);
  }
}

Allocation* Memory::keep(Allocation allocation, Call call) {
  allocation.made_by = std::move(call);
  allocation.serial = next_serial();
  host_visible_ += allocation.host_visible() ? 1 : 0;
  Allocation& kept = allocations_.emplace_back(std::move(allocation));
  return live_[kept.base] = &kept;
}

Allocation* Memory::allocate(Allocation::Kind kind, std::uint64_t size, Call call) {
  if (size > kLargestAllocation) return nullptr;
  Allocation allocation{.kind = kind, .base = next_address(size), .size = size};
  std::uint64_t poisoned = whole_words(size);
  if (is_mapped(allocation)) {
    poisoned = mapped_size(size);
    const Host::Mapping mapping = host_.map(allocation.base, poisoned);
    // The host chooses the address, and could name one that is taken.
    if (mapping.address != allocation.base && !is_free(mapping.address, poisoned)) return nullptr;
    allocation.base = mapping.address;
    allocation.bytes = mapping.bytes;
  } else {
    allocation.bytes = new_bytes(size);
  }
  if (allocation.bytes == nullptr) return nullptr;
  std::memset(allocation.bytes, kPoisonByte, poisoned);
  allocation.definedness.reset(size, false);
  bytes_in_use_ += size;
  Allocation* kept = keep(std::move(allocation), std::move(call));
  return all_[kept->base] = kept;
}

bool Memory::is_free(Address address, std::uint64_t size) {
  const auto next = live_.lower_bound(address);
  return address + size > address && find(address) == nullptr &&
         (next == live_.end() || next->first - address >= size);
}

Allocation* Memory::adopt(Address address, std::uint64_t size, Call call) {
  if (size > kLargestAllocation) return nullptr;
  Allocation allocation{Allocation::kRegistered, address, size,
                        static_cast<std::uint8_t*>(std::calloc(whole_words(size + 1), 1))};
  if (allocation.bytes == nullptr) return nullptr;
  allocation.definedness.reset(size, true);
  bytes_registered_ += size;
  return keep(std::move(allocation), std::move(call));
}

void Memory::free(Allocation& allocation, Call call) {
  if (allocation.freed) return;
  live_.erase(allocation.base);
  host_visible_ -= allocation.host_visible() ? 1 : 0;
  (allocation.kind == Allocation::kRegistered ? bytes_registered_ : bytes_in_use_) -=
      allocation.size;
  if (is_mapped(allocation)) {
    host_.unmap({allocation.base, allocation.bytes}, mapped_size(allocation.size));
  } else {
    std::free(allocation.bytes);
  }
  allocation.bytes = nullptr;
  allocation.definedness = {};
  allocation.producers = {};
  allocation.attachments.clear();
  allocation.freed = true;
  allocation.freed_by = std::move(call);
}

void Memory::allocate_again(Allocation& allocation) {
  if (!allocation.freed) return;
  if (is_free(allocation.base, allocation.size)) allocation.bytes = new_bytes(allocation.size);
  if (allocation.bytes == nullptr) throw std::bad_alloc();
  std::memset(allocation.bytes, kPoisonByte, whole_words(allocation.size));
  allocation.definedness.reset(allocation.size, false);
  allocation.freed = false;
  bytes_in_use_ += allocation.size;
  live_[allocation.base] = &allocation;
}

Allocation* Memory::find(std::uint64_t address) {
  const auto after = live_.upper_bound(address);
  if (after == live_.begin()) return nullptr;
  Allocation* allocation = std::prev(after)->second;
  return allocation->holds(address, 1) ? allocation : nullptr;
}

Allocation* Memory::search_near(std::uint64_t address) {
  if (Allocation* holder = find(address)) return holder;
  const auto after = all_.upper_bound(address);
  if (after != all_.begin()) {
    Allocation* below = std::prev(after)->second;
    if (address - below->base < below->size + margin(below->size)) return below;
  }
  if (after != all_.end() && after->first - address <= margin(after->second->size)) {
    return after->second;
  }
  return nullptr;
}

}  // namespace warpschool::sim
