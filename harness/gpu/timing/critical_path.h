// How long a block would take if no unit were ever busy: its critical path, in cycles.
//
// Each warp has a scoreboard, which says when each register's value is ready. ptxas reorders
// instructions between two branches, so there each starts as soon as its inputs allow. A warp
// passes a branch only when it has issued all that comes before.
//
// A block's own warps do get in one another's way between two barriers, where all of them load or
// all of them compute. That cannot hide the waits of another phase, so it lengthens the path.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "gpu/timing/machine_code.h"
#include "gpu/vm/events.h"

namespace warpschool::sim {

// Only the whole sample tells how often L2 has what L1 lacks. So time is kept both ways.
struct Cycles {
  double from_l2 = 0;
  double from_dram = 0;

  Cycles operator+(Cycles other) const {
    return {from_l2 + other.from_l2, from_dram + other.from_dram};
  }
  Cycles operator+(double cycles) const { return {from_l2 + cycles, from_dram + cycles}; }
  Cycles operator*(double times) const { return {from_l2 * times, from_dram * times}; }
  template <class Change>
  [[nodiscard]] Cycles changed(Change change) const {
    return {change(from_l2), change(from_dram)};
  }
  void raise_to(Cycles other) {
    *this = {std::max(from_l2, other.from_l2), std::max(from_dram, other.from_dram)};
  }
  [[nodiscard]] double blend(double dram_share) const {
    return from_l2 + (from_dram - from_l2) * dram_share;
  }
};

// Serves one block after another.
class CriticalPath {
 public:
  explicit CriticalPath(const Speeds& speeds) : speeds_(speeds) {}

  void issue(const Place& place, const MachineCost& cost);
  // The instruction just issued holds its warp up for `passes`, and has its results after
  // `latency`.
  void wait_for_memory(const Place& place, double passes, Cycles latency);
  // Its warp can do nothing else for this long.
  void hold_up(const Place& place, double cycles);
  void meet_at_barrier();
  // The copy engine takes this long over the instruction just issued, and its bytes then need
  // `latency`.
  void start_copy(const Place& place, double cycles, Cycles latency);
  // Only of the block's own threads, and its own barriers.
  void follow_phase(const PhaseEvent& event);
  // Returns the block's time.
  Cycles finish();

 private:
  // A load cannot pass a store that may be to the same place. Those at other offsets from the same
  // register are not.
  struct Stores {
    Cycles all;
    Cycles from_other_bases;
    std::uint32_t base = 0;
    std::int64_t low = 0;  // of the offsets of those from `base`
    std::int64_t high = 0;
  };
  // What is asked of each unit of a multiprocessor.
  enum Unit : std::uint8_t { kIssue, kL1, kFp64, kInteger, kSpecial, kTensor, kCount };
  using Work = AmountsBy<Unit>;

  struct WarpClock {
    Cycles issued;       // when all so far have been
    Cycles last_branch;  // nothing starts before this
    Cycles started;      // the last instruction
    Stores global_stores;
    Stores shared_stores;
    Cycles copies;                   // when all asynchronous ones so far have arrived
    std::deque<Cycles> copy_groups;  // likewise, for each group that is still awaited
    Cycles products;                 // these two are the same for wgmma
    std::deque<Cycles> product_groups;
    std::optional<Cycles> waiting_since;  // its tries at a barrier take no time of their own
    unsigned turns = 0;
    std::vector<std::vector<Cycles>> ready;  // by depth of call, and register row
  };

  struct Phases {
    Cycles last_arrival;
    Cycles last_end;
  };

  void follow_products(WarpClock& warp, const Place& place, const MachineCost& cost) const;
  static void order_after_stores(WarpClock& warp, const Instruction& step);
  // For an instruction that may change the register that the stores' offsets count from.
  static void follow_base(Stores& stores, const Place& place);
  static void follow_copies(WarpClock& warp, const Place& place);

  // Returns when its last warp has issued everything.
  Cycles end_phase();

  const Speeds& speeds_;
  Cycles phase_start_;
  Work phase_work_;
  Work block_work_;
  Cycles time_alone_;  // of the phases so far, if the block had its multiprocessor to itself
  // Time never goes back, so the scoreboards need no clearing for the next block.
  Cycles start_;
  std::array<WarpClock, kWarpSize> warps_;
  unsigned warps_used_ = 0;
  Cycles engine_free_;
  std::map<Address, Phases> barriers_;
  std::map<TaskId, Cycles> arrivals_;  // of the copies that report to those
};

}  // namespace warpschool::sim
