// What the handlers of commands share: the device's parts, and the ways in which a command can end.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "gpu/checks/order_digests.h"
#include "gpu/checks/streams.h"
#include "gpu/device/graph.h"
#include "gpu/device/host_access.h"
#include "gpu/device/provenance.h"
#include "gpu/device/registered_memory.h"
#include "gpu/device/registry.h"
#include "gpu/device/scheduler.h"
#include "gpu/device/timelines.h"
#include "gpu/timing/activity.h"
#include "gpu/timing/counters.h"

namespace warpschool::sim {

// A handler throws one of these three, unless its command succeeds.

// A call that a GPU would refuse.
struct Refusal {
  Status status;
  FindingBuilder builder;
  Evidence evidence;
};

// An error code that is no new mistake.
struct Failure {
  Status status;
};

// The command has to wait, and has changed nothing.
struct Unfinished {
  Progress progress;
};

struct DeviceState {
  static constexpr Handle kFirstHandle = 0x1000;  // clear of the API's own constants

  DeviceState(Card card, DeviceConfig config, Host& host, Platform& platform, Sink its_sink);

  void begin(const ApiCall& next);
  // The API call in progress, with its place in the program.
  const Call& call();
  [[nodiscard]] std::string function() const { return std::string(call_.function); }
  Handle new_handle() { return last_handle_ += alignof(std::max_align_t); }

  // A finding whose first site is the call in progress.
  FindingBuilder start_finding(FindingId id);
  // Sends a finding about the host, after those of the work that it had queued by then.
  void report(FindingBuilder builder, Evidence evidence);
  [[noreturn]] void refuse(Status status, evidence::CallRefused why,
                           FindingId id = FindingId::kRuntimeError);
  void require(bool condition, CallFault why_not, Status status = Status::kInvalidValue) {
    if (!condition) refuse(status, {why_not});
  }

  Stream& stream(Handle handle);
  Event& event(Handle handle);

  // Queues `work`, or records it if the stream is being captured.
  void submit(Stream& stream, Work work);
  // Runs all up to `clock`, or throws Unfinished. The host does not learn of it.
  void run_up_to(const StreamClock& clock);
  // The same as a wait of the host's. It throws the error of any kernel that has failed.
  void wait_for(const StreamClock& clock);

  // Sends what has been found. No later command does anything.
  void halt();

  Sink sink;
  Machine machine;
  Findings findings;
  std::vector<Checker> checkers;
  StreamChecker stream_checker{findings};
  OrderDigester order_digester;
  DataFlow data_flow{machine};
  OutputTracer output_tracer{data_flow};
  Activity activity{machine.config.follows_data};
  Profiler profiler;
  Predictor predictor{machine};

  Registry registry{machine};
  RegisteredMemory registered{machine};
  Timelines timelines;
  Scheduler scheduler{*this};
  std::map<Handle, Event> events;
  std::map<Handle, std::shared_ptr<Graph>> graphs;  // those that the program has handles to
  std::map<Handle, Executable> executables;
  HostView host_view;

  ApiCall caller;           // without its function and its trace, which call() has
  bool has_waited = false;  // in the call in progress
  int runtime_version = 0;
  Status fault = Status::kSuccess;  // of a kernel; the program learns of it when it next waits
  bool fault_is_known = false;
  bool counts_optimised_build = false;
  bool has_halted = false;
  Handle first_handle_of_test = kFirstHandle;

 private:
  std::string_view intern(const std::string& function);

  Call call_;
  std::set<std::string> function_names_;
  Handle last_handle_ = kFirstHandle;
};

}  // namespace warpschool::sim
