// A graph's structure. The order is found by Kahn's algorithm.
#include "gpu/device/graph.h"

#include <algorithm>

#include "gpu/device/state.h"

namespace warpschool::sim {
namespace {

// Each level of child graphs could otherwise double the nodes.
constexpr std::size_t kMostNodes = 1U << 20U;
constexpr unsigned kDeepestChild = 64;

std::shared_ptr<Graph> clone_counting(DeviceState& device, const Graph& graph, unsigned depth,
                                      std::size_t& nodes) {
  nodes += graph.nodes.size();
  if (nodes > kMostNodes || depth > kDeepestChild)
    throw LimitReached({evidence::LimitPassed::kGraph, nodes, depth});
  auto copy = std::make_shared<Graph>(Graph{device.new_handle(), depth, graph.nodes});
  for (Node& node : copy->nodes) node.original = std::exchange(node.handle, device.new_handle());
  for (Node& node : copy->nodes) {
    for (Handle& other : node.dependencies) other = copy->nodes[graph.index_of(other)].handle;
    if (node.child) node.child = clone_counting(device, *node.child, depth + 1, nodes);
  }
  return copy;
}

}  // namespace

std::size_t Graph::index_of(Handle node) const {
  return std::ranges::lower_bound(nodes, node, {}, &Node::handle) - nodes.begin();
}

Node* Graph::find(Handle node) {
  const std::size_t index = index_of(node);
  return index < nodes.size() && nodes[index].handle == node ? &nodes[index] : nullptr;
}

Node* Graph::clone_of(Handle original) {
  const auto found = std::ranges::find(nodes, original, &Node::original);
  return found == nodes.end() || original == 0 ? nullptr : &*found;
}

bool Graph::owns_memory() const {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return std::holds_alternative<work::Allocate>(node.work->given) ||
           std::holds_alternative<work::Free>(node.work->given);
  });
}

std::vector<std::size_t> Graph::topological_order() const {
  std::vector<std::size_t> order;
  std::vector<std::size_t> waits_for(nodes.size());
  std::vector<std::vector<std::size_t>> dependants(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    waits_for[i] = nodes[i].dependencies.size();
    if (waits_for[i] == 0) order.push_back(i);
    for (const Handle other : nodes[i].dependencies) dependants[index_of(other)].push_back(i);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const std::size_t next : dependants[order[done]]) {
      if (--waits_for[next] == 0) order.push_back(next);
    }
  }
  return order;
}

Node& add_node(DeviceState& device, Graph& graph, Work work, std::vector<Handle> dependencies) {
  if (graph.nodes.size() == kMostNodes)
    throw LimitReached({evidence::LimitPassed::kGraph, kMostNodes + 1, graph.depth});
  return graph.nodes.emplace_back(
      Node{device.new_handle(), std::make_shared<Work>(std::move(work)), std::move(dependencies)});
}

std::shared_ptr<Graph> clone(DeviceState& device, const Graph& graph, unsigned depth) {
  std::size_t nodes = 0;
  return clone_counting(device, graph, depth, nodes);
}

Handle publish(DeviceState& device, const std::shared_ptr<Graph>& graph) {
  device.graphs[graph->handle] = graph;
  return graph->handle;
}

Graph& graph_for(DeviceState& device, Handle handle) {
  const auto found = device.graphs.find(handle);
  device.require(found != device.graphs.end(), CallFault::kUnknownGraph);
  return *found->second;
}

Executable& executable_for(DeviceState& device, Handle handle) {
  const auto found = device.executables.find(handle);
  device.require(found != device.executables.end(), CallFault::kUnknownExecutable);
  return found->second;
}

std::optional<Handle> event_of(const work::Any& work) {
  if (const auto* record = std::get_if<work::RecordEvent>(&work)) return record->event;
  if (const auto* wait = std::get_if<work::WaitForEvent>(&work)) return wait->event;
  return std::nullopt;
}

}  // namespace warpschool::sim
