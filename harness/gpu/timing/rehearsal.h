// Counts a launch on optimised code, without running the host program again.
//
// The checkers need debug code, and the counters mean most for optimised code. So just before a
// launch runs, its optimised build is run on the same memory, watched by the profiler alone, and
// all that it did is undone.
#pragma once

#include "gpu/timing/counters.h"
#include "gpu/vm/order.h"

namespace warpschool::sim {

class UndoLog;

// While this lives, the machine has none of its observers, counts and does not check, and all that
// it does is provisional.
class Rehearsal {
 public:
  explicit Rehearsal(Machine& machine);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

 private:
  void free_what_kernels_allocated();

  Machine& machine_;
  std::unique_ptr<UndoLog> log_;
  decltype(Machine::observers) observers_;
  decltype(Machine::watchers) watchers_;
  std::string printed_;
  bool checks_;
  bool counts_;
  std::tuple<std::uint64_t, std::uint64_t, std::uint64_t> counters_;
};

// Throws Unsupported if the optimised code cannot be run. The machine is unchanged even then.
void rehearse(Machine& machine, Profiler& profiler, Launch launch, Shuffler shuffler);

}  // namespace warpschool::sim
