// Streams and events, and the host's ways of waiting for them.
#include "gpu/device/capture.h"
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

StreamClock end_of_stream(DeviceState& device, Handle handle) {
  refuse_during_capture(device);
  const Stream& stream = device.stream(handle);
  if (stream.capture) {
    spoil_capture(device, *stream.capture, Status::kStreamCaptureUnsupported,
                  CallFault::kWaitsForCapturedStream);
  }
  refuse_if_it_joins_a_capture(device, stream);
  return handle == kDefaultStream ? device.timelines.next_start(stream) : stream.clock;
}

StreamClock clock_to_wait_for(DeviceState& device, const command::Wait& wait) {
  if (wait.target == command::Wait::kStream) return end_of_stream(device, wait.handle);
  if (wait.target == command::Wait::kEvent) {
    const Event& event = device.event(wait.handle);
    if (is_being_captured(event))
      spoil_capture(device, *event.capture, Status::kCapturedEvent, CallFault::kEventInCapture);
    return event.clock;
  }
  refuse_during_capture(device, true);
  return device.timelines.everything();
}

// Work that was only just issued is not ready, however short it is. The host is then taken to poll
// until it is, so a loop of queries takes two rounds.
void require_ready(DeviceState& device, const StreamClock& clock) {
  Scheduler& scheduler = device.scheduler;
  scheduler.run();
  if (!scheduler.has_finished(clock)) {
    scheduler.release_host_functions(device.timelines.everything());
    throw Failure{Status::kNotReady};
  }
  if (scheduler.end_time(clock) <= scheduler.host_time()) return;
  scheduler.let_host_wait_for(clock);
  throw Failure{Status::kNotReady};
}

const Event& timed_event(DeviceState& device, Handle handle) {
  const Event& event = device.event(handle);
  device.require(event.recorded_at.has_value(), CallFault::kEventNotRecorded,
                 Status::kInvalidResourceHandle);
  device.require(event.is_timed, CallFault::kEventWithoutTiming, Status::kInvalidResourceHandle);
  return event;
}

std::uint64_t time_of(const DeviceState& device, const Event& event) {
  return std::max(event.recorded_at.value_or(0),
                  device.scheduler.end_time(event.clock) + event.delay);
}

}  // namespace

Handle handle(DeviceState& device, const command::CreateStream& create) {
  const Handle stream = device.new_handle();
  device.timelines.create_stream(stream, create.is_blocking, create.priority);
  device.stream(stream).is_threads_own = create.is_threads_own;
  return stream;
}

void handle(DeviceState& device, const command::DestroyStream& destroy) {
  device.require(destroy.stream != kDefaultStream, CallFault::kDefaultStreamDestroyed,
                 Status::kInvalidResourceHandle);
  device.stream(destroy.stream);
  device.timelines.destroy_stream(destroy.stream);
}

answer::Stream handle(DeviceState& device, const command::DescribeStream& describe) {
  const Stream& stream = device.stream(describe.stream);
  const auto would_be_joined = [](const auto& entry) {
    return entry.second.capture && entry.second.is_blocking;
  };
  // Libraries ask this in order to avoid that very mistake.
  if (describe.asks_about_capture && describe.stream == kDefaultStream &&
      std::ranges::any_of(device.timelines.streams(), would_be_joined))
    throw Failure{Status::kStreamCaptureImplicit};
  if (!stream.capture) return {stream.is_blocking, stream.priority};
  const Capture& capture = *stream.capture;
  return {stream.is_blocking, stream.priority,
          capture.is_spoiled ? answer::Stream::kInvalidated : answer::Stream::kActive,
          capture.graph->handle, stream.captured_tail};
}

Handle handle(DeviceState& device, const command::CreateEvent& create) {
  return device.events.emplace(device.new_handle(), Event{create.is_timed}).first->first;
}

void handle(DeviceState& device, const command::DestroyEvent& destroy) {
  device.event(destroy.event);
  device.events.erase(destroy.event);
}

void handle(DeviceState& device, const command::Wait& wait) {
  const StreamClock clock = clock_to_wait_for(device, wait);
  if (wait.is_query) require_ready(device, clock);
  device.wait_for(clock);
}

std::uint64_t handle(DeviceState& device, const command::TimeEvents& events) {
  const Event& start = timed_event(device, events.start);
  const Event& end = timed_event(device, events.end);
  if (!is_within(end.clock, device.timelines.host()))
    device.report(device.start_finding(FindingId::kHostRace), evidence::EarlyElapsedTime{});
  device.scheduler.run();
  if (!device.scheduler.has_finished(start.clock) || !device.scheduler.has_finished(end.clock))
    throw Failure{Status::kNotReady};
  device.activity.count_timed(start.clock, end.clock);
  return time_of(device, end) - time_of(device, start);
}

}  // namespace warpschool::sim
