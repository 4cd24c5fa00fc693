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
#include "gpu/vm/attachments.h"
#include "gpu/vm/definedness.h"
#include "gpu/vm/host.h"
#include "gpu/vm/producers.h"
#include "schema/reasons.h"

namespace warpschool::sim {

struct Block;

// A call that made or freed something: on the host, or in a kernel.
struct Call {
  std::string_view function;
  HostTrace trace;
  SiteId site = 0;
  bool is_on_host = false;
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
  std::string name;  // of a variable, or of memory that is lent
  Call made_by;
  Call freed_by;
  bool freed = false;
  bool is_graphs = false;        // a node allocates it, afresh at each launch
  bool is_lent = false;          // see command::Lend
  unsigned flags = 0;            // as the program gave them
  std::uint64_t serial = 0;      // how many were made before it
  const Block* owner = nullptr;  // of shared memory
  MemoryProducers producers;
  Attachments attachments;

  [[nodiscard]] bool is_shared() const { return kind >= kStaticShared; }
  [[nodiscard]] bool is_remote_to(const Block& block) const {
    return owner != nullptr && owner != &block;
  }
  [[nodiscard]] bool host_visible() const { return kind >= kManaged && kind <= kRegistered; }
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t count) const {
    return address - base <= size && count <= size - (address - base);
  }

  // The host writes managed and pinned memory unseen: whatever no longer holds poison, it wrote.
  void notice_host_writes(std::uint64_t offset, std::uint64_t count);
};

// What is mapped for pinned or managed memory. The rest of its last page is poison, in which the
// host's overruns leave a mark.
constexpr std::uint64_t mapped_size(std::uint64_t size) {
  return (std::max<std::uint64_t>(size, 1) + kMappingGranule - 1) / kMappingGranule *
         kMappingGranule;
}

// Whether the aligned four bytes around `byte` are all poison, which no data is by chance.
bool in_poisoned_word(const std::uint8_t* byte);

// More than any card has.
inline constexpr std::uint64_t kLargestAllocation = (1ULL << 38U) - 1;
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
  explicit Memory(Host& host) : host_(host) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  // Returns null when the host has no more to give. Fresh memory is poisoned and undefined.
  Allocation* allocate(Allocation::Kind kind, std::uint64_t size, Call call);
  // For the host's own memory. The bytes are a copy, which a Pager must keep in step.
  Allocation* adopt(Address address, std::uint64_t size, Call call);
  void free(Allocation& allocation, Call call);
  // Gives linear memory that has been freed new bytes at its old address, as a graph's launch does.
  void allocate_again(Allocation& allocation);

  // Whether no live allocation has any of these bytes.
  bool is_free(Address address, std::uint64_t size);
  // The live allocation that holds `address`.
  Allocation* find(std::uint64_t address);
  // The allocation, freed or not, that `address` is in or has strayed from.
  Allocation* nearest(std::uint64_t address) {
    return nearest(address, (address >> 20U) * kGoldenRatio >> 58U);
  }
  // The same, and quicker for a caller whose `hint` usually comes with one allocation.
  Allocation* nearest(std::uint64_t address, std::size_t hint) {
    Allocation*& recent = recent_[hint % recent_.size()];
    if (recent != nullptr && address - recent->base < recent->size && !recent->freed) return recent;
    return recent = search_near(address);
  }

  [[nodiscard]] const std::map<std::uint64_t, Allocation*>& live() const { return live_; }
  [[nodiscard]] std::uint64_t bytes_in_use() const { return bytes_in_use_; }
  [[nodiscard]] std::uint64_t bytes_registered() const { return bytes_registered_; }
  [[nodiscard]] bool has_room(std::uint64_t size, std::uint64_t limit) const {
    return size <= limit - std::min(limit, bytes_in_use_);
  }
  [[nodiscard]] std::uint64_t next_serial() const { return allocations_.size(); }
  [[nodiscard]] bool has_host_visible() const { return host_visible_ > 0; }

 private:
  static constexpr std::uint64_t kArenaStart = 0x2000'0000'0000;
  static constexpr std::uint64_t kArenaEnd = 0x5000'0000'0000;

  Allocation* search_near(std::uint64_t address);
  std::uint64_t next_address(std::uint64_t size);
  Allocation* keep(Allocation allocation, Call call);

  Host& host_;
  std::deque<Allocation> allocations_;  // freed ones stay, to explain a later use
  std::map<std::uint64_t, Allocation*> all_;
  std::map<std::uint64_t, Allocation*> live_;
  static constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  std::array<Allocation*, 64> recent_{};  // by a hint or a Fibonacci hash, in front of those two
  std::uint64_t next_ = kArenaStart;
  std::uint64_t bytes_in_use_ = 0;
  std::uint64_t bytes_registered_ = 0;
  std::uint64_t host_visible_ = 0;  // live allocations
};

}  // namespace warpschool::sim
