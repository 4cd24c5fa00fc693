// Stream capture: while it lasts, a stream's work becomes nodes, and its events become edges.
#include <algorithm>
#include <set>

#include "sim/runtime/graph.h"

namespace warpschool::sim {
namespace {

struct CaptureCount {
  unsigned long long begun = 0;
};

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

void require_unspoiled(Runtime& rt, const Capture& capture) {
  rt.require(!capture.spoiled, CallFault::kCaptureSpoiled, cudaErrorStreamCaptureInvalidated);
}

// Whether every node leads to the origin's last ones.
bool is_joined(const Graph& graph, const std::vector<Node*>& tail) {
  std::set<const Node*> reached(tail.begin(), tail.end());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!reached.contains(node->get())) return false;
    reached.insert((*node)->dependencies.begin(), (*node)->dependencies.end());
  }
  return true;
}

cudaStreamCaptureStatus status_of(const Stream& stream) {
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
}

void end_capture(Runtime& rt, Stream& origin, cudaGraph_t* result) {
  rt.give(result, nullptr);
  rt.require(origin.capture != nullptr, CallFault::kNotCapturing, cudaErrorIllegalState);
  rt.require(origin.capture->origin == &origin, CallFault::kCaptureBeganElsewhere,
             cudaErrorStreamCaptureUnmatched);
  const std::shared_ptr<Capture> capture = origin.capture;
  const std::shared_ptr<Graph> graph = std::move(capture->graph);
  const bool joined = is_joined(*graph, origin.captured_tail);
  for (Stream& stream : rt.timelines.streams()) {
    if (stream.capture != capture) continue;
    stream.capture.reset();
    stream.captured_tail.clear();
  }
  withdraw(rt, *graph);
  require_unspoiled(rt, *capture);
  rt.require(joined, CallFault::kCaptureUnjoined, cudaErrorStreamCaptureUnjoined);
  *result = publish(rt, graph);
}

}  // namespace

void capture_work(Runtime& rt, Stream& stream, Work work) {
  require_unspoiled(rt, *stream.capture);
  stream.captured_tail = {&stream.capture->graph->add(std::move(work), stream.captured_tail)};
}

void capture_wait(Runtime& rt, Stream& stream, const Event& event) {
  if (!event.capture && !event.recorded_at) return;
  if (!stream.capture) stream.capture = event.capture;
  if (stream.capture != event.capture) {
    spoil_capture(rt, *stream.capture, cudaErrorStreamCaptureIsolation,
                  CallFault::kEventFromOutsideCapture);
  }
  for (Node* node : event.captured_tail) {
    if (std::ranges::count(stream.captured_tail, node) == 0) stream.captured_tail.push_back(node);
  }
}

void spoil_capture(Runtime& rt, Capture& capture, cudaError_t code, CallFault fault) {
  capture.spoiled = true;
  rt.refuse(code, {fault});
}

void refuse_during_capture(Runtime& rt, bool even_if_relaxed) {
  for (const Stream& stream : rt.timelines.streams()) {
    if (!stream.capture) continue;
    const Capture& capture = *stream.capture;
    const bool own = capture.thread == std::this_thread::get_id();
    const bool strict = own ? capture.mode != cudaStreamCaptureModeRelaxed &&
                                  thread_mode != cudaStreamCaptureModeRelaxed
                            : capture.mode == cudaStreamCaptureModeGlobal &&
                                  thread_mode == cudaStreamCaptureModeGlobal;
    if (strict || even_if_relaxed) {
      spoil_capture(rt, *stream.capture, cudaErrorStreamCaptureUnsupported,
                    CallFault::kMayWaitDuringCapture);
    }
  }
}

void refuse_if_it_joins_a_capture(Runtime& rt, const Stream& stream) {
  if (&stream != &rt.timelines.legacy()) return;
  for (const Stream& other : rt.timelines.streams()) {
    if (!other.capture || (other.flags & cudaStreamNonBlocking) != 0) continue;
    spoil_capture(rt, *other.capture, cudaErrorStreamCaptureImplicit,
                  CallFault::kDefaultStreamJoinsCapture);
  }
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return api(__func__, [&](Runtime& rt) {
    Stream& stream = rt.stream(handle);
    rt.require(&stream != &rt.timelines.legacy(), CallFault::kDefaultStreamCaptured,
               cudaErrorStreamCaptureUnsupported);
    rt.require(!stream.capture, CallFault::kAlreadyCapturing, cudaErrorIllegalState);
    stream.capture = std::make_shared<Capture>(Capture{std::make_shared<Graph>(), &stream, mode,
                                                       std::this_thread::get_id(),
                                                       ++rt.state<CaptureCount>().begun});
    publish(rt, stream.capture->graph);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&](Runtime& rt) { end_capture(rt, rt.stream(stream), graph); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&](Runtime& rt) { rt.give(status, status_of(rt.stream(stream))); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** tail,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edge_data*/,
#endif
                                     size_t* count) {
  return api(__func__, [&](Runtime& rt) {
    const Stream& stream = rt.stream(handle);
    rt.give(status, status_of(stream));
    if (!stream.capture) return;
    if (id != nullptr) *id = stream.capture->id;
    if (graph != nullptr) *graph = reinterpret_cast<cudaGraph_t>(stream.capture->graph.get());
    if (tail != nullptr)
      *tail = reinterpret_cast<const cudaGraphNode_t*>(stream.captured_tail.data());
    if (count != nullptr) *count = stream.captured_tail.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
#if CUDART_VERSION >= 13000
                                                const cudaGraphEdgeData* /*edge_data*/,
#endif
                                                size_t count, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    Stream& stream = rt.stream(handle);
    rt.require(stream.capture != nullptr, CallFault::kNotCapturing, cudaErrorIllegalState);
    if (flags == cudaStreamSetCaptureDependencies) stream.captured_tail.clear();
    for (cudaGraphNode_t node : std::span(nodes, count))
      stream.captured_tail.push_back(&node_for(rt, node));
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(mode != nullptr, CallFault::kNullMode);
    std::swap(*mode, thread_mode);
  });
}

}  // extern "C"
