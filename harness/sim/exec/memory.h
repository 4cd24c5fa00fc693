// The simulated address space.
//
// Device addresses lie in a range that Linux leaves unmapped, so the host faults on them. They
// are far apart and not reused, so a stray address still tells which allocation it came from.
// Shared and local memory have windows of their own, with the variable's number in the address.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/ir/linkage.h"
#include "schema/reasons.h"
#include "sim/exec/attachments.h"
#include "sim/exec/definedness.h"

namespace warpschool::sim {

// Return addresses in the host program, innermost first.
using HostTrace = std::vector<std::uint64_t>;

// A call that made or freed something: on the host, or in a kernel.
struct Call {
  std::string_view function;
  HostTrace trace;
  SiteId site = 0;
};

struct Allocation {
  using Kind = MemoryKind;
  using enum MemoryKinds::Kind;
  static constexpr std::size_t kKinds = MemoryKinds::kCount;

  Kind kind = kLinear;
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  std::uint8_t* bytes = nullptr;
  Definedness definedness;
  std::uint64_t pitch = 0;
  std::uint64_t row_bytes = 0;
  std::string name;  // of a variable, or of an array that a lesson's case passes in
  Call made_by;
  Call freed_by;
  bool freed = false;
  bool given_by_lesson = false;
  unsigned flags = 0;  // as the program gave them
  Attachments attachments;

  [[nodiscard]] bool is_shared() const { return kind >= kStaticShared; }
  [[nodiscard]] bool host_visible() const { return kind >= kManaged && kind <= kRegistered; }
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t count) const {
    return address - base <= size && count <= size - (address - base);
  }

  // The host writes managed and pinned memory unseen: whatever no longer holds poison, it wrote.
  void notice_host_writes(std::uint64_t offset, std::uint64_t count);
};

// Whether the aligned four bytes around `byte` are all poison, which no data is by chance.
bool in_poisoned_word(const std::uint8_t* byte);

// An address below this is a null pointer with an offset.
inline constexpr std::uint64_t kNullPage = 1U << 20U;
inline constexpr std::uint32_t kDynamicSharedVariable = 1;
// What the driver sets aside in each block, and cooperative groups use.
inline constexpr std::uint32_t kReservedSharedVariable = 2;
inline constexpr std::uint64_t kFunctionBase = 0x1200'0000'0000;

constexpr bool is_shared_address(std::uint64_t address) {
  return (address - kSharedWindow) >> 32U == 0;
}

// The shared variable that an address is nearest to.
constexpr std::uint32_t shared_variable_at(std::uint64_t address) {
  return (address - kSharedWindow + kSharedSpacing / 2) / kSharedSpacing;
}

// A pointer into a thread's stack names the thread, the frame and the variable.
struct LocalAddress {
  static constexpr std::uint64_t kTag = 0x7;
  static constexpr std::int64_t kBias = 1 << 23;

  unsigned thread;
  unsigned depth;
  unsigned object;
  std::int64_t offset;  // in the frame

  static constexpr bool matches(std::uint64_t address) { return address >> 60U == kTag; }
  static constexpr LocalAddress decode(std::uint64_t address) {
    return {static_cast<unsigned>(address >> 50U & low_bits(10)),
            static_cast<unsigned>(address >> 36U & low_bits(14)),
            static_cast<unsigned>(address >> 24U & low_bits(12)),
            static_cast<std::int64_t>(address & low_bits(24)) - kBias};
  }
  [[nodiscard]] constexpr std::uint64_t encode() const {
    return kTag << 60U | std::uint64_t{thread} << 50U | std::uint64_t{depth} << 36U |
           std::uint64_t{object} << 24U | static_cast<std::uint64_t>(offset + kBias);
  }
};

class Memory {
 public:
  // Returns null when the host has no more to give. Fresh memory is poisoned and undefined.
  Allocation* allocate(Allocation::Kind kind, std::uint64_t size, Call call);
  Allocation& adopt(void* host_bytes, std::uint64_t size, Call call);
  void free(Allocation& allocation, Call call);

  // The live allocation that holds `address`.
  Allocation* find(std::uint64_t address);
  // The allocation, freed or not, that `address` is in or has strayed from.
  Allocation* nearest(std::uint64_t address);

  [[nodiscard]] const std::map<std::uint64_t, Allocation*>& live() const { return live_; }
  [[nodiscard]] std::uint64_t bytes_in_use() const { return bytes_in_use_; }
  // From the lowest to the highest address that the host has ever shared with the device.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> host_visible_span() const {
    return host_span_;
  }

 private:
  static constexpr std::uint64_t kArenaStart = 0x2000'0000'0000;
  static constexpr std::uint64_t kArenaEnd = 0x5000'0000'0000;

  std::uint64_t next_address(std::uint64_t size);
  void widen_host_span(const Allocation& allocation);

  std::deque<Allocation> allocations_;  // freed ones stay, to explain a later use
  std::map<std::uint64_t, Allocation*> all_;
  std::map<std::uint64_t, Allocation*> live_;
  std::uint64_t next_ = kArenaStart;
  std::uint64_t bytes_in_use_ = 0;
  std::pair<std::uint64_t, std::uint64_t> host_span_;
};

}  // namespace warpschool::sim
