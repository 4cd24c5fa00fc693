// Stream capture: while it lasts, a stream's work becomes nodes, and its events become edges.
#pragma once

#include "gpu/device/state.h"

namespace warpschool::sim {

struct Capture {
  std::shared_ptr<Graph> graph;  // null once the capture has ended
  Handle origin = 0;             // the stream in which it began
  CaptureMode mode = CaptureMode::kGlobal;
  std::uint64_t thread = 0;
  Call began_at;
  bool is_spoiled = false;
};

inline bool is_being_captured(const Event& event) { return event.capture && event.capture->graph; }

void capture_work(DeviceState& device, Stream& stream, Work work);
void capture_wait(DeviceState& device, Stream& stream, const Event& event);

// For a launch into a stream that is not being captured.
void warn_of_escape_from_capture(DeviceState& device);

// Each of these refuses the call in progress, and ruins the capture that it would have disturbed.
[[noreturn]] void spoil_capture(DeviceState& device, Capture& capture, Status status,
                                CallFault fault);
void refuse_during_capture(DeviceState& device, bool even_if_relaxed = false);
void refuse_if_it_joins_a_capture(DeviceState& device, const Stream& stream);

}  // namespace warpschool::sim
