// Adding each kind of node to a graph, and reading and changing its parameters.
//
// A node holds the same work that a stream would be given. So there are three verbs here, for as
// many ways as the API has of describing work.
#include <functional>

#include "guest/api/graphs.h"
#include "guest/api/work.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

using Describe = std::function<work::Any(Caller&)>;
using NodeList = const cudaGraphNode_t*;

struct NewNode {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  NodeList dependencies;
  size_t count;
};

// Returns the address of what the node allocates.
Address add_node(Caller& caller, const NewNode& node, work::Any work) {
  caller.store(node.handle, nullptr);
  const auto added = caller.ask<answer::NewNode>(command::AddNode{
      address_of(node.graph), handles_of(caller, node.dependencies, node.count), std::move(work)});
  *node.handle = reinterpret_cast<cudaGraphNode_t>(added.node);
  return added.allocated;
}

cudaError_t add(std::string_view function, const NewNode& node, const Describe& describe) {
  return api(function, [&](Caller& caller) { add_node(caller, node, describe(caller)); });
}

// Changes the node itself, or its copy in `executable`.
cudaError_t set(std::string_view function, std::optional<cudaGraphExec_t> executable,
                cudaGraphNode_t node, const Describe& describe) {
  return api(function, [&](Caller& caller) {
    const auto handle = executable ? std::optional(address_of(*executable)) : std::nullopt;
    caller.send(command::ChangeNode{handle, address_of(node), describe(caller)});
  });
}

template <class Kind>
Kind work_of(Caller& caller, cudaGraphNode_t node) {
  const work::Any work = describe_node(caller, node).work;
  caller.require(std::holds_alternative<Kind>(work), CallFault::kNodeOfOtherType);
  return std::get<Kind>(work);
}

void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

// The API promises that the arguments last as long as the node.
void** keep_arguments(Caller& caller, cudaGraphNode_t node, const work::Kernel& kernel) {
  static auto& kept = *new std::map<cudaGraphNode_t, std::pair<Bytes, std::vector<void*>>>;
  auto& [bytes, pointers] = kept[node];
  bytes = kernel.arguments;
  pointers.clear();
  for (const auto& parameter : signature_of(caller, kernel.function).parameters)
    pointers.push_back(&bytes[parameter.offset]);
  return pointers.data();
}

work::Fill fill_work(Caller& /*caller*/, const cudaMemsetParams& fill) {
  return {{address_of(fill.dst), fill.pitch},
          {fill.width * fill.elementSize, fill.height, 1},
          fill.value,
          fill.elementSize};
}

work::HostFunction host_work(Caller& /*caller*/, const cudaHostNodeParams& call) {
  return {reinterpret_cast<Address>(call.fn), address_of(call.userData)};
}

template <class Parameters, class Make>
Describe from(const Parameters* parameters, Make make) {
  return [=](Caller& caller) {
    caller.require(parameters != nullptr, CallFault::kNullParameters);
    return make(caller, *parameters);
  };
}

Describe kernel(const cudaKernelNodeParams* parameters) { return from(parameters, kernel_work); }

template <class MakeCopy, class... Arguments>
Describe copy(MakeCopy make, Arguments... arguments) {
  return [=](Caller& caller) { return make(caller, arguments...); };
}

Describe just(const work::Any& work) {
  return [=](Caller& /*caller*/) { return work; };
}

Describe linear(void* to, const void* source, size_t size, cudaMemcpyKind kind) {
  return just(linear_copy(to, source, size, kind));
}

Describe child(cudaGraph_t graph) { return just(work::ChildGraph{address_of(graph)}); }

}  // namespace

extern "C" {

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                  size_t count) {
  return add(__func__, {node, graph, after, count}, just(work::Nothing{}));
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
  return api(__func__, [&](Caller& caller) {
    const auto launch = work_of<work::Kernel>(caller, node);
    caller.store(parameters,
                 cudaKernelNodeParams{pointer_to(launch.function),
                                      {launch.blocks.x, launch.blocks.y, launch.blocks.z},
                                      {launch.threads.x, launch.threads.y, launch.threads.z},
                                      static_cast<unsigned>(launch.dynamic_shared),
                                      keep_arguments(caller, node, launch),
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
  return api(__func__, [&](Caller& caller) {
    const auto copied = work_of<work::Copy>(caller, node);
    const work::Extent& extent = copied.extent;
    const auto pitched = [&](const work::Side& side) {
      return cudaPitchedPtr{pointer_to(side.address), side.pitch, extent.width,
                            side.slice_pitch / std::max<std::uint64_t>(side.pitch, 1)};
    };
    caller.store(box, cudaMemcpy3DParms{.srcPtr = pitched(copied.from),
                                        .dstPtr = pitched(copied.to),
                                        .extent = {extent.width, extent.height, extent.depth},
                                        .kind = static_cast<cudaMemcpyKind>(copied.kind)});
  });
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
  return api(__func__, [&](Caller& caller) {
    const auto [to, extent, value, size] = work_of<work::Fill>(caller, node);
    caller.store(fill, cudaMemsetParams{pointer_to(to.address), to.pitch, value, size,
                                        extent.width / size, extent.height});
  });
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
  return api(__func__, [&](Caller& caller) {
    const auto found = work_of<work::HostFunction>(caller, node);
    caller.store(call, cudaHostNodeParams{reinterpret_cast<cudaHostFn_t>(found.function),
                                          pointer_to(found.data)});
  });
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
  return api(__func__, [&](Caller& caller) {
    caller.store(inner, pointer_to(work_of<work::ChildGraph>(caller, node).graph));
  });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                        size_t count, cudaEvent_t handle) {
  return add(__func__, {node, graph, after, count}, just(work::RecordEvent{address_of(handle)}));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                      size_t count, cudaEvent_t handle) {
  return add(__func__, {node, graph, after, count}, just(work::WaitForEvent{address_of(handle)}));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                     size_t count, cudaMemAllocNodeParams* parameters) {
  return api(__func__, [&](Caller& caller) {
    caller.require(parameters != nullptr && parameters->bytesize > 0, CallFault::kNoSize);
    parameters->dptr = pointer_to(
        add_node(caller, {node, graph, after, count}, work::Allocate{parameters->bytesize}));
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, NodeList after,
                                    size_t count, void* pointer) {
  return add(__func__, {node, graph, after, count}, just(work::Free{address_of(pointer)}));
}

}  // extern "C"
