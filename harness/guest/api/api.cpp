// The path that every call takes, and how it waits.
#include "guest/api/api.h"

#include <utility>

#include "guest/host_functions.h"
#include "guest/host_threads.h"

namespace warpschool::guest {
namespace {

#define HOLD_TO_HEADER(name, number) static_assert(cudaError##name == (number));
WARPSCHOOL_EACH_ERROR(HOLD_TO_HEADER)
#undef HOLD_TO_HEADER

using Clock = std::chrono::steady_clock;

// Between two tries of a command that waits, other threads get a turn.
constexpr std::chrono::microseconds kPauseWhileBusy{100};
constexpr std::chrono::milliseconds kPauseWhileBlocked{2};
// A kernel that spins on device memory can be released only by more work. Other threads that have
// issued none for so long are taken to be idle, as a pool's are.
constexpr std::chrono::seconds kPatienceWithThreads{3};
// So that a quick host function has always ended by the next query.
constexpr std::chrono::milliseconds kPatienceWithHostFunctions{20};

// Some versions of the headers rename a function, as cudaGetDeviceProperties_v2.
std::string_view public_name(std::string_view function) {
  if (!this_thread().called_as.empty()) function = this_thread().called_as;
  return function.substr(0, function.rfind("_v"));
}

// The device would ask for these ones' traces in any case.
bool needs_trace(const command::Any& body) {
  const auto* enqueue = body.as<command::Enqueue>();
  if (enqueue != nullptr) return !std::holds_alternative<work::RecordEvent>(enqueue->work);
  return body.is<command::Allocate, command::Free, command::LaunchGraph>();
}

[[gnu::constructor]] void open_device() { client().defer(command::Open{CUDART_VERSION}); }

}  // namespace

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

Caller::Caller(std::string_view function)
    : call_{.function = std::string(public_name(function)),
            .is_counted = !function.empty(),
            .thread = address_of(&this_thread()),
            .thread_mode = this_thread().capture_mode} {}

void Caller::place_at(std::string_view function, HostTrace trace) {
  finish();
  call_.function = function;
  call_.trace = std::move(trace);
}

DeviceCommand Caller::command_for(command::Any body) {
  if (call_.trace.empty() && needs_trace(body)) call_.trace = capture_trace();
  DeviceCommand command{std::move(body), call_};
  command.call.clocks = clocks_of_this_thread();
  call_.is_counted = false;
  return command;
}

DeviceReply Caller::exchange_until_done(DeviceCommand& command) {
  std::uint64_t work_seen = 0;
  Clock::time_point last_work;
  for (;; command.call.is_counted = false) {
    const bool has_news = link_.work_issued != work_seen || last_work == Clock::time_point();
    DeviceReply reply = link_.exchange(command);
    if (reply.progress == Progress::kDone) return reply;
    if (has_news) last_work = Clock::now();
    work_seen = link_.work_issued;
    if (is_service_thread() && reply.progress == Progress::kWaitsForHostFunction)
      refuse(CallFault::kWaitsInHostFunction, Status::kNotPermitted);
    const bool others_are_idle = reply.progress == Progress::kSpinsOnDeviceMemory &&
                                 Clock::now() - last_work > kPatienceWithThreads;
    command.call.is_host_stuck = reply.progress >= Progress::kSpinsOnDeviceMemory &&
                                 (others_are_idle || !has_other_threads());
    link_.changed.wait_for(
        lock_, reply.progress == Progress::kBusy ? kPauseWhileBusy : kPauseWhileBlocked);
  }
}

answer::Any Caller::send(command::Any body) {
  DeviceCommand command = command_for(std::move(body));
  if (link_.try_to_post(command)) return {};
  DeviceReply reply = exchange_until_done(command);
  if (reply.status == Status::kNotReady && !reply.due.empty())
    link_.changed.wait_for(lock_, kPatienceWithHostFunctions, [&] { return link_.due.empty(); });
  if (reply.status != Status::kSuccess) throw CallFailed{reply.status};
  return std::move(reply.answer);
}

void Caller::post(command::Any body) { link_.post(command_for(std::move(body))); }

Address Caller::enqueue(cudaStream_t handle, work::Any work, bool is_asynchronous) {
  return ask<Address>(command::Enqueue{stream(handle), std::move(work), is_asynchronous});
}

void Caller::finish() {
  if (call_.is_counted) post(command::Note{});
}

void Caller::refuse(CallFault fault, Status status) { refuse(command::Refuse{status, fault}); }

void Caller::refuse(command::Refuse refusal) {
  const Status status = refusal.status;
  link_.exchange(command_for(std::move(refusal)));
  throw CallFailed{status};
}

void Caller::report_unsupported(std::string feature) {
  send(command::ReportUnsupported{std::move(feature)});
  // The device has halted, so this process has ended.
  std::abort();
}

Handle Caller::stream(cudaStream_t handle) {
  ThreadState& thread = this_thread();
  if (handle == cudaStreamPerThread || (handle == nullptr && thread.means_own_stream)) {
    if (thread.own_stream == 0)
      thread.own_stream = ask<Handle>(command::CreateStream{.is_threads_own = true});
    return thread.own_stream;
  }
  return handle == cudaStreamLegacy ? kDefaultStream : address_of(handle);
}

const answer::Description& Caller::description() {
  static const auto& kKnown =
      *new answer::Description(ask<answer::Description>(command::Open{CUDART_VERSION}));
  return kKnown;
}

cudaError_t run_api(std::string_view function, AfterFault after_fault,
                    void (*invoke)(const void*, Caller&), const void* body) {
  Caller caller(function);
  this_thread().has_used_runtime |= this_thread().called_as.empty();
  Status status = after_fault == AfterFault::kFails ? client().sticky_error : Status::kSuccess;
  try {
    if (status == Status::kSuccess) invoke(body, caller);
  } catch (const CallFailed& failed) {
    status = failed.status;
  }
  caller.finish();
  const auto code = static_cast<cudaError_t>(status);
  // Work that is not ready is no error.
  if (code != cudaSuccess && code != cudaErrorNotReady) this_thread().last_error = code;
  return code;
}

cudaError_t api_command(std::string_view function, command::Any body) {
  return api(function, [&](Caller& caller) { caller.send(std::move(body)); });
}

}  // namespace warpschool::guest

// Each function of NVIDIA's that a program names and the simulator lacks is linked to a call of
// this, so that it stops only a program that reaches it.
extern "C" void warpschoolLacksFunction(const char* name) {
  warpschool::guest::Caller().report_unsupported("`" + std::string(name) + "`");
}
