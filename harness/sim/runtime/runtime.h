// The stand-in CUDA runtime: the state that all its functions share, and the frame they run in.
//
// Each API function is a body passed to `api`, which takes the lock, honours a sticky error, and
// turns a thrown Refusal into the GPU's own error code and a finding at the caller's line.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "sim/checks/activity.h"
#include "sim/checks/checkers.h"
#include "sim/checks/counters.h"
#include "sim/exec/machine.h"
#include "sim/runtime/timelines.h"

namespace warpschool::sim {

struct Runtime;
struct Graph;

// A call that a GPU would refuse.
struct Refusal {
  cudaError_t code;
  FindingBuilder builder;
  Evidence evidence;
};

// Something for a stream to do: at once, or from a graph as often as that is launched.
struct Work {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  Call call;
  std::function<void(Runtime&)> perform;
  // What a graph's node gives back when asked, or acts on itself.
  std::variant<std::monostate, Launch, cudaMemsetParams, cudaMemcpy3DParms, cudaHostNodeParams,
               Event*, std::shared_ptr<Graph>>
      subject;
};

// The objects behind one kind of handle. A handle is its object's address.
template <class T>
class Handles {
 public:
  T& make() {
    auto made = std::make_shared<T>();
    return *(objects_[made.get()] = made);
  }
  T* find(const void* handle) const {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second.get();
  }
  void destroy(const T& object) { objects_.erase(&object); }

 private:
  std::unordered_map<const void*, std::shared_ptr<T>> objects_;
};

// A copy to the host that carried bytes which nothing had written.
struct UndefinedDownload {
  std::uint64_t size = 0;
  const Allocation* source = nullptr;
  std::uint64_t source_offset = 0;
  Call call;
  SiteId read_at = 0;  // where a kernel read them, if it copied them there
};

struct Runtime {
  Runtime();

  // The API call in progress, with its place in the program.
  const Call& call();

  // A finding whose first site is the call in progress.
  FindingBuilder start_finding(FindingId id);
  // Fills in the function's name.
  [[noreturn]] void refuse(cudaError_t code, evidence::CallRefused why,
                           FindingId id = FindingId::kRuntimeError);
  void require(bool condition, CallFault fault, cudaError_t code = cudaErrorInvalidValue) {
    if (!condition) refuse(code, {fault});
  }
  void require_device(int device) {
    require(device == 0, CallFault::kUnknownDevice, cudaErrorInvalidDevice);
  }
  // Stores one of a call's results.
  template <class T, class Value>
  void give(T* result, const Value& value) {
    require(result != nullptr, CallFault::kNullResult);
    *result = static_cast<T>(value);
  }

  Stream& stream(cudaStream_t handle);
  Event& event(cudaEvent_t handle);
  // Runs `work`, or records it if the stream is being captured.
  void submit(Stream& stream, Work work);
  void run(const Operation& operation, const Work& work);
  // Throws the error of a kernel that has failed since the last wait.
  void wait_for(const StreamClock& clock);
  void wait_for(Stream& stream);

  template <class T>
  T& state() {
    return attachments.get<T>();
  }

  std::recursive_mutex mutex;
  Machine machine;
  Findings findings;
  Activity activity;
  Profiler profiler;
  std::vector<Checker> checkers;
  Timelines timelines;
  Handles<Event> events;
  Attachments attachments;  // what only one file needs
  bool skip_kernels = false;
  cudaError_t fault = cudaSuccess;  // of a kernel; the program learns of it when it next waits
  bool fault_is_known = false;
  std::map<std::uint64_t, UndefinedDownload> undefined_downloads;  // by host address
  Call current_call;
  Call last_launch;
};

// Made on first use and never destroyed: programs call CUDA from their static destructors.
Runtime& runtime();

// The calling thread's last error.
cudaError_t& last_error();

// Set while a `_ptsz` function runs, for which stream 0 is the calling thread's own.
bool& uses_per_thread_stream();

enum class AfterFault : std::uint8_t { kFails, kWorks };

cudaError_t run_api(std::string_view function, AfterFault after_fault,
                    void (*invoke)(const void*, Runtime&), const void* body);

template <class Body>
cudaError_t api(std::string_view function, const Body& body,
                AfterFault after_fault = AfterFault::kFails) {
  return run_api(
      function, after_fault,
      [](const void* erased, Runtime& rt) { (*static_cast<const Body*>(erased))(rt); }, &body);
}

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

}  // namespace warpschool::sim
