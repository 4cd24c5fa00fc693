// From the API's many ways of describing work to the commands' one, for streams and for graphs.
#pragma once

#include "guest/api/api.h"

namespace warpschool::guest {

// launch.cpp
work::Kernel kernel_work(Caller& caller, const cudaKernelNodeParams& parameters);
std::optional<Dim> cluster_in(const cudaLaunchConfig_t& launch);
// The part of its description that never changes.
const answer::Kernel& signature_of(Caller& caller, Address function);

// registration.cpp: adds a module while the program runs, and returns its number.
std::uint64_t load_module(Caller& caller, std::string ptx);

// transfer.cpp
work::Copy linear_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);
work::Copy box_copy(Caller& caller, const cudaMemcpy3DParms* box);
work::Copy copy_to_symbol(Caller& caller, const void* symbol, const void* from, std::size_t size,
                          std::size_t offset, cudaMemcpyKind kind);
work::Copy copy_from_symbol(Caller& caller, void* to, const void* symbol, std::size_t size,
                            std::size_t offset, cudaMemcpyKind kind);

}  // namespace warpschool::guest
