// Stream capture.
#include <utility>

#include "guest/api/graphs.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

static_assert(cudaStreamCaptureStatusActive == int{answer::Stream::kActive} &&
              cudaStreamCaptureStatusInvalidated == int{answer::Stream::kInvalidated});
static_assert(cudaStreamCaptureModeThreadLocal == static_cast<int>(CaptureMode::kThreadLocal) &&
              cudaStreamCaptureModeRelaxed == static_cast<int>(CaptureMode::kRelaxed));

// The program may read the array until its next call on that stream.
const cudaGraphNode_t* keep_tail(Handle stream, const std::vector<Handle>& tail) {
  static auto& tails = *new std::map<Handle, std::vector<cudaGraphNode_t>>;
  std::vector<cudaGraphNode_t>& kept = tails[stream];
  kept.resize(tail.size());
  for (std::size_t i = 0; i < tail.size(); ++i)
    kept[i] = reinterpret_cast<cudaGraphNode_t>(tail[i]);
  return kept.data();
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::BeginCapture{caller.stream(stream), static_cast<CaptureMode>(mode)});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&](Caller& caller) {
    caller.store_handle(graph, command::EndCapture{caller.stream(stream)});
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api(__func__, [&](Caller& caller) {
    caller.store(
        status,
        caller.ask<answer::Stream>(command::DescribeStream{caller.stream(stream), true}).capture);
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** tail,
                                     EDGE_DATA(const cudaGraphEdgeData**) size_t* count) {
  return api(__func__, [&](Caller& caller) {
    const Handle handle = caller.stream(stream);
    const auto found = caller.ask<answer::Stream>(command::DescribeStream{handle, true});
    caller.store(status, found.capture);
    if (found.capture == answer::Stream::kNone) return;
    if (id != nullptr) *id = found.graph;
    if (graph != nullptr) *graph = reinterpret_cast<cudaGraph_t>(found.graph);
    if (tail != nullptr) *tail = keep_tail(handle, found.captured_tail);
    if (count != nullptr) *count = found.captured_tail.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                EDGE_DATA(const cudaGraphEdgeData*) size_t count,
                                                unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::ChangeCapturedTail{caller.stream(stream), handles_of(caller, nodes, count),
                                            flags == cudaStreamSetCaptureDependencies});
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&](Caller& caller) {
    caller.require(mode != nullptr, CallFault::kNullMode);
    *mode = static_cast<cudaStreamCaptureMode>(
        std::exchange(this_thread().capture_mode, static_cast<CaptureMode>(*mode)));
  });
}

}  // extern "C"
