// The frame in which each function of the CUDA runtime's API runs.
//
// A function is a body passed to `api`. The body turns its arguments into commands, and the
// device's answers into results. The device does the checking, apart from pointers that only mean
// something in this process.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>
#include <utility>

#include "guest/client.h"

namespace warpschool::guest {

// Unwinds a call that fails. The device has made any finding.
struct CallFailed {
  Status status;
};

// One call in progress. It holds the client's lock, except while it waits.
class Caller {
 public:
  // Without a function, it is not counted as a call.
  explicit Caller(std::string_view function = {});

  // Sends the command until it is done. Throws CallFailed.
  answer::Any send(command::Any body);
  template <class Answer>
  Answer ask(command::Any body) {
    return std::get<Answer>(send(std::move(body)));
  }
  void post(command::Any body);
  Address enqueue(cudaStream_t stream, work::Any work, bool is_asynchronous = true);
  // Has the call counted, if no command has yet.
  void finish();

  [[noreturn]] void refuse(CallFault fault, Status status = Status::kInvalidValue);
  [[noreturn]] void refuse(command::Refuse refusal);
  [[noreturn]] void report_unsupported(std::string feature);
  void require(bool condition, CallFault why_not, Status status = Status::kInvalidValue) {
    if (!condition) refuse(why_not, status);
  }
  void require_argument(bool is_valid, const char* name) {
    if (!is_valid) refuse({.fault = CallFault::kBadArgument, .name = name});
  }
  void require_device(int device) {
    require(device == 0, CallFault::kUnknownDevice, Status::kInvalidDevice);
  }
  // Stores one of the call's results.
  template <class T, class Value>
  void store(T* result, const Value& value) {
    require(result != nullptr, CallFault::kNullResult);
    *result = static_cast<T>(value);
  }
  // Stores the handle that answers the command.
  template <class T>
  void store_handle(T** result, command::Any body) {
    store(result, nullptr);
    *result = reinterpret_cast<T*>(ask<Handle>(std::move(body)));
  }

  Handle stream(cudaStream_t handle);
  const answer::Description& description();
  // For a call whose place in the program was taken earlier.
  void place_at(std::string_view function, HostTrace trace);

 private:
  DeviceCommand command_for(command::Any body);
  DeviceReply exchange_until_done(DeviceCommand& command);

  Client& link_ = client();
  std::unique_lock<std::recursive_mutex> lock_{link_.mutex};
  ApiCall call_;
};

// Of the calling thread.
struct ThreadState {
  cudaError_t last_error = cudaSuccess;
  CaptureMode capture_mode = CaptureMode::kGlobal;
  bool means_own_stream = false;  // by stream 0, as a `_ptsz` function does
  Handle own_stream = 0;
  std::string_view called_as;     // the library's function on whose behalf the runtime is called
  bool has_used_runtime = false;  // which gives the driver's API a context
};
ThreadState& this_thread();

enum class AfterFault : std::uint8_t { kFails, kWorks };

cudaError_t run_api(std::string_view function, AfterFault after_fault,
                    void (*invoke)(const void*, Caller&), const void* body);

template <class Body>
cudaError_t api(std::string_view function, const Body& body,
                AfterFault after_fault = AfterFault::kFails) {
  return run_api(
      function, after_fault,
      [](const void* erased, Caller& caller) { (*static_cast<const Body*>(erased))(caller); },
      &body);
}

// For a function of a library, whose body calls the runtime. Findings name that function, and the
// runtime's last error stays as it was.
template <class Body>
cudaError_t on_behalf_of(std::string_view function, const Body& body) {
  ThreadState& thread = this_thread();
  const cudaError_t last_error = thread.last_error;
  const std::string_view outer = std::exchange(thread.called_as, function);
  const cudaError_t code = body();
  thread.called_as = outer;
  thread.last_error = last_error;
  return code;
}

// For a function that is one command.
cudaError_t api_command(std::string_view function, command::Any body);

}  // namespace warpschool::guest
