// Waking a process takes tens of microseconds, which is longer than most commands do. So an end
// first spins for its turn, and sleeps on a futex (see futex(2)) only if that fails. Where it keeps
// failing, as on a busy machine, it is tried more and more rarely.
#include "schema/channel.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>

namespace warpschool {
namespace {

constexpr std::chrono::microseconds kSpinTime{100};
constexpr unsigned kMostFailedSpins = 8;

void futex(std::atomic<std::uint32_t>& word, int operation, std::uint32_t value) {
  // The guest may be in the middle of a call of the program's that sets errno.
  const int error = errno;
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
  errno = error;
}

}  // namespace

Channel::Channel(ChannelMemory& memory, End end)
    : memory_(memory),
      end_(end),
      outgoing_(memory.buffers[end]),
      incoming_(memory.buffers[1 - end]),
      has_started_(end == kGuest) {}

void Channel::write(const void* bytes, std::size_t size) {
  for (const char* next = static_cast<const char*>(bytes); size > 0;) {
    if (written_ == outgoing_.bytes.size()) pass_turn();
    const std::size_t count = std::min(size, outgoing_.bytes.size() - written_);
    std::memcpy(&outgoing_.bytes[written_], next, count);
    outgoing_.size.store(written_ += count, std::memory_order_release);
    next += count;
    size -= count;
  }
}

void Channel::read(void* bytes, std::size_t size) {
  for (char* next = static_cast<char*>(bytes); size > 0;) {
    while (read_ == readable_) pass_turn();
    const std::size_t count = std::min(size, readable_ - read_);
    std::memcpy(next, &incoming_.bytes[read_], count);
    read_ += count;
    next += count;
    size -= count;
  }
}

void Channel::write_message(std::string_view bytes) {
  const std::uint64_t size = bytes.size();
  write(&size, sizeof size);
  write(bytes.data(), size);
}

std::string Channel::read_message(std::size_t longest) {
  std::uint64_t size = 0;
  read(&size, sizeof size);
  if (size > longest) throw ChannelClosed();
  std::string bytes(size, '\0');
  read(bytes.data(), size);
  return bytes;
}

void Channel::close() {
  is_closed_ = true;
  // So that a sleep which is just about to begin does not.
  memory_.turn = end_;
}

// Each end reads all that it was sent before it lets the other write again.
void Channel::pass_turn() {
  if (has_started_) {
    if (is_closed_) throw ChannelClosed();
    incoming_.size = 0;
    memory_.turn = 1 - end_;
    if (outgoing_.reader_sleeps != 0) futex(memory_.turn, FUTEX_WAKE, 1);
  }
  has_started_ = true;
  wait_for_turn();
  written_ = read_ = 0;
  readable_ = std::min<std::size_t>(incoming_.size, incoming_.bytes.size());
}

void Channel::wait_for_turn() {
  if (spin_for_turn()) return;
  incoming_.reader_sleeps = 1;
  while (!has_turn()) futex(memory_.turn, FUTEX_WAIT, 1 - end_);
  incoming_.reader_sleeps = 0;
}

bool Channel::spin_for_turn() {
  if (waits_without_spin_ > 0) {
    --waits_without_spin_;
    return false;
  }
  const auto until = std::chrono::steady_clock::now() + kSpinTime;
  while (!has_turn()) {
    if (std::chrono::steady_clock::now() < until) continue;
    failed_spins_ = std::min(failed_spins_ + 1, kMostFailedSpins);
    waits_without_spin_ = (1U << failed_spins_) / 4;
    return false;
  }
  failed_spins_ = 0;
  return true;
}

}  // namespace warpschool
