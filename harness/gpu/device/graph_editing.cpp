// The commands that make, inspect and change graphs and their nodes.
#include <algorithm>

#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

struct PlacedNode {
  Graph& graph;
  Node& node;
};

PlacedNode node_for(DeviceState& device, Handle handle) {
  for (const auto& [graph_handle, graph] : device.graphs) {
    if (Node* node = graph->find(handle)) return {*graph, *node};
  }
  device.refuse(Status::kInvalidValue, {CallFault::kUnknownNode});
}

PlacedNode node_for(DeviceState& device, std::optional<Handle> executable, Handle handle) {
  if (!executable) return node_for(device, handle);
  Graph& graph = *executable_for(device, *executable).graph;
  Node* copy = graph.clone_of(handle);
  if (copy == nullptr) device.refuse(Status::kInvalidValue, {CallFault::kNodeOfOtherGraph});
  return {graph, *copy};
}

const Graph& graph_to_copy(DeviceState& device, Handle handle) {
  const Graph& graph = graph_for(device, handle);
  device.require(!graph.owns_memory(), CallFault::kGraphOwnsMemory, Status::kNotSupported);
  return graph;
}

// Null unless the work is a child graph.
std::shared_ptr<Graph> child_for(DeviceState& device, const Graph& parent, const work::Any& work) {
  const auto* child = std::get_if<work::ChildGraph>(&work);
  if (child == nullptr) return nullptr;
  return clone(device, graph_to_copy(device, child->graph), parent.depth + 1);
}

}  // namespace

Handle handle(DeviceState& device, const command::CreateGraph& create) {
  return publish(device, create.original ? clone(device, graph_to_copy(device, *create.original))
                                         : std::make_shared<Graph>(Graph{device.new_handle()}));
}

void handle(DeviceState& device, const command::DestroyGraph& destroy) {
  graph_for(device, destroy.graph);
  device.graphs.erase(destroy.graph);
}

answer::Graph handle(DeviceState& device, const command::DescribeGraph& describe) {
  answer::Graph found;
  for (const Node& node : graph_for(device, describe.graph).nodes) {
    found.nodes.push_back(node.handle);
    std::ranges::copy(node.dependencies, std::back_inserter(found.edge_starts));
    found.edge_ends.resize(found.edge_starts.size(), node.handle);
  }
  return found;
}

answer::NewNode handle(DeviceState& device, const command::AddNode& add) {
  Graph& graph = graph_for(device, add.graph);
  for (const Handle dependency : add.dependencies) {
    if (graph.find(dependency) != nullptr) continue;
    node_for(device, dependency);
    device.refuse(Status::kInvalidValue, {CallFault::kDependencyInOtherGraph});
  }
  std::shared_ptr<Graph> child = child_for(device, graph, add.work);
  Node& node = add_node(device, graph, accept(device, add.work, true), add.dependencies);
  node.child = std::move(child);
  return {node.handle, node.work->target == nullptr ? 0 : node.work->target->base};
}

void handle(DeviceState& device, const command::ChangeNode& change) {
  const auto [graph, node] = node_for(device, change.executable, change.node);
  if (change.is_enabled) node.is_enabled = *change.is_enabled;
  if (!change.work) return;
  device.require(change.work->index() == node.work->given.index(), CallFault::kNodeOfOtherType);
  node.child = child_for(device, graph, *change.work);
  node.work = std::make_shared<Work>(accept(device, *change.work, true));
}

answer::Node handle(DeviceState& device, const command::DescribeNode& describe) {
  const auto [graph, node] = node_for(device, describe.executable, describe.node);
  answer::Node found{graph.handle, node.work->given, node.dependencies, node.is_enabled};
  if (node.child && !describe.executable)
    found.work = work::ChildGraph{publish(device, node.child)};
  return found;
}

void handle(DeviceState& device, const command::DestroyNode& destroy) {
  std::vector<Node>& nodes = node_for(device, destroy.node).graph.nodes;
  for (Node& node : nodes) std::erase(node.dependencies, destroy.node);
  std::erase_if(nodes, [&](const Node& node) { return node.handle == destroy.node; });
}

Handle handle(DeviceState& device, const command::FindInClone& find) {
  const Node* copy = graph_for(device, find.clone).clone_of(find.node);
  if (copy == nullptr) device.refuse(Status::kInvalidValue, {CallFault::kNotAClone});
  return copy->handle;
}

void handle(DeviceState& device, const command::ChangeEdge& change) {
  const Graph& graph = graph_for(device, change.graph);
  const PlacedNode from = node_for(device, change.from);
  const PlacedNode to = node_for(device, change.to);
  device.require(&from.graph == &graph && &to.graph == &graph && change.from != change.to,
                 CallFault::kBadEdge);
  std::vector<Handle>& dependencies = to.node.dependencies;
  if (change.adds) {
    device.require(std::ranges::count(dependencies, change.from) == 0, CallFault::kEdgeExists);
    dependencies.push_back(change.from);
  } else {
    device.require(std::erase(dependencies, change.from) > 0, CallFault::kNoSuchEdge);
  }
}

}  // namespace warpschool::sim
