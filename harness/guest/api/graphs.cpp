// Making, inspecting, instantiating and launching graphs.
#include "guest/api/graphs.h"

#include <algorithm>
#include <fstream>
#include <set>

using namespace warpschool;
using namespace warpschool::guest;

std::vector<Handle> warpschool::guest::handles_of(Caller& caller, const cudaGraphNode_t* nodes,
                                                  std::size_t count) {
  caller.require(count == 0 || nodes != nullptr, CallFault::kNullDependencies);
  std::vector<Handle> handles(count);
  std::transform(nodes, nodes + count, handles.begin(), address_of);
  return handles;
}

answer::Node warpschool::guest::describe_node(Caller& caller, cudaGraphNode_t node) {
  return caller.ask<answer::Node>(command::DescribeNode{{}, address_of(node)});
}

namespace {

// By the alternatives of work::Any.
constexpr std::array<cudaGraphNodeType, std::variant_size_v<work::Any>> kNodeTypes = {
    cudaGraphNodeTypeEmpty,     cudaGraphNodeTypeKernel,      cudaGraphNodeTypeMemcpy,
    cudaGraphNodeTypeMemset,    cudaGraphNodeTypeHost,        cudaGraphNodeTypeGraph,
    cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeMemAlloc,
    cudaGraphNodeTypeMemFree,   cudaGraphNodeTypeKernel};

constexpr std::array<const char*, kNodeTypes.size()> kNodeLabels = {
    "empty",          "kernel",       "copy",     "memset", "host function", "graph",
    "wait for event", "record event", "allocate", "free",   "cuBLAS"};

// By answer::Update.
constexpr std::array kUpdateResults = {cudaGraphExecUpdateSuccess,
                                       cudaGraphExecUpdateErrorTopologyChanged,
                                       cudaGraphExecUpdateErrorNodeTypeChanged};

// The API's way of returning a list: a null array asks for the count.
void store_nodes(Caller& caller, const std::vector<Handle>& nodes, cudaGraphNode_t* array,
                 size_t* count) {
  caller.require(count != nullptr, CallFault::kNullCount);
  for (std::size_t i = 0; array != nullptr && i < *count; ++i)
    array[i] = i < nodes.size() ? reinterpret_cast<cudaGraphNode_t>(nodes[i]) : nullptr;
  *count = array == nullptr ? nodes.size() : std::min(*count, nodes.size());
}

answer::Graph describe_graph(Caller& caller, Handle graph) {
  return caller.ask<answer::Graph>(command::DescribeGraph{graph});
}

void change_edges(Caller& caller, cudaGraph_t graph, const cudaGraphNode_t* from,
                  const cudaGraphNode_t* to, size_t count, bool adds) {
  for (std::size_t i = 0; i < count; ++i)
    caller.send(
        command::ChangeEdge{address_of(graph), address_of(from[i]), address_of(to[i]), adds});
}

void instantiate(Caller& caller, cudaGraphExec_t* executable, cudaGraph_t graph,
                 unsigned long long flags) {
  const bool frees_on_launch = (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  caller.store_handle(executable, command::Instantiate{address_of(graph), frees_on_launch});
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(flags == 0, CallFault::kFlagsNotZero);
    caller.store_handle(graph, command::CreateGraph{});
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_command(__func__, command::DestroyGraph{address_of(graph)});
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__, [&](Caller& caller) {
    caller.store_handle(clone, command::CreateGraph{address_of(graph)});
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* twin, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&](Caller& caller) {
    caller.store_handle(twin, command::FindInClone{address_of(clone), address_of(original)});
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api_command(__func__, command::DestroyNode{address_of(node)});
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api(__func__, [&](Caller& caller) {
    caller.store(type, kNodeTypes[describe_node(caller, node).work.index()]);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&](Caller& caller) {
    store_nodes(caller, describe_graph(caller, address_of(graph)).nodes, nodes, count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&](Caller& caller) {
    answer::Graph found = describe_graph(caller, address_of(graph));
    const std::set<Handle> dependent(found.edge_ends.begin(), found.edge_ends.end());
    std::erase_if(found.nodes, [&](Handle node) { return dependent.contains(node); });
    store_nodes(caller, found.nodes, nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__, [&](Caller& caller) {
    const answer::Graph found = describe_graph(caller, address_of(graph));
    store_nodes(caller, found.edge_starts, from, count);
    store_nodes(caller, found.edge_ends, to, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__, [&](Caller& caller) {
    store_nodes(caller, describe_node(caller, node).dependencies, nodes, count);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           EDGE_DATA(cudaGraphEdgeData*) size_t* count) {
  return api(__func__, [&](Caller& caller) {
    const answer::Graph graph = describe_graph(caller, describe_node(caller, node).graph);
    std::vector<Handle> dependent;
    for (std::size_t i = 0; i < graph.edge_starts.size(); ++i) {
      if (graph.edge_starts[i] == address_of(node)) dependent.push_back(graph.edge_ends[i]);
    }
    store_nodes(caller, dependent, nodes, count);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
                                     EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__, [&](Caller& caller) { change_edges(caller, graph, from, to, count, true); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to,
                                        EDGE_DATA(const cudaGraphEdgeData*) size_t count) {
  return api(__func__,
             [&](Caller& caller) { change_edges(caller, graph, from, to, count, false); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return api(__func__, [&](Caller& caller) { instantiate(caller, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return api(__func__, [&](Caller& caller) { instantiate(caller, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return api(__func__, [&](Caller& caller) {
    caller.require(parameters != nullptr, CallFault::kNullParameters);
    parameters->result_out = cudaGraphInstantiateError;
    instantiate(caller, executable, graph, parameters->flags);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api_command(__func__, command::DestroyExecutable{address_of(executable)});
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return api_command(__func__, command::LaunchGraph{address_of(executable)});
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::LaunchGraph{address_of(executable), caller.stream(stream)});
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  return api(__func__, [&](Caller& caller) {
    caller.store(info, cudaGraphExecUpdateResultInfo{cudaGraphExecUpdateError});
    const auto update = caller.ask<answer::Update>(
        command::UpdateExecutable{address_of(executable), address_of(graph)});
    info->result = kUpdateResults.at(static_cast<std::size_t>(update));
    if (update != answer::Update::kDone) throw CallFailed{Status::kGraphExecUpdateFailure};
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return api_command(
      __func__, command::ChangeNode{address_of(executable), address_of(node), {}, enabled != 0});
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return api(__func__, [&](Caller& caller) {
    const command::DescribeNode describe{address_of(executable), address_of(node)};
    caller.store(enabled, caller.ask<answer::Node>(describe).is_enabled);
  });
}

// The manual leaves the drawing's form open.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return api(__func__, [&](Caller& caller) {
    caller.require_argument(path != nullptr, "path");
    const answer::Graph found = describe_graph(caller, address_of(graph));
    std::ofstream file(path);
    file << "digraph dot {\n";
    for (const Handle node : found.nodes) {
      const work::Any work = caller.ask<answer::Node>(command::DescribeNode{{}, node}).work;
      file << "  " << node << " [label=\"" << kNodeLabels[work.index()] << "\"];\n";
    }
    for (std::size_t i = 0; i < found.edge_starts.size(); ++i)
      file << "  " << found.edge_starts[i] << " -> " << found.edge_ends[i] << ";\n";
    if (!(file << "}\n" << std::flush))
      caller.refuse({Status::kOperatingSystem, CallFault::kUnwritableFile, path});
  });
}

// Nothing is kept in reserve, so there is nothing to trim.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device);
    if (attribute != cudaGraphMemAttrUsedMemCurrent &&
        attribute != cudaGraphMemAttrReservedMemCurrent)
      caller.report_unsupported("the high-water marks of graphs' memory");
    caller.store(static_cast<std::uint64_t*>(value),
                 caller.ask<std::uint64_t>(command::CountBytesInUse{true}));
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return api(__func__, [&](Caller& caller) { caller.require_device(device); });
}

}  // extern "C"
