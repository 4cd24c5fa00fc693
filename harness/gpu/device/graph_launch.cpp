// Instantiating, updating and launching graphs.
//
// A launch gives each chain of nodes a timeline of its own, so that nodes with no path between
// them are as unordered as they are on a GPU.
#include <algorithm>

#include "gpu/device/allocation.h"
#include "gpu/device/capture.h"
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

class GraphLaunch {
 public:
  GraphLaunch(DeviceState& device, Executable& executable)
      : device_(device),
        timelines_(device.timelines),
        executable_(executable),
        call_(std::make_shared<Call>(device.call())) {}

  // Returns the clock of the graph's end.
  StreamClock enqueue(const Graph& graph, const StreamClock& start) {
    std::vector<StreamClock> ends(graph.nodes.size());
    StreamClock end = start;
    for (const std::size_t index : graph.topological_order()) {
      const Node& node = graph.nodes[index];
      StreamClock clock = start;
      for (const Handle other : node.dependencies) join(clock, ends[graph.index_of(other)]);
      ends[index] = node.is_enabled ? enqueue(node, std::move(clock)) : std::move(clock);
      join(end, ends[index]);
    }
    return end;
  }

 private:
  StreamClock enqueue(const Node& node, StreamClock clock) {
    if (node.child) return enqueue(*node.child, clock);
    if (const std::optional<Handle> named = event_of(node.work->given)) {
      Event& event = device_.event(*named);
      if (std::holds_alternative<work::RecordEvent>(node.work->given)) {
        event.clock = clock;
        event.delay = 0;
        event.recorded_at = device_.scheduler.host_time();
      }
      join(clock, event.clock);
      return clock;
    }
    const Work& work = *node.work;
    if (has_host_memory_gone(device_, work)) return clock;
    if (work.target != nullptr && std::holds_alternative<work::Allocate>(work.given))
      take_for_graph(device_, *work.target);
    if (std::holds_alternative<work::Free>(work.given)) give_back(*work.target);
    const std::size_t timeline = timeline_after(clock);
    clock = timelines_.tick(timeline, std::move(clock));
    device_.scheduler.enqueue(timeline, clock, node.work, call_);
    return clock;
  }

  // A timeline may go on only from its own last operation.
  std::size_t timeline_after(const StreamClock& clock) {
    for (const std::size_t timeline : executable_.timelines) {
      if (timeline < clock.size() && clock[timeline] == timelines_.everything()[timeline])
        return timeline;
    }
    return executable_.timelines.emplace_back(timelines_.take_timeline());
  }

  DeviceState& device_;
  Timelines& timelines_;
  Executable& executable_;
  std::shared_ptr<const Call> call_;
};

answer::Update compare(const Graph& old, const Graph& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return answer::Update::kTopologyChanged;
  for (std::size_t i = 0; i < old.nodes.size(); ++i) {
    if (!std::ranges::equal(
            old.nodes[i].dependencies, fresh.nodes[i].dependencies, {},
            [&](Handle node) { return old.index_of(node); },
            [&](Handle node) { return fresh.index_of(node); })) {
      return answer::Update::kTopologyChanged;
    }
    if (old.nodes[i].work->given.index() != fresh.nodes[i].work->given.index())
      return answer::Update::kNodeTypeChanged;
  }
  return answer::Update::kDone;
}

}  // namespace

Handle handle(DeviceState& device, const command::Instantiate& instantiate) {
  const Graph& graph = graph_for(device, instantiate.graph);
  device.require(graph.topological_order().size() == graph.nodes.size(), CallFault::kCycle);
  const auto is_its_instance = [&](const auto& entry) {
    return entry.second.original == graph.handle;
  };
  device.require(!graph.owns_memory() || std::ranges::none_of(device.executables, is_its_instance),
                 CallFault::kGraphOwnsMemory, Status::kNotSupported);
  const std::shared_ptr<Graph> copy = clone(device, graph);
  device.executables[copy->handle] = {
      .graph = copy, .original = graph.handle, .frees_on_launch = instantiate.frees_on_launch};
  return copy->handle;
}

// Programs try an update to learn whether they must instantiate again, so a failure is no mistake.
answer::Update handle(DeviceState& device, const command::UpdateExecutable& update) {
  Graph& old = *executable_for(device, update.executable).graph;
  const std::shared_ptr<Graph> fresh = clone(device, graph_for(device, update.graph));
  const answer::Update result = compare(old, *fresh);
  for (std::size_t i = 0; result == answer::Update::kDone && i < old.nodes.size(); ++i) {
    old.nodes[i].work = fresh->nodes[i].work;
    old.nodes[i].child = fresh->nodes[i].child;
  }
  return result;
}

void handle(DeviceState& device, const command::LaunchGraph& launch) {
  Executable& executable = executable_for(device, launch.executable);
  if (!launch.stream) return;
  Stream& stream = device.stream(*launch.stream);
  if (stream.capture) {
    spoil_capture(device, *stream.capture, Status::kStreamCaptureUnsupported,
                  CallFault::kGraphLaunchCaptured);
  }
  refuse_if_it_joins_a_capture(device, stream);
  for (const Node& node : executable.graph->nodes) {
    const Work& work = *node.work;
    const bool allocates =
        work.target != nullptr && std::holds_alternative<work::Allocate>(work.given);
    device.require(!allocates || executable.frees_on_launch || !is_taken(*work.target),
                   CallFault::kGraphMemoryNotFreed);
  }
  StreamClock start = device.timelines.next_start(stream);
  // Two launches of one instance never overlap.
  join(start, executable.last_launch);
  executable.last_launch = stream.clock =
      GraphLaunch(device, executable).enqueue(*executable.graph, start);
}

void handle(DeviceState& device, const command::DestroyExecutable& destroy) {
  for (const std::size_t timeline : executable_for(device, destroy.executable).timelines)
    device.timelines.give_back(timeline);
  device.executables.erase(destroy.executable);
}

}  // namespace warpschool::sim
