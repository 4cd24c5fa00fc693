// Starting the runtime, and the path that every call and every piece of work takes.
#include "sim/runtime/runtime.h"

#include <cstdlib>

#include "gpu/ptx/unsupported.h"
#include "protocol/records.h"
#include "schema/codec.h"
#include "sim/checks/figures.h"
#include "sim/checks/trace.h"
#include "sim/runtime/graph.h"
#include "sim/runtime/host_access.h"
#include "sim/runtime/process.h"

namespace warpschool::sim {
namespace {

// Unwinds a call that meets an error which has been reported already.
struct KnownFailure {
  cudaError_t code;
};

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

std::uint64_t value_of(const Limit& limit) {
  const char* text = std::getenv(limit.variable);
  return text == nullptr ? limit.standard : std::strtoull(text, nullptr, 10);
}

Settings settings_from_environment() {
  const char* toolkit = std::getenv(kToolkitIncludeVariable);
  return {.max_instructions = value_of(kInstructionLimit),
          .max_threads = value_of(kThreadLimit),
          .max_call_depth = value_of(kCallDepthLimit),
          .max_memory = std::min<std::uint64_t>(value_of(kMemoryLimit), 1U << 20U) << 20U,
          // A trace needs every block in one process.
          .jobs = is_set(kTraceVariable) ? 1 : value_of({kJobsVariable, "", 1}),
          .follow_undefined = !is_set(kNoChecksVariable),
          .counting = is_set(kCountersVariable),
          .show_progress = is_set(kProgressVariable),
          .toolkit_include = toolkit == nullptr ? "" : toolkit};
}

// Some versions of the headers rename a function, as cudaGetDeviceProperties_v2.
std::string_view public_name(std::string_view function) {
  return function.substr(0, function.rfind("_v"));
}

cudaError_t attempt(Runtime& rt, void (*invoke)(const void*, Runtime&), const void* body) {
  try {
    invoke(body, rt);
    return cudaSuccess;
  } catch (Refusal& refusal) {
    refusal.builder.finding.returned_error = cudaGetErrorName(refusal.code);
    rt.findings.add(refusal.builder, refusal.evidence);
    return refusal.code;
  } catch (const KnownFailure& failure) {
    return failure.code;
  } catch (const Unsupported& lack) {
    stop_unsupported(rt, lack);
  } catch (const LimitReached& reached) {
    stop_at_limit(rt, reached);
  } catch (const Stalled&) {
    stop(rt);
  }
}

}  // namespace

Runtime::Runtime()
    : machine(settings_from_environment()),
      findings(machine.program, [](const Finding& finding) { send(to_record(finding)); }),
      skip_kernels(is_set(kSkipKernelsVariable)) {
  for (const auto make : kEssentialCheckers) checkers.push_back(make(findings));
  if (!is_set(kNoChecksVariable)) {
    for (const auto make : kOptionalCheckers) checkers.push_back(make(findings));
  }
  checkers.push_back(make_shared_layout_observer());
  if (is_set(kTraceVariable)) checkers.push_back(make_tracer(machine.program));
  for (const Checker& checker : checkers) machine.add_observer(*checker);
  machine.count_findings = [this] { return findings.times_added(); };
  machine.add_observer(activity);
  if (machine.settings.counting) machine.add_observer(profiler);
}

Runtime& runtime() {
  static Runtime& instance = *new Runtime;
  return instance;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

bool& uses_per_thread_stream() {
  thread_local bool uses = false;
  return uses;
}

cudaError_t run_api(std::string_view function, AfterFault after_fault,
                    void (*invoke)(const void*, Runtime&), const void* body) {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  rt.current_call = {public_name(function)};
  rt.activity.count_call(rt.current_call.function);
  const cudaError_t code =
      rt.fault_is_known && after_fault == AfterFault::kFails ? rt.fault : attempt(rt, invoke, body);
  update_host_watch(rt);
  if (code != cudaSuccess) last_error() = code;
  return code;
}

const Call& Runtime::call() {
  if (current_call.trace.empty()) current_call.trace = capture_trace();
  return current_call;
}

FindingBuilder Runtime::start_finding(FindingId id) {
  FindingBuilder builder = findings.start(id);
  builder.at(call(), "call");
  return builder;
}

void Runtime::refuse(cudaError_t code, evidence::CallRefused why, FindingId id) {
  why.function = current_call.function;
  throw Refusal{code, start_finding(id), std::move(why)};
}

Stream& Runtime::stream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && uses_per_thread_stream())) {
    thread_local Stream& own = timelines.create_stream(0, 0);
    return own;
  }
  if (handle == nullptr || handle == cudaStreamLegacy) return timelines.legacy();
  for (Stream& known : timelines.streams()) {
    if (static_cast<void*>(&known) == handle) return known;
  }
  refuse(cudaErrorInvalidResourceHandle, {CallFault::kUnknownStream});
}

Event& Runtime::event(cudaEvent_t handle) {
  Event* found = events.find(handle);
  if (found == nullptr) refuse(cudaErrorInvalidResourceHandle, {CallFault::kUnknownEvent});
  return *found;
}

void Runtime::submit(Stream& stream, Work work) {
  if (stream.capture) return capture_work(*this, stream, std::move(work));
  refuse_if_it_joins_a_capture(*this, stream);
  timelines.catch_up(stream);
  stream.clock = timelines.tick(stream.timeline, stream.clock);
  run({stream.timeline, stream.clock, work.call}, work);
}

void Runtime::run(const Operation& operation, const Work& work) {
  if (fault != cudaSuccess || !work.perform) return;
  machine.tell(&Observer::on_operation_start, operation);
  work.perform(*this);
  machine.tell(&Observer::on_operation_end);
}

void Runtime::wait_for(const StreamClock& clock) {
  timelines.host_waited_for(clock);
  machine.tell(&Observer::on_host_sync, timelines.host());
  machine.flush_printed();
  if (fault == cudaSuccess) return;
  fault_is_known = true;
  throw KnownFailure{fault};
}

void Runtime::wait_for(Stream& stream) {
  if (stream.capture)
    spoil_capture(*this, *stream.capture, cudaErrorStreamCaptureUnsupported,
                  CallFault::kWaitsForCapturedStream);
  refuse_if_it_joins_a_capture(*this, stream);
  if (&stream == &timelines.legacy()) timelines.catch_up(stream);
  wait_for(stream.clock);
}

}  // namespace warpschool::sim
