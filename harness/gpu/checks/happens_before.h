// Happens-before within a launch: which earlier accesses a thread is ordered after, whatever
// schedule the threads happened to have. The relation is Lamport's ("Time, clocks, and the ordering
// of events in a distributed system", 1978), built from the synchronisation that the PTX manual's
// "Memory Consistency Model" defines.
//
// A vector clock with an entry for every thread, held by every thread, would not fit in memory. So:
// - Each block has one clock, which ticks at every synchronisation, and an access is stamped with
//   it. A barrier then costs one number, and __syncwarp a small table.
// - A flag or a lock is a synchronisation object with a log of what has been released into it. A
//   thread's vector clock has an entry for each object, which says how much of the log it acquired.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "gpu/vm/events.h"

namespace warpschool::sim {

using Time = std::uint32_t;

// One thread at one time.
struct Stamp {
  std::uint32_t block = 0;
  Time time = 0;
  unsigned warp = 0;
  unsigned lane = 0;
};

class SyncObject;
// How surely a thread has taken in a release. By the manual, seeing a flag is not enough: an
// "acquire pattern" is a read and then a fence, of a scope that takes in the other thread.
enum Level : std::uint8_t { kObserved, kAcquiredInBlock, kAcquired, kLevels };
// For each synchronisation object, the version that has been taken in at each level.
using VectorClock = std::map<const SyncObject*, std::array<std::uint32_t, kLevels>>;

// What orders a thread after an earlier access.
enum class Relation : std::uint8_t {
  kNone,
  kFlagAlone,  // a release that it has seen, with no fence since
  kFlagAndFence,
  kWithinBlock,  // program order or a barrier
};

// All that a thread had done, or was ordered after, at a fence.
struct Snapshot {
  std::vector<std::pair<std::uint64_t, Time>> times;  // by block, warp or thread
  VectorClock acquired;
};

class SyncObject {
 public:
  void release(const Snapshot& snapshot);
  void acquire_into(VectorClock& acquired, Level level = kAcquired) const;
  // For a barrier with phases. A wait takes in only what was released before its phase ended.
  void end_phase() { ended_version_ = version_; }
  void acquire_phase_into(VectorClock& acquired) const { acquired[this].fill(ended_version_); }
  // Whether `acquired` leads to a release that covers `stamp`.
  static bool covers(const VectorClock& acquired, const Stamp& stamp, Level level);

 private:
  // Rising values, each with the version that brought it.
  using Log = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  void append(Log& log, std::uint32_t value) const;
  static std::uint32_t value_at(const Log& log, std::uint32_t version);

  std::uint32_t version_ = 0;
  std::uint32_t ended_version_ = 0;
  std::unordered_map<std::uint64_t, Log> times_;
  std::map<const SyncObject*, Log> inherited_;
};

// Those of one launch and its children. They outlive the blocks that released into them.
struct SyncObjects {
  static constexpr std::uint32_t kEveryBlock = ~0U;

  std::map<std::pair<std::uint64_t, std::uint32_t>, SyncObject> by_address_and_block;
  std::map<std::uint64_t, SyncObject> by_child;
  // What winning compare-and-swaps have expected. If it varies, they may be taking fixed turns.
  std::optional<std::uint64_t> free_value;
  bool has_turns = false;
};

// The order as the threads of one block see it.
class HappensBefore {
 public:
  void start(const Block& block, SyncObjects& objects);
  [[nodiscard]] bool started() const { return objects_ != nullptr; }
  [[nodiscard]] Time now() const { return clock_; }
  // Whether nothing but the last block barrier orders any two of its threads.
  [[nodiscard]] bool only_barriers() const { return only_barriers_; }
  // The time of that barrier, if nothing orders its threads after other blocks' either.
  [[nodiscard]] std::optional<Time> sole_barrier() const {
    return only_barriers_ && acquired_.empty() ? std::optional(barrier_time_) : std::nullopt;
  }

  // A read also precedes whatever follows a shuffle or a vote that its thread took part in. Unless
  // the caller `asks_for_fence`, kFlagAlone may stand for kFlagAndFence too.
  [[nodiscard]] Relation relation(const Stamp& earlier, bool was_read, unsigned warp, unsigned lane,
                                  bool asks_for_fence) const;

  // Whether all that orders this thread after other blocks is one lock, which it has won itself.
  [[nodiscard]] bool follows_only_by_lock(unsigned warp, unsigned lane) const;

  // Each is a set of one warp's lanes, and is kept only in a kernel that has fences.
  struct FenceState {
    Mask just_fenced = 0;  // have not written since a fence
    Mask unfenced = 0;     // have written global memory since the last barrier and wide fence
    Mask unfenced_since_syncwarp = 0;  // and also since the whole warp last synchronised
    Mask in_lock = 0;                  // have won a compare-and-swap
    Mask lock_fenced_in_block = 0;
    Mask lock_fenced = 0;
  };
  [[nodiscard]] const FenceState& fence_state(unsigned warp) const { return warps_[warp].state; }
  void note_write(const Access& access);

  void block_barrier();
  void lanes_meet(unsigned warp, Mask lanes, bool orders_memory);
  void fence(unsigned warp, unsigned lane, Scope scope);
  // Acquires for a read and releases for a write, of an atomic or volatile access.
  void synchronise(const Access& access);
  void release_to(SyncObject& object, unsigned warp, unsigned lane);
  void acquire_from(const SyncObject& object, unsigned warp, unsigned lane,
                    Level level = kAcquired);
  SyncObject& barrier_object(unsigned barrier);
  void take_part(const PhaseEvent& event);
  // Whoever is ordered after this is ordered after the end of a task that reports to an mbarrier.
  static Stamp end_of(TaskId task) { return {task | 1U << 31U}; }

 private:
  // For each lane, the time up to which it is ordered after each other lane.
  struct LaneTable {
    Time all = 0;
    std::unique_ptr<PerLane<PerLane<Time>>> pairs;

    [[nodiscard]] Time between(unsigned lane, unsigned other) const;
    void join(Mask lanes, Time now);
  };
  using Fences = std::array<std::shared_ptr<const Snapshot>, 2>;  // of any scope, and of wide
  struct ThreadOrder {
    VectorClock acquired;
    Fences fences;
    std::uint64_t last_lock = 0;  // its address
    Time fenced_at = 0;           // with a wide scope
    bool fenced_since_meeting = false;
  };
  struct WarpOrder {
    LaneTable synced;
    LaneTable met;
    std::unique_ptr<PerLane<ThreadOrder>> threads;
    FenceState state;
  };

  void synchronise_lane(const Access& access, unsigned lane);
  ThreadOrder& thread(unsigned warp, unsigned lane);
  Snapshot snapshot(unsigned warp, unsigned lane);
  void share_among(unsigned warp, Mask lanes);
  [[nodiscard]] Snapshot what_fences_cover(Time now) const;

  SyncObjects* objects_ = nullptr;
  std::uint32_t serial_ = 0;
  Time clock_ = 0;
  Time barrier_time_ = 0;
  bool only_barriers_ = true;
  bool fenced_since_barrier_ = false;
  VectorClock acquired_;
  std::shared_ptr<const Snapshot> block_fence_;
  std::vector<WarpOrder> warps_;
};

}  // namespace warpschool::sim
