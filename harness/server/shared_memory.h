// The file that a server and its guest both map: the channel, and then pinned and managed memory.
// The parent has sealed its size, so the guest cannot pull it from under the server.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "schema/channel.h"

namespace warpschool::sim {

class SharedMemory {
 public:
  explicit SharedMemory(int descriptor);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] bool is_mapped() const { return start_ != nullptr; }
  [[nodiscard]] ChannelMemory& channel() const { return *reinterpret_cast<ChannelMemory*>(start_); }
  [[nodiscard]] std::uint8_t* start() const { return start_; }

  // The offset of free pages for `size` bytes, if there are so many in a row.
  std::optional<std::uint64_t> take(std::uint64_t size);
  void give_back(std::uint64_t offset, std::uint64_t size);

  // For a forked worker: from now on nobody else sees what this process writes.
  [[nodiscard]] bool make_private() const;

 private:
  int descriptor_;
  std::uint64_t size_ = 0;
  std::uint8_t* start_ = nullptr;
  std::map<std::uint64_t, std::uint64_t> gaps_;  // each one's size, by its offset
};

}  // namespace warpschool::sim
