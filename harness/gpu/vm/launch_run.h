// A launch from the host, with all the child kernels that follow from it, as a run that can be
// paused and resumed.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "gpu/vm/grid_run.h"

namespace warpschool::sim {

class LaunchRun {
 public:
  LaunchRun(Machine& machine, Launch launch, Shuffler shuffler);

  // Runs about `budget` warp instructions. Throws Stalled for a kernel that will never end.
  RunState advance(std::uint64_t budget);

  // The grid that is running. Only for a launch that has been advanced, and has not ended.
  [[nodiscard]] GridRun& running() const { return *levels_.back().current->run; }

  // Goes up with each store that changes what other threads can see.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }
  [[nodiscard]] DeviceError error() const { return error_; }
  // Whether some threads never ran.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

 private:
  struct Started {
    Launch launch;
    Grid grid;
    std::unique_ptr<GridRun> run;  // null once its own threads have ended
    std::size_t children_taken = 0;
    std::size_t tails_queued = 0;
  };

  // A launch and its tail launches, at one depth of nesting.
  struct Level {
    std::deque<Launch> queue;
    const Grid* parent = nullptr;
    std::unique_ptr<Started> current;
  };

  void start_next(Level& level);
  void take_child(Level& level);

  Machine& machine_;
  Shuffler shuffler_;
  std::deque<Level> levels_;
  std::uint32_t next_serial_ = 0;
  std::uint64_t changes_ = 0;
  DeviceError error_ = DeviceError::kNone;
  bool was_cut_short_ = false;
};

}  // namespace warpschool::sim
