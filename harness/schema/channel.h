// The connection between a guest and its server: a stream of bytes each way, in shared memory.
//
// The two ends take turns, like coroutines. An end keeps the turn until it needs to read, or has
// filled its buffer. So commands that need no reply cost no system call, and are still there to be
// read if the guest dies. The server trusts nothing that lies in the shared memory.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpschool {

// The start of the shared memory, which is all zeros at first. Pinned and managed memory follow it.
struct ChannelMemory {
  struct Buffer {
    alignas(64) std::atomic<std::uint32_t> size;
    std::atomic<std::uint32_t> reader_sleeps;
    std::array<char, 1U << 18U> bytes;
  };

  alignas(64) std::atomic<std::uint32_t> turn;  // a Channel::End; it is also the futex
  std::atomic<std::uint32_t> is_taken;          // by the first process to use the device
  std::atomic<std::uint32_t> has_other_guest;   // another process wanted it too
  std::array<Buffer, 2> buffers;                // by the End that writes
};

// A multiple of any page size.
inline constexpr std::uint64_t kChannelBytes = 1U << 20U;
static_assert(sizeof(ChannelMemory) <= kChannelBytes);

// The byte before each command.
enum class Delivery : std::uint8_t { kPosted, kWantsReply };

// Thrown to a server that needs more from a guest that has ended, or that talks nonsense.
struct ChannelClosed {};

class Channel {
 public:
  enum End : std::uint8_t { kGuest, kServer };

  Channel(ChannelMemory& memory, End end);

  void write(const void* bytes, std::size_t size);
  void read(void* bytes, std::size_t size);
  // A message is its length and then its bytes.
  void write_message(std::string_view bytes);
  std::string read_message(std::size_t longest);

  // The other end has gone, though what it wrote can still be read. Safe in a signal handler.
  void close();

 private:
  void pass_turn();
  void wait_for_turn();
  [[nodiscard]] bool has_turn() const { return memory_.turn == end_ || is_closed_; }
  bool spin_for_turn();

  ChannelMemory& memory_;
  End end_;
  ChannelMemory::Buffer& outgoing_;
  ChannelMemory::Buffer& incoming_;
  std::size_t written_ = 0;
  std::size_t read_ = 0;
  std::size_t readable_ = 0;
  bool has_started_;
  std::atomic<bool> is_closed_ = false;
  unsigned failed_spins_ = 0;
  unsigned waits_without_spin_ = 0;
};

}  // namespace warpschool
