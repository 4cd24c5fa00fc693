// Instantiating, updating and launching graphs.
//
// A launch gives each chain of nodes a timeline of its own, so that nodes with no path between
// them are as unordered, to the stream checker, as they are on a GPU.
#include "sim/runtime/graph_exec.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

struct Executable {
  std::shared_ptr<Graph> graph;
  std::vector<std::size_t> timelines;
  StreamClock last_launch;
};

Executable& executable_for(Runtime& rt, cudaGraphExec_t handle) {
  Executable* found = rt.state<Handles<Executable>>().find(handle);
  if (found == nullptr) rt.refuse(cudaErrorInvalidValue, {CallFault::kUnknownExecutable});
  return *found;
}

class GraphLaunch {
 public:
  GraphLaunch(Runtime& rt, Executable& executable) : rt_(rt), executable_(executable) {}

  // Returns the clock of the graph's end.
  StreamClock run(const Graph& graph, const StreamClock& start) {
    std::unordered_map<const Node*, StreamClock> done;
    StreamClock end = start;
    for (const Node* node : graph.in_order()) {
      StreamClock clock = start;
      for (const Node* dependency : node->dependencies) join(clock, done[dependency]);
      join(end, done[node] = node->enabled ? run(node->work, std::move(clock)) : clock);
    }
    return end;
  }

 private:
  StreamClock run(const Work& work, StreamClock clock) {
    if (const auto* child = std::get_if<std::shared_ptr<Graph>>(&work.subject))
      return run(**child, clock);
    if (auto* const* named = std::get_if<Event*>(&work.subject)) {
      Event& event = rt_.event(reinterpret_cast<cudaEvent_t>(*named));
      if (work.type == cudaGraphNodeTypeEventRecord) event.record(clock);
      join(clock, event.clock);
      return clock;
    }
    const std::size_t timeline = timeline_after(clock);
    clock = rt_.timelines.tick(timeline, std::move(clock));
    rt_.run({timeline, clock, work.call}, work);
    return clock;
  }

  // A timeline may go on only from its own last operation.
  std::size_t timeline_after(const StreamClock& clock) {
    for (const std::size_t timeline : executable_.timelines) {
      if (timeline < clock.size() && clock[timeline] == rt_.timelines.everything()[timeline])
        return timeline;
    }
    return executable_.timelines.emplace_back(rt_.timelines.take_timeline());
  }

  Runtime& rt_;
  Executable& executable_;
};

void instantiate(Runtime& rt, cudaGraphExec_t* handle, cudaGraph_t source) {
  const Graph& graph = graph_for(rt, source);
  rt.require(graph.in_order().size() == graph.nodes.size(), CallFault::kCycle);
  Executable& executable = rt.state<Handles<Executable>>().make();
  executable.graph = graph.clone();
  rt.give(handle, reinterpret_cast<cudaGraphExec_t>(&executable));
}

cudaGraphExecUpdateResult compare(const Graph& old, const Graph& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  std::unordered_map<const Node*, const Node*> twins;
  for (std::size_t i = 0; i < old.nodes.size(); ++i)
    twins[old.nodes[i].get()] = fresh.nodes[i].get();
  for (const auto& node : old.nodes) {
    const Node& twin = *twins[node.get()];
    if (!std::ranges::equal(node->dependencies, twin.dependencies, {},
                            [&](const Node* n) { return twins[n]; })) {
      return cudaGraphExecUpdateErrorTopologyChanged;
    }
    if (node->work.type != twin.work.type) return cudaGraphExecUpdateErrorNodeTypeChanged;
  }
  return cudaGraphExecUpdateSuccess;
}

}  // namespace

Node& instantiated_node(Runtime& rt, cudaGraphExec_t handle, cudaGraphNode_t original) {
  Node* node = executable_for(rt, handle).graph->clone_of(original);
  if (node == nullptr) rt.refuse(cudaErrorInvalidValue, {CallFault::kNodeOfOtherGraph});
  return *node;
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return api(__func__, [&](Runtime& rt) { instantiate(rt, executable, graph); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return api(__func__, [&](Runtime& rt) { instantiate(rt, executable, graph); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(parameters != nullptr, CallFault::kNullParameters);
    parameters->result_out = cudaGraphInstantiateError;
    instantiate(rt, executable, graph);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return api(__func__, [&](Runtime& rt) {
    const Executable& executable = executable_for(rt, handle);
    for (const std::size_t timeline : executable.timelines) rt.timelines.give_back(timeline);
    rt.state<Handles<Executable>>().destroy(executable);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return api(__func__, [&](Runtime& rt) { executable_for(rt, executable); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&](Runtime& rt) {
    Executable& executable = executable_for(rt, handle);
    Stream& stream = rt.stream(stream_handle);
    if (stream.capture)
      spoil_capture(rt, *stream.capture, cudaErrorStreamCaptureUnsupported,
                    CallFault::kGraphLaunchCaptured);
    refuse_if_it_joins_a_capture(rt, stream);
    rt.timelines.catch_up(stream);
    // Two launches of one instance never overlap.
    join(stream.clock, executable.last_launch);
    executable.last_launch = stream.clock =
        GraphLaunch(rt, executable).run(*executable.graph, stream.clock);
  });
}

// Programs try an update to learn whether they must instantiate again, so a refusal is no mistake.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t source,
                                cudaGraphExecUpdateResultInfo* info) {
  const cudaError_t code = api(__func__, [&](Runtime& rt) {
    const Graph& old = *executable_for(rt, handle).graph;
    const std::shared_ptr<Graph> fresh = graph_for(rt, source).clone();
    rt.give(info, cudaGraphExecUpdateResultInfo{compare(old, *fresh)});
    if (info->result != cudaGraphExecUpdateSuccess) return;
    for (std::size_t i = 0; i < old.nodes.size(); ++i) old.nodes[i]->work = fresh->nodes[i]->work;
  });
  if (code != cudaSuccess || info->result == cudaGraphExecUpdateSuccess) return code;
  return last_error() = cudaErrorGraphExecUpdateFailure;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return api(__func__,
             [&](Runtime& rt) { instantiated_node(rt, executable, node).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(enabled, instantiated_node(rt, executable, node).enabled);
  });
}

}  // extern "C"
