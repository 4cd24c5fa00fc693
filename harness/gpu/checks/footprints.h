// The bytes of one allocation that the operations of one timeline have touched, and how.
//
// Each of those operations follows the one before, so whatever is ordered after a byte's last
// access is ordered after its earlier ones. Those are dropped from time to time, and memory stays
// in proportion to the bytes however many operations there are.
#pragma once

#include <deque>
#include <memory>

#include "gpu/checks/byte_set.h"
#include "gpu/vm/events.h"

namespace warpschool::sim {

// Those that write come first, as they make the better finding.
enum Way : std::uint8_t {
  kStores,
  kCopiesTo,  // a copy, a memset or a host function, any of which may be setting a flag
  kUpdates,   // an atomic of the device's scope
  kSignals,   // a volatile store, or an atomic one
  kLoads,
  kPolls,     // an atomic load, or a volatile one whose value is tested
  kReleases,  // flags that were set after a fence, which are in another way too
  kHostReads,
  kHostWrites,
};
inline constexpr std::size_t kKeptWays = kHostReads;

struct Footprint {
  std::shared_ptr<const Operation> operation;
  std::array<ByteSet, kKeptWays> bytes;
  std::array<SiteId, kKeptWays> sites{};  // the first line of a kernel to touch in each way
};

struct Conflict {
  const Footprint* footprint = nullptr;
  Way way = kLoads;
};

class Footprints {
 public:
  // That of the timeline's latest operation.
  Footprint& footprint_of(const std::shared_ptr<const Operation>& operation);

  [[nodiscard]] bool empty() const { return footprints_.empty(); }
  [[nodiscard]] bool has_any_after(const StreamClock& clock) const {
    return !empty() && !footprints_.back().operation->is_before(clock);
  }
  // The first operation that `clock` does not count, and that touched these bytes in one of `ways`.
  Conflict find(std::uint64_t offset, std::uint64_t size, Mask ways, const StreamClock& clock);
  void forget(const StreamClock& clock);

 private:
  static constexpr std::size_t kFewestToCompact = 8;

  void compact();

  std::deque<Footprint> footprints_;
  std::size_t compact_at_ = kFewestToCompact;
  // At least the bytes of the first `merged_` footprints, for a quick no.
  std::array<ByteSet, kKeptWays> all_;
  std::size_t merged_ = 0;
};

}  // namespace warpschool::sim
