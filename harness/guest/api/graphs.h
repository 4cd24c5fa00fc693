// What the functions about graphs, their nodes and their capture share.
#pragma once

#include "guest/api/api.h"

// CUDA 13 gave each function about edges one more parameter, for data that only sm_90 uses.
#if CUDART_VERSION >= 13000
#define EDGE_DATA(type) type,
#else
#define EDGE_DATA(type)
#endif

namespace warpschool::guest {

std::vector<Handle> handles_of(Caller& caller, const cudaGraphNode_t* nodes, std::size_t count);
answer::Node describe_node(Caller& caller, cudaGraphNode_t node);

}  // namespace warpschool::guest
