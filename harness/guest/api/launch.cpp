// Every way of launching a kernel or a host function.
#include <cuda.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "guest/api/work.h"

namespace warpschool::guest {
namespace {

// What stands between <<< and >>>. Its place in the program is the launch's.
struct Configuration {
  dim3 blocks;
  dim3 threads;
  size_t shared = 0;
  cudaStream_t stream = nullptr;
  HostTrace trace;
};

// Pointers, since a static destructor may launch after the thread's own objects have gone.
thread_local std::vector<Configuration>* configurations = nullptr;
thread_local HostTrace* launch_trace = nullptr;

Dim dim_of(dim3 shape) { return {shape.x, shape.y, shape.z}; }

cudaError_t launch_kernel(std::string_view function, const cudaKernelNodeParams& parameters,
                          cudaStream_t stream, bool is_cooperative = false,
                          std::optional<Dim> cluster = {}) {
  const std::unique_ptr<HostTrace> trace(std::exchange(launch_trace, nullptr));
  return api(function, [&](Caller& caller) {
    if (trace) caller.place_at("the launch", std::move(*trace));
    work::Kernel kernel = kernel_work(caller, parameters);
    kernel.is_cooperative = is_cooperative;
    kernel.cluster = cluster;
    caller.enqueue(stream, std::move(kernel));
  });
}

cudaKernelNodeParams launch_of(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                               size_t shared) {
  return {const_cast<void*>(kernel),
          blocks,
          threads,
          static_cast<unsigned>(std::min<size_t>(shared, ~0U)),
          arguments,
          nullptr};
}

// `extra` is a list of keys, each followed by its value, as cuLaunchKernel's manual describes.
std::span<const std::uint8_t> packed_arguments(void* const* extra) {
  const std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      bytes = static_cast<const std::uint8_t*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(extra[1]);
  }
  return {bytes, bytes == nullptr ? 0 : size};
}

}  // namespace

std::optional<Dim> cluster_in(const cudaLaunchConfig_t& launch) {
  for (const cudaLaunchAttribute& attribute : std::span(launch.attrs, launch.numAttrs)) {
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    return Dim{attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
  }
  return std::nullopt;
}

const answer::Kernel& signature_of(Caller& caller, Address function) {
  static auto& known = *new std::map<Address, answer::Kernel>;
  const auto found = known.find(function);
  if (found != known.end()) return found->second;
  return known[function] = caller.ask<answer::Kernel>(command::DescribeKernel{function});
}

work::Kernel kernel_work(Caller& caller, const cudaKernelNodeParams& parameters) {
  work::Kernel kernel{address_of(parameters.func), dim_of(parameters.gridDim),
                      dim_of(parameters.blockDim), parameters.sharedMemBytes};
  const answer::Kernel& signature = signature_of(caller, kernel.function);
  kernel.arguments.resize(signature.argument_bytes);
  if (parameters.extra != nullptr) {
    const std::span<const std::uint8_t> packed = packed_arguments(parameters.extra);
    caller.require_argument(
        parameters.kernelParams == nullptr && packed.size() >= kernel.arguments.size(), "extra");
    std::copy_n(packed.begin(), kernel.arguments.size(), kernel.arguments.begin());
    return kernel;
  }
  caller.require(signature.parameters.empty() || parameters.kernelParams != nullptr,
                 CallFault::kNoArguments);
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const auto [offset, size] = signature.parameters[i];
    std::memcpy(kernel.arguments.data() + offset, parameters.kernelParams[i], size);
  }
  return kernel;
}

}  // namespace warpschool::guest

using namespace warpschool;
using namespace warpschool::guest;

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared,
                                     CUstream_st* stream) {
  if (configurations == nullptr) configurations = new std::vector<Configuration>;
  configurations->push_back({blocks, threads, shared, stream, capture_trace()});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, size_t* shared, void* stream) {
  if (configurations == nullptr || configurations->empty()) return cudaErrorMissingConfiguration;
  Configuration& last = configurations->back();
  *blocks = last.blocks;
  *threads = last.threads;
  *shared = last.shared;
  *static_cast<cudaStream_t*>(stream) = last.stream;
  launch_trace = new HostTrace(std::move(last.trace));
  configurations->pop_back();
  return cudaSuccess;
}

// A kernel's handle is just its function on the host.
cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  *handle = static_cast<cudaKernel_t>(const_cast<void*>(kernel));
  return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return __cudaGetKernel(handle, kernel);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                             size_t shared, cudaStream_t stream) {
  return launch_kernel(__func__, launch_of(kernel, blocks, threads, arguments, shared), stream);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                        void** arguments, size_t shared, cudaStream_t stream) {
  return launch_kernel(__func__, launch_of(kernel, blocks, threads, arguments, shared), stream,
                       true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                void** arguments) {
  bool is_cooperative = false;
  for (const cudaLaunchAttribute& attribute : std::span(launch->attrs, launch->numAttrs)) {
    is_cooperative |=
        attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  }
  return launch_kernel(
      __func__,
      launch_of(kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes),
      launch->stream, is_cooperative, cluster_in(*launch));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&](Caller& caller) {
    caller.enqueue(stream,
                   work::HostFunction{reinterpret_cast<Address>(function), address_of(data)});
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(callback != nullptr && flags == 0, CallFault::kBadCallback);
    caller.enqueue(stream, work::HostFunction{reinterpret_cast<Address>(callback), address_of(data),
                                              address_of(stream)});
  });
}

}  // extern "C"
