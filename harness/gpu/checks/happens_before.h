// Which earlier accesses a thread is ordered after, whatever schedule the threads happened to have.
//
// Each block has a clock that ticks at every synchronisation, and an access is stamped with it.
// A barrier then costs one number, and __syncwarp a small table. Order through atomics would need
// a clock of all threads for every thread, so it is kept by reference: a flag or a lock is a
// Channel with a log of what has been released into it, and a thread holds only how much of each
// log it has acquired.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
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

class Channel;
// For each channel, the version that has been acquired.
using Knowledge = std::map<const Channel*, std::uint32_t>;

// All that a thread had done, or was ordered after, at a fence.
struct Snapshot {
  std::vector<std::pair<std::uint64_t, Time>> times;  // by block, warp or thread
  Knowledge known;
};

class Channel {
 public:
  void release(const Snapshot& snapshot);
  void acquire_into(Knowledge& known) const;
  // Whether `known` leads to a release that covers `stamp`.
  static bool covers(const Knowledge& known, const Stamp& stamp);

 private:
  // Rising values, each with the version that brought it.
  using Log = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  void append(Log& log, std::uint32_t value) const;
  static std::uint32_t value_at(const Log& log, std::uint32_t version);

  std::uint32_t version_ = 0;
  std::unordered_map<std::uint64_t, Log> times_;
  std::map<const Channel*, Log> inherited_;
};

// The channels of one launch and its children. They outlive the blocks that released into them.
struct Channels {
  static constexpr std::uint32_t kEveryBlock = ~0U;

  std::map<std::pair<std::uint64_t, std::uint32_t>, Channel> by_address_and_block;
  std::map<std::uint64_t, Channel> by_child;
};

class BlockOrder {
 public:
  void start(const Block& block, Channels& channels);
  [[nodiscard]] bool started() const { return channels_ != nullptr; }
  [[nodiscard]] Time now() const { return clock_; }
  // Whether nothing but the last block barrier orders any two of its threads.
  [[nodiscard]] bool only_barriers() const { return only_barriers_; }

  // A read also precedes whatever follows a shuffle or a vote that its thread took part in.
  [[nodiscard]] bool precedes(const Stamp& earlier, bool was_read, unsigned warp,
                              unsigned lane) const;

  void block_barrier();
  void lanes_meet(unsigned warp, Mask lanes, bool orders_memory);
  void fence(unsigned warp, unsigned lane, Scope scope);
  // Acquires for a read and releases for a write, of an atomic or volatile access.
  void synchronise(const Access& access, unsigned lane, bool releases);
  void release_to(Channel& channel, unsigned warp, unsigned lane);
  void acquire_from(const Channel& channel, unsigned warp, unsigned lane);
  Channel& barrier_channel(unsigned barrier);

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
    Knowledge known;
    Fences fences;
    bool fenced_since_meeting = false;
  };
  struct WarpOrder {
    LaneTable synced;
    LaneTable met;
    std::unique_ptr<PerLane<ThreadOrder>> threads;
  };

  ThreadOrder& thread(unsigned warp, unsigned lane);
  Snapshot snapshot(unsigned warp, unsigned lane);
  void share_among(unsigned warp, Mask lanes);

  Channels* channels_ = nullptr;
  std::uint32_t serial_ = 0;
  Time clock_ = 0;
  Time barrier_time_ = 0;
  bool only_barriers_ = true;
  bool fenced_since_barrier_ = false;
  Knowledge known_;
  std::shared_ptr<const Snapshot> block_fence_;
  std::vector<WarpOrder> warps_;
};

}  // namespace warpschool::sim
