// Streams and events.
#include <algorithm>

#include "sim/runtime/graph.h"

namespace warpschool::sim {
namespace {

constexpr int kGreatestPriority = -5;

void create_stream(Runtime& rt, cudaStream_t* handle, unsigned flags, int priority) {
  rt.require(flags <= cudaStreamNonBlocking, CallFault::kUnknownFlags);
  rt.give(handle, nullptr);
  *handle = reinterpret_cast<cudaStream_t>(
      &rt.timelines.create_stream(flags, std::clamp(priority, kGreatestPriority, 0)));
}

void create_event(Runtime& rt, cudaEvent_t* handle, unsigned flags) {
  rt.require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess),
             CallFault::kUnknownFlags);
  rt.give(handle, nullptr);
  Event& event = rt.events.make();
  event.flags = flags;
  *handle = reinterpret_cast<cudaEvent_t>(&event);
}

void record(Runtime& rt, cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
  Event& event = rt.event(handle);
  Stream& stream = rt.stream(stream_handle);
  if (stream.capture && flags == cudaEventRecordExternal)
    return rt.submit(stream, {cudaGraphNodeTypeEventRecord, rt.call(), {}, &event});
  event.capture = stream.capture;
  event.captured_tail = stream.captured_tail;
  if (stream.capture) return;
  refuse_if_it_joins_a_capture(rt, stream);
  rt.timelines.catch_up(stream);
  event.record(stream.clock);
}

// All work has run already, so a query always finds it done, and so counts as a wait.
void wait_for_stream(Runtime& rt, cudaStream_t handle) {
  refuse_during_capture(rt);
  rt.wait_for(rt.stream(handle));
}

void wait_for_event(Runtime& rt, cudaEvent_t handle) {
  const Event& event = rt.event(handle);
  if (event.capture && event.capture->graph) {
    spoil_capture(rt, *event.capture, cudaErrorCapturedEvent, CallFault::kEventInCapture);
  }
  rt.wait_for(event.clock);
}

const Event& timed_event(Runtime& rt, cudaEvent_t handle) {
  const Event& event = rt.event(handle);
  rt.require(event.recorded_at.has_value(), CallFault::kEventNotRecorded,
             cudaErrorInvalidResourceHandle);
  rt.require((event.flags & cudaEventDisableTiming) == 0, CallFault::kEventWithoutTiming,
             cudaErrorInvalidResourceHandle);
  return event;
}

bool has_finished(const StreamClock& clock, StreamClock host) {
  const StreamClock before = host;
  join(host, clock);
  return host == before;
}

}  // namespace
}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api(__func__, [&](Runtime& rt) { create_stream(rt, stream, 0, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api(__func__, [&](Runtime& rt) { create_stream(rt, stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&](Runtime& rt) { create_stream(rt, stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(address_of(stream) > address_of(cudaStreamPerThread),
               CallFault::kDefaultStreamDestroyed, cudaErrorInvalidResourceHandle);
    rt.timelines.destroy(rt.stream(stream));
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&](Runtime& rt) { rt.give(flags, rt.stream(stream).flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(__func__, [&](Runtime& rt) { rt.give(priority, rt.stream(stream).priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&](Runtime& rt) { rt.give(id, address_of(&rt.stream(stream))); });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api(__func__, [&](Runtime& rt) {
    rt.stream(stream);
    rt.give(device, 0);
  });
}
#endif

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api(__func__, [&](Runtime& /*rt*/) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { wait_for_stream(rt, stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { wait_for_stream(rt, stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(flags <= cudaEventWaitExternal, CallFault::kUnknownFlags);
    Stream& stream = rt.stream(stream_handle);
    Event& event = rt.event(handle);
    if (stream.capture && flags == cudaEventWaitExternal)
      return rt.submit(stream, {cudaGraphNodeTypeWaitEvent, rt.call(), {}, &event});
    if (stream.capture || (event.capture && event.capture->graph))
      return capture_wait(rt, stream, event);
    join(stream.clock, event.clock);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api(__func__, [&](Runtime& rt) { create_event(rt, event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api(__func__, [&](Runtime& rt) { create_event(rt, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(__func__, [&](Runtime& rt) { rt.events.destroy(rt.event(event)); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { record(rt, event, stream, 0); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(__func__, [&](Runtime& rt) { record(rt, event, stream, flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api(__func__, [&](Runtime& rt) { wait_for_event(rt, event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api(__func__, [&](Runtime& rt) { wait_for_event(rt, event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(milliseconds, 0);
    const Event& first = timed_event(rt, start);
    const Event& last = timed_event(rt, end);
    *milliseconds =
        std::chrono::duration<float, std::milli>(*last.recorded_at - *first.recorded_at).count();
    rt.activity.count_timed(first.clock, last.clock);
    if (has_finished(last.clock, rt.timelines.host())) return;
    rt.findings.add(rt.start_finding(FindingId::kHostRace), evidence::EarlyElapsedTime{});
  });
}

}  // extern "C"
