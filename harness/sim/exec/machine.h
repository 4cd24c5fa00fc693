// The simulated GPU: its memory, its program, and whoever is watching it run.
#pragma once

#include <csignal>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "protocol/environment.h"
#include "sim/exec/events.h"

namespace warpschool::sim {

// Thrown where the simulator could go on but has been told not to.
class LimitReached : public std::runtime_error {
 public:
  LimitReached(const Limit& which, const std::string& what)
      : std::runtime_error(what), limit(&which) {}

  const Limit* limit;
};

// Thrown once observers have been told of a kernel that will never end.
class Stalled : public std::exception {};

struct Settings {
  Card card;
  std::uint64_t max_instructions = kInstructionLimit.standard;
  std::uint64_t max_threads = kThreadLimit.standard;
  std::uint64_t max_call_depth = kCallDepthLimit.standard;
  std::uint64_t max_memory = kMemoryLimit.standard << 20U;
  std::uint64_t jobs = 1;
  bool follow_undefined = true;
  bool counting = false;
  bool show_progress = false;
  std::string toolkit_include;
};

struct Machine {
  explicit Machine(Settings chosen)
      : settings(std::move(chosen)), program(memory, settings.card, settings.toolkit_include) {}

  [[nodiscard]] const Card& card() const { return settings.card; }

  // Why a GPU would refuse this launch, or nothing if it would not.
  std::string refusal(const Launch& launch);

  // Runs a launch and all its children to their end.
  DeviceError run(const Launch& launch);

  void flush_printed();

  void add_observer(Observer& observer);

  void tell_of(const Access& access) const {
    for (Observer* observer : watchers[access.allocation->kind]) observer->on_access(access);
  }

  template <class... Parameters, class... Arguments>
  void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    for (Observer* observer : observers) (observer->*event)(arguments...);
  }

  Settings settings;
  Memory memory;
  Program program;
  Origins origins;
  FramePool frames;
  std::vector<Observer*> observers;
  std::array<std::vector<Observer*>, Allocation::kKinds> watchers;  // of each kind of memory
  std::function<std::uint64_t()> count_findings;  // how often observers have recorded one
  std::string printed;  // by kernels, and not yet passed to standard output
  std::uint64_t heap_limit = 8U << 20U;
  std::uint64_t heap_in_use = 0;
  std::uint64_t clock = 0;  // warp instructions run, which stands in for time
  std::uint32_t next_serial = 0;
  std::uint64_t child_launches = 0;
  SiteId stopped_at = 0;       // the line to blame for what was thrown
  bool was_cut_short = false;  // some threads of the last grid never ran
  volatile std::sig_atomic_t in_kernel = 0;
  volatile std::sig_atomic_t time_is_up = 0;
};

}  // namespace warpschool::sim
