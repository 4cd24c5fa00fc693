// Adding each kind of node to a graph, and reading and changing its parameters.
//
// A node holds the same Work that a stream would be given, so all that is here is plumbing: three
// verbs, for as many ways as the API has of describing work.
#include "sim/runtime/allocation.h"
#include "sim/runtime/graph_exec.h"
#include "sim/runtime/launch.h"
#include "sim/runtime/registry.h"
#include "sim/runtime/transfer.h"

using namespace warpschool;
using namespace warpschool::sim;

namespace {

using Describe = std::function<Work(Runtime&)>;
using NodeList = const cudaGraphNode_t*;

struct NewNode {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  NodeList dependencies;
  size_t count;
};

cudaError_t add(std::string_view function, const NewNode& node, const Describe& describe) {
  return api(function, [&](Runtime& rt) {
    Graph& graph = graph_for(rt, node.graph);
    rt.require(node.count == 0 || node.dependencies != nullptr, CallFault::kNullDependencies);
    std::vector<Node*> dependencies;
    for (cudaGraphNode_t dependency : std::span(node.dependencies, node.count)) {
      dependencies.push_back(&node_for(rt, dependency));
      rt.require(dependencies.back()->graph == &graph, CallFault::kDependencyInOtherGraph);
    }
    rt.give(node.handle, reinterpret_cast<cudaGraphNode_t>(&graph.add(describe(rt), dependencies)));
  });
}

// Changes the node itself, or its copy in `executable`.
cudaError_t set(std::string_view function, std::optional<cudaGraphExec_t> executable,
                cudaGraphNode_t handle, const Describe& describe) {
  return api(function, [&](Runtime& rt) {
    Node& node = executable ? instantiated_node(rt, *executable, handle) : node_for(rt, handle);
    Work work = describe(rt);
    rt.require(work.type == node.work.type, CallFault::kNodeOfOtherType);
    node.work = std::move(work);
  });
}

template <class Subject>
Subject& subject_of(Runtime& rt, cudaGraphNode_t handle) {
  auto* subject = std::get_if<Subject>(&node_for(rt, handle).work.subject);
  if (subject == nullptr) rt.refuse(cudaErrorInvalidValue, {CallFault::kNodeOfOtherType});
  return *subject;
}

template <class Subject>
cudaError_t get(std::string_view function, cudaGraphNode_t handle, Subject* result) {
  return api(function, [&](Runtime& rt) { rt.give(result, subject_of<Subject>(rt, handle)); });
}

template <class Parameters, class Make>
Describe from(const Parameters* parameters, Make make) {
  return [=](Runtime& rt) {
    rt.require(parameters != nullptr, CallFault::kNullParameters);
    return make(rt, *parameters);
  };
}

Describe kernel(const cudaKernelNodeParams* parameters) {
  return from(parameters, [](Runtime& rt, const cudaKernelNodeParams& given) {
    return kernel_work(rt, given);
  });
}

template <class MakeCopy, class... Arguments>
Describe copy(MakeCopy make, Arguments... arguments) {
  return [=](Runtime& rt) {
    Copy described = make(rt, arguments...);
    return copy_work(rt, described);
  };
}

Describe linear(void* to, const void* source, size_t size, cudaMemcpyKind kind) {
  return copy([=](Runtime& /*rt*/) { return linear_copy(to, source, size, kind); });
}

Describe event(cudaGraphNodeType type, cudaEvent_t handle) {
  return [=](Runtime& rt) { return Work{type, rt.call(), {}, &rt.event(handle)}; };
}

Describe child(cudaGraph_t graph) {
  return [=](Runtime& rt) {
    return Work{cudaGraphNodeTypeGraph, rt.call(), {}, graph_for(rt, graph).clone()};
  };
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                  size_t count) {
  return add(__func__, {node, graph, after, count}, [](Runtime& /*rt*/) { return Work{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                   size_t count, const cudaKernelNodeParams* parameters) {
  return add(__func__, {node, graph, after, count}, kernel(parameters));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
  return set(__func__, {}, node, kernel(parameters));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return set(__func__, executable, node, kernel(parameters));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return api(__func__, [&](Runtime& rt) {
    auto& launch = subject_of<Launch>(rt, node);
    std::vector<void*>& pointers = node_for(rt, node).argument_pointers;
    pointers.clear();
    for (const std::uint64_t offset : parameter_layout(*launch.kernel->syntax).offsets)
      pointers.push_back(&launch.arguments[offset]);
    rt.give(parameters,
            cudaKernelNodeParams{const_cast<void*>(host_function_of(rt, *launch.kernel)),
                                 {launch.blocks.x, launch.blocks.y, launch.blocks.z},
                                 {launch.threads.x, launch.threads.y, launch.threads.z},
                                 static_cast<unsigned>(launch.dynamic_shared),
                                 pointers.data(),
                                 nullptr});
  });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                   size_t count, const cudaMemcpy3DParms* box) {
  return add(__func__, {node, graph, after, count}, copy(box_copy, box));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                     size_t count, void* to, const void* source, size_t size,
                                     cudaMemcpyKind kind) {
  return add(__func__, {node, graph, after, count}, linear(to, source, size, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                           size_t count, const void* symbol, const void* source,
                                           size_t size, size_t offset, cudaMemcpyKind kind) {
  return add(__func__, {node, graph, after, count},
             copy(copy_to_symbol, symbol, source, size, offset, kind));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             NodeList after, size_t count, void* to,
                                             const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
  return add(__func__, {node, graph, after, count},
             copy(copy_from_symbol, to, symbol, size, offset, kind));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* box) {
  return get(__func__, node, box);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* box) {
  return set(__func__, {}, node, copy(box_copy, box));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* source,
                                           size_t size, cudaMemcpyKind kind) {
  return set(__func__, {}, node, linear(to, source, size, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* box) {
  return set(__func__, executable, node, copy(box_copy, box));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* source, size_t size,
                                               cudaMemcpyKind kind) {
  return set(__func__, executable, node, linear(to, source, size, kind));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                   size_t count, const cudaMemsetParams* fill) {
  return add(__func__, {node, graph, after, count}, from(fill, fill_work));
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return get(__func__, node, fill);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return set(__func__, {}, node, from(fill, fill_work));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return set(__func__, executable, node, from(fill, fill_work));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                 size_t count, const cudaHostNodeParams* call) {
  return add(__func__, {node, graph, after, count}, from(call, host_work));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call) {
  return get(__func__, node, call);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return set(__func__, {}, node, from(call, host_work));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
  return set(__func__, executable, node, from(call, host_work));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                       size_t count, cudaGraph_t inner) {
  return add(__func__, {node, graph, after, count}, child(inner));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t inner) {
  return set(__func__, executable, node, child(inner));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* inner) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(inner, publish(rt, subject_of<std::shared_ptr<Graph>>(rt, node)));
  });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                        size_t count, cudaEvent_t handle) {
  return add(__func__, {node, graph, after, count}, event(cudaGraphNodeTypeEventRecord, handle));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                      size_t count, cudaEvent_t handle) {
  return add(__func__, {node, graph, after, count}, event(cudaGraphNodeTypeWaitEvent, handle));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                     size_t count, cudaMemAllocNodeParams* parameters) {
  return add(__func__, {node, graph, after, count}, [=](Runtime& rt) {
    rt.require(parameters != nullptr && parameters->bytesize > 0, CallFault::kNoSize);
    Allocation* allocation = allocate(rt, Allocation::kLinear, parameters->bytesize);
    parameters->dptr = reinterpret_cast<void*>(allocation->base);
    return allocation_work(rt, allocation);
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                    size_t count, void* pointer) {
  return add(__func__, {node, graph, after, count},
             [=](Runtime& rt) { return free_work(rt, pointer, true); });
}

}  // extern "C"
