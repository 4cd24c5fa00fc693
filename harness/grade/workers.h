// Forked copies of this process, so that an answer which crashes or stalls the judging itself takes
// only its own copy with it.
#pragma once

#include <cstddef>
#include <functional>

#include "os/forked_workers.h"

namespace warpschool {

// Those that are left at the end are interrupted, and waited for.
class Workers {
 public:
  void start(const std::function<void()>& work);
  bool any_running() const { return forked_.any_running(); }

  // Waits a moment, and returns how many have crashed. Throws an Error if one of them threw.
  std::size_t wait_briefly();

 private:
  ForkedWorkers forked_{SIGTERM};
};

// In a worker: crash it after this much more of its own processor time.
void limit_own_time(int seconds);

// Returns early, by throwing, on Ctrl-C.
void pause_for(double seconds);

}  // namespace warpschool
