// Pages are handed out first fit. Those that are given back cost no memory until they are used
// again.
#include "server/shared_memory.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace warpschool::sim {
namespace {

std::uint64_t in_whole_pages(std::uint64_t size) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  return (size + page - 1) / page * page;
}

}  // namespace

SharedMemory::SharedMemory(int descriptor) : descriptor_(descriptor) {
  struct stat file {};
  if (fstat(descriptor, &file) != 0) return;
  size_ = file.st_size;
  if (size_ <= kChannelBytes) return;
  void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start != MAP_FAILED) start_ = static_cast<std::uint8_t*>(start);
  gaps_[kChannelBytes] = size_ - kChannelBytes;
}

SharedMemory::~SharedMemory() {
  if (is_mapped()) munmap(start_, size_);
}

std::optional<std::uint64_t> SharedMemory::take(std::uint64_t size) {
  size = in_whole_pages(size);
  const auto gap =
      std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= size; });
  if (gap == gaps_.end()) return std::nullopt;
  const auto [offset, room] = *gap;
  gaps_.erase(gap);
  if (room > size) gaps_[offset + size] = room - size;
  return offset;
}

void SharedMemory::give_back(std::uint64_t offset, std::uint64_t size) {
  size = in_whole_pages(size);
  madvise(start_ + offset, size, MADV_REMOVE);
  if (const auto next = gaps_.extract(offset + size)) size += next.mapped();
  const auto after = gaps_.upper_bound(offset);
  if (after != gaps_.begin() && std::prev(after)->first + std::prev(after)->second == offset) {
    std::prev(after)->second += size;
  } else {
    gaps_[offset] = size;
  }
}

bool SharedMemory::make_private() const {
  return mmap(start_, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
              descriptor_, 0) != MAP_FAILED;
}

}  // namespace warpschool::sim
