// Graphs: work with edges, built by calls or by capturing streams.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "gpu/device/work.h"

namespace warpschool::sim {

struct Graph;

struct Node {
  Handle handle = 0;
  std::shared_ptr<const Work> work;
  std::vector<Handle> dependencies;  // each is in the same graph
  std::shared_ptr<Graph> child;
  Handle original = 0;  // of a clone's node
  bool is_enabled = true;
};

struct Graph {
  // Each returns null if there is no such node.
  Node* find(Handle node);
  Node* clone_of(Handle original);
  // The position of a node that is here.
  [[nodiscard]] std::size_t index_of(Handle node) const;
  // The nodes' positions, dependencies first. Shorter than the graph if it has a cycle.
  [[nodiscard]] std::vector<std::size_t> topological_order() const;

  // Whether a node allocates or frees. Such a graph may have only one instance, and no copy.
  [[nodiscard]] bool owns_memory() const;

  Handle handle = 0;
  unsigned depth = 0;       // how many graphs it is inside
  std::vector<Node> nodes;  // sorted by handle
};

// An instantiated graph: a private copy, which its original no longer affects.
struct Executable {
  std::shared_ptr<Graph> graph;
  std::vector<std::size_t> timelines;
  StreamClock last_launch;
  Handle original = 0;
  bool frees_on_launch = false;
};

Node& add_node(DeviceState& device, Graph& graph, Work work, std::vector<Handle> dependencies);
std::shared_ptr<Graph> clone(DeviceState& device, const Graph& graph, unsigned depth = 0);

// Lets the program use the graph's handle.
Handle publish(DeviceState& device, const std::shared_ptr<Graph>& graph);
Graph& graph_for(DeviceState& device, Handle handle);
Executable& executable_for(DeviceState& device, Handle handle);

// The event that this work records or waits for.
std::optional<Handle> event_of(const work::Any& work);

}  // namespace warpschool::sim
