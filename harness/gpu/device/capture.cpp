// The rules are those of the CUDA C++ Programming Guide, "Creating a Graph Using Stream Capture".
#include "gpu/device/capture.h"

#include <algorithm>
#include <set>

#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

void require_unspoiled(DeviceState& device, const Capture& capture) {
  device.require(!capture.is_spoiled, CallFault::kCaptureSpoiled,
                 Status::kStreamCaptureInvalidated);
}

// Whether every node leads to the origin's last ones.
bool is_joined(const Graph& graph, const std::vector<Handle>& tail) {
  std::set<Handle> reached(tail.begin(), tail.end());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!reached.contains(node->handle)) return false;
    reached.insert(node->dependencies.begin(), node->dependencies.end());
  }
  return true;
}

void add_to_tail(Stream& stream, const std::vector<Handle>& nodes) {
  for (const Handle node : nodes) {
    if (std::ranges::count(stream.captured_tail, node) == 0) stream.captured_tail.push_back(node);
  }
}

Stream& capturing_stream(DeviceState& device, Handle handle) {
  Stream& stream = device.stream(handle);
  device.require(stream.capture != nullptr, CallFault::kNotCapturing, Status::kIllegalState);
  return stream;
}

}  // namespace

void capture_work(DeviceState& device, Stream& stream, Work work) {
  require_unspoiled(device, *stream.capture);
  Graph& graph = *stream.capture->graph;
  // The program may have destroyed a node in the meantime.
  std::erase_if(stream.captured_tail, [&](Handle node) { return graph.find(node) == nullptr; });
  stream.captured_tail = {add_node(device, graph, std::move(work), stream.captured_tail).handle};
}

void capture_wait(DeviceState& device, Stream& stream, const Event& event) {
  if (!event.capture && !event.recorded_at) return;
  if (!stream.capture) stream.capture = event.capture;
  if (stream.capture != event.capture) {
    spoil_capture(device, *stream.capture, Status::kStreamCaptureIsolation,
                  CallFault::kEventFromOutsideCapture);
  }
  add_to_tail(stream, event.captured_tail);
}

void warn_of_escape_from_capture(DeviceState& device) {
  for (const auto& [handle, stream] : device.timelines.streams()) {
    const Capture* capture = stream.capture.get();
    if (capture == nullptr || capture->thread != device.caller.thread ||
        capture->mode == CaptureMode::kRelaxed)
      continue;
    FindingBuilder builder = device.start_finding(FindingId::kCaptureEscape);
    builder.finding.severity = Severity::kWarning;
    const evidence::CaptureEscaped found{builder.at(capture->began_at, "other operation")};
    return device.findings.add(std::move(builder), found);
  }
}

void spoil_capture(DeviceState& device, Capture& capture, Status status, CallFault fault) {
  capture.is_spoiled = true;
  device.refuse(status, {fault});
}

void refuse_during_capture(DeviceState& device, bool even_if_relaxed) {
  using enum CaptureMode;
  const CaptureMode thread_mode = device.caller.thread_mode;
  for (const auto& [handle, stream] : device.timelines.streams()) {
    if (!stream.capture) continue;
    Capture& capture = *stream.capture;
    const bool is_strict = capture.thread == device.caller.thread
                               ? capture.mode != kRelaxed && thread_mode != kRelaxed
                               : capture.mode == kGlobal && thread_mode == kGlobal;
    if (is_strict || even_if_relaxed) {
      spoil_capture(device, capture, Status::kStreamCaptureUnsupported,
                    CallFault::kMayWaitDuringCapture);
    }
  }
}

void refuse_if_it_joins_a_capture(DeviceState& device, const Stream& stream) {
  if (&stream != &device.timelines.legacy()) return;
  for (const auto& [handle, other] : device.timelines.streams()) {
    if (!other.capture || !other.is_blocking) continue;
    spoil_capture(device, *other.capture, Status::kStreamCaptureImplicit,
                  CallFault::kDefaultStreamJoinsCapture);
  }
}

void handle(DeviceState& device, const command::BeginCapture& begin) {
  Stream& stream = device.stream(begin.stream);
  device.require(begin.stream != kDefaultStream, CallFault::kDefaultStreamCaptured,
                 Status::kStreamCaptureUnsupported);
  device.require(!stream.capture, CallFault::kAlreadyCapturing, Status::kIllegalState);
  const auto graph = std::make_shared<Graph>(Graph{device.new_handle()});
  publish(device, graph);
  stream.capture = std::make_shared<Capture>(
      Capture{graph, begin.stream, begin.mode, device.caller.thread, device.call()});
}

Handle handle(DeviceState& device, const command::EndCapture& end) {
  const Stream& origin = capturing_stream(device, end.stream);
  const std::shared_ptr<Capture> capture = origin.capture;
  device.require(capture->origin == end.stream, CallFault::kCaptureBeganElsewhere,
                 Status::kStreamCaptureUnmatched);
  if (capture->mode != CaptureMode::kRelaxed && capture->thread != device.caller.thread) {
    spoil_capture(device, *capture, Status::kStreamCaptureWrongThread,
                  CallFault::kCaptureOfOtherThread);
  }
  const std::shared_ptr<Graph> graph = std::move(capture->graph);
  const bool has_joined = is_joined(*graph, origin.captured_tail);
  for (auto& [handle, stream] : device.timelines.streams()) {
    if (stream.capture != capture) continue;
    stream.capture.reset();
    stream.captured_tail.clear();
  }
  device.graphs.erase(graph->handle);
  require_unspoiled(device, *capture);
  device.require(has_joined, CallFault::kCaptureUnjoined, Status::kStreamCaptureUnjoined);
  return publish(device, graph);
}

void handle(DeviceState& device, const command::ChangeCapturedTail& change) {
  Stream& stream = capturing_stream(device, change.stream);
  for (const Handle node : change.nodes)
    device.require(stream.capture->graph->find(node) != nullptr, CallFault::kUnknownNode);
  if (change.replaces) stream.captured_tail.clear();
  add_to_tail(stream, change.nodes);
}

}  // namespace warpschool::sim
