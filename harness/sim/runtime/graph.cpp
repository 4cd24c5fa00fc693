// A graph's structure, and the API that makes, copies and inspects it.
#include "sim/runtime/graph.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

struct Published {
  std::map<const void*, std::shared_ptr<Graph>> graphs;
};

// The API's way of returning a list: a null array asks for the count.
void give_nodes(Runtime& rt, const std::vector<Node*>& nodes, cudaGraphNode_t* array,
                size_t* count) {
  rt.require(count != nullptr, CallFault::kNullCount);
  for (std::size_t i = 0; array != nullptr && i < *count; ++i) {
    array[i] = i < nodes.size() ? reinterpret_cast<cudaGraphNode_t>(nodes[i]) : nullptr;
  }
  *count = array == nullptr ? nodes.size() : std::min(*count, nodes.size());
}

template <class Test>
std::vector<Node*> nodes_where(const Graph& graph, Test test) {
  std::vector<Node*> nodes;
  for (const auto& node : graph.nodes) {
    if (test(*node)) nodes.push_back(node.get());
  }
  return nodes;
}

bool depends_on(const Node& node, const Node& other) {
  return std::ranges::count(node.dependencies, &other) > 0;
}

void change_edges(Runtime& rt, cudaGraph_t handle, const cudaGraphNode_t* from,
                  const cudaGraphNode_t* to, size_t count, bool adds) {
  const Graph& graph = graph_for(rt, handle);
  for (std::size_t i = 0; i < count; ++i) {
    Node& before = node_for(rt, from[i]);
    Node& after = node_for(rt, to[i]);
    rt.require(before.graph == &graph && after.graph == &graph && &before != &after,
               CallFault::kBadEdge);
    rt.require(depends_on(after, before) != adds,
               adds ? CallFault::kEdgeExists : CallFault::kNoSuchEdge);
    if (adds) after.dependencies.push_back(&before);
    if (!adds) std::erase(after.dependencies, &before);
  }
}

}  // namespace

Node& Graph::add(Work work, std::vector<Node*> dependencies) {
  return *nodes.emplace_back(
      std::make_unique<Node>(Node{std::move(work), std::move(dependencies), this}));
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& node : nodes) {
    Node& twin = copy->add(node->work, node->dependencies);
    twin.original = node.get();
    if (auto* child = std::get_if<std::shared_ptr<Graph>>(&twin.work.subject))
      *child = (*child)->clone();
    twins[node.get()] = &twin;
  }
  for (const auto& twin : copy->nodes) {
    for (Node*& dependency : twin->dependencies) dependency = twins[dependency];
  }
  return copy;
}

Node* Graph::clone_of(const void* original) const {
  const auto found =
      std::ranges::find_if(nodes, [&](const auto& node) { return node->original == original; });
  return found == nodes.end() ? nullptr : found->get();
}

std::vector<Node*> Graph::in_order() const {
  std::unordered_map<const Node*, std::size_t> waiting;
  std::unordered_map<const Node*, std::vector<Node*>> dependants;
  for (const auto& node : nodes) {
    waiting[node.get()] = node->dependencies.size();
    for (const Node* dependency : node->dependencies) dependants[dependency].push_back(node.get());
  }
  std::vector<Node*> order =
      nodes_where(*this, [](const Node& node) { return node.dependencies.empty(); });
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (Node* next : dependants[order[i]]) {
      if (--waiting[next] == 0) order.push_back(next);
    }
  }
  return order;
}

cudaGraph_t publish(Runtime& rt, std::shared_ptr<Graph> graph) {
  Graph* handle = graph.get();
  rt.state<Published>().graphs[handle] = std::move(graph);
  return reinterpret_cast<cudaGraph_t>(handle);
}

void withdraw(Runtime& rt, const Graph& graph) { rt.state<Published>().graphs.erase(&graph); }

Graph& graph_for(Runtime& rt, cudaGraph_t handle) {
  const auto& graphs = rt.state<Published>().graphs;
  const auto found = graphs.find(handle);
  rt.require(found != graphs.end(), CallFault::kUnknownGraph);
  return *found->second;
}

Node& node_for(Runtime& rt, cudaGraphNode_t handle) {
  for (const auto& [address, graph] : rt.state<Published>().graphs) {
    // The newest nodes are the ones that are asked for most.
    for (auto node = graph->nodes.rbegin(); node != graph->nodes.rend(); ++node) {
      if (static_cast<void*>(node->get()) == handle) return **node;
    }
  }
  rt.refuse(cudaErrorInvalidValue, {CallFault::kUnknownNode});
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

// CUDA 13 gave each function about edges one more parameter, for data that only sm_90 uses.
#if CUDART_VERSION >= 13000
#define EDGE_DATA(type) type,
#else
#define EDGE_DATA(type)
#endif

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(flags == 0, CallFault::kFlagsNotZero);
    rt.give(graph, publish(rt, std::make_shared<Graph>()));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api(__func__, [&](Runtime& rt) { withdraw(rt, graph_for(rt, graph)); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__,
             [&](Runtime& rt) { rt.give(clone, publish(rt, graph_for(rt, graph).clone())); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* twin, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&](Runtime& rt) {
    Node* found = graph_for(rt, clone).clone_of(original);
    rt.require(found != nullptr, CallFault::kNotAClone);
    rt.give(twin, reinterpret_cast<cudaGraphNode_t>(found));
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return api(__func__, [&](Runtime& rt) {
    Node* doomed = &node_for(rt, handle);
    auto& nodes = doomed->graph->nodes;
    for (const auto& node : nodes) std::erase(node->dependencies, doomed);
    std::erase_if(nodes, [&](const auto& node) { return node.get() == doomed; });
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api(__func__, [&](Runtime& rt) { rt.give(type, node_for(rt, node).work.type); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&](Runtime& rt) {
    give_nodes(rt, nodes_where(graph_for(rt, graph), [](const Node& /*node*/) { return true; }),
               nodes, count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&](Runtime& rt) {
    give_nodes(rt,
               nodes_where(graph_for(rt, graph),
                           [](const Node& node) { return node.dependencies.empty(); }),
               nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__, [&](Runtime& rt) {
    std::vector<Node*> starts;
    std::vector<Node*> ends;
    for (const auto& node : graph_for(rt, graph).nodes) {
      starts.insert(starts.end(), node->dependencies.begin(), node->dependencies.end());
      ends.resize(starts.size(), node.get());
    }
    give_nodes(rt, starts, from, count);
    give_nodes(rt, ends, to, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__,
             [&](Runtime& rt) { give_nodes(rt, node_for(rt, node).dependencies, nodes, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                           EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__, [&](Runtime& rt) {
    const Node& node = node_for(rt, handle);
    give_nodes(rt,
               nodes_where(*node.graph, [&](const Node& other) { return depends_on(other, node); }),
               nodes, count);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
                                     EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__, [&](Runtime& rt) { change_edges(rt, graph, from, to, count, true); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to,
                                        EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__, [&](Runtime& rt) { change_edges(rt, graph, from, to, count, false); });
}

}  // extern "C"
