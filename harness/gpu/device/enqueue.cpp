// Giving work to a stream. Which calls make the host wait is set out in the CUDA Runtime API's
// manual, under "API synchronization behavior".
#include "gpu/device/capture.h"
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

void record_event(DeviceState& device, Stream& stream, Event& event) {
  if (!stream.capture) refuse_if_it_joins_a_capture(device, stream);
  event.capture = stream.capture;
  event.captured_tail = stream.captured_tail;
  if (stream.capture) return;
  event.clock = stream.clock = device.timelines.next_start(stream);
  event.recorded_at = device.scheduler.host_time();
  event.delay = std::min(++stream.events_in_a_row * kNanosecondsPerEvent, kNanosecondsPerOperation);
}

void wait_for_event(DeviceState& device, Stream& stream, const Event& event) {
  if (stream.capture || is_being_captured(event)) return capture_wait(device, stream, event);
  join(stream.clock, event.clock);
}

// The part that can wait comes first, since the command may be sent again.
void submit_and_wait(DeviceState& device, Stream& stream, Work work) {
  refuse_if_it_joins_a_capture(device, stream);
  device.run_up_to(device.timelines.next_start(stream));
  device.submit(stream, std::move(work));
  device.wait_for(stream.clock);
}

// The call returns once the bytes have left the host's buffer, perhaps before they have arrived.
void submit_pageable_source(DeviceState& device, Stream& stream, Work work, bool is_asynchronous) {
  refuse_if_it_joins_a_capture(device, stream);
  const StreamClock start = device.timelines.next_start(stream);
  if (is_asynchronous) {
    device.scheduler.run();
    if (!device.scheduler.has_finished(start)) stage_source(device, work);
  } else {
    device.wait_for(start);
  }
  device.submit(stream, std::move(work));
  device.scheduler.run();
}

void submit_copy(DeviceState& device, Stream& stream, Work work, bool is_asynchronous) {
  const bool is_pageable_upload = work.source == nullptr && is_on_device(work.target);
  const bool is_within_device = is_on_device(work.source) && is_on_device(work.target);
  if (is_asynchronous ? work.target == nullptr : !is_pageable_upload && !is_within_device)
    return submit_and_wait(device, stream, std::move(work));
  if (work.source == nullptr && work.has_effect)
    return submit_pageable_source(device, stream, std::move(work), is_asynchronous);
  device.submit(stream, std::move(work));
}

void submit_any(DeviceState& device, Stream& stream, Work work, bool is_asynchronous) {
  const auto* copy = std::get_if<work::Copy>(&work.given);
  const bool fills_host = std::holds_alternative<work::Fill>(work.given) &&
                          work.target != nullptr && work.target->host_visible();
  if (stream.capture) return device.submit(stream, std::move(work));
  if (copy != nullptr && !copy->extent.is_empty())
    return submit_copy(device, stream, std::move(work), is_asynchronous);
  if (fills_host && !is_asynchronous) return submit_and_wait(device, stream, std::move(work));
  const bool frees = std::holds_alternative<work::Free>(work.given);
  device.submit(stream, std::move(work));
  // So that a later call which names the memory is refused.
  if (frees) device.scheduler.run();
}

Work accept_for(DeviceState& device, Stream& stream, const work::Any& given) {
  const auto* function = std::get_if<work::HostFunction>(&given);
  device.require(!stream.capture || function == nullptr || !function->callback_stream,
                 CallFault::kCallbackCaptured, Status::kStreamCaptureUnsupported);
  device.require(!std::holds_alternative<work::ChildGraph>(given), CallFault::kNodeOfOtherType);
  try {
    return accept(device, given, stream.capture != nullptr);
  } catch (const Refusal&) {
    if (stream.capture && std::holds_alternative<work::Kernel>(given))
      stream.capture->is_spoiled = true;
    throw;
  }
}

}  // namespace

Work accept(DeviceState& device, const work::Any& given, bool is_in_graph) {
  Work work{given, device.call()};
  if (const auto* kernel = std::get_if<work::Kernel>(&given)) {
    accept_kernel(device, *kernel, work);
  } else if (const auto* copy = std::get_if<work::Copy>(&given)) {
    accept_copy(device, *copy, work);
  } else if (const auto* fill = std::get_if<work::Fill>(&given)) {
    accept_fill(device, *fill, work);
  } else if (const auto* request = std::get_if<work::Allocate>(&given)) {
    accept_allocation(device, *request, is_in_graph, work);
  } else if (const auto* free = std::get_if<work::Free>(&given)) {
    accept_free(device, *free, is_in_graph, work);
  } else if (const auto* function = std::get_if<work::HostFunction>(&given)) {
    device.require(function->function != 0, CallFault::kNullFunction);
  } else if (!std::holds_alternative<work::Product>(given)) {
    if (const std::optional<Handle> event = event_of(given)) device.event(*event);
    work.has_effect = false;
  }
  return work;
}

Address handle(DeviceState& device, const command::Enqueue& enqueue) {
  Stream& stream = device.stream(enqueue.stream);
  const auto* record = std::get_if<work::RecordEvent>(&enqueue.work);
  const auto* wait = std::get_if<work::WaitForEvent>(&enqueue.work);
  if (record != nullptr && !(stream.capture && record->is_external)) {
    record_event(device, stream, device.event(record->event));
  } else if (wait != nullptr && !(stream.capture && wait->is_external)) {
    wait_for_event(device, stream, device.event(wait->event));
  } else if (!stream.capture || !std::holds_alternative<work::Nothing>(enqueue.work)) {
    Work work = accept_for(device, stream, enqueue.work);
    const Address target = work.target == nullptr ? 0 : work.target->base;
    const bool launches = work.kernel != nullptr && !stream.capture;
    submit_any(device, stream, std::move(work), enqueue.is_asynchronous);
    if (launches) {
      warn_of_escape_from_capture(device);
      device.host_view.newest_launch = {stream.clock, device.call()};
    }
    return target;
  }
  return 0;
}

}  // namespace warpschool::sim
