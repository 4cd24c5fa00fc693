// Every way of launching a kernel, and the questions that a program may ask about one.
#include "sim/runtime/launch.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "gpu/ptx/unsupported.h"
#include "sim/runtime/graph.h"
#include "sim/runtime/host_access.h"
#include "sim/runtime/registry.h"

namespace warpschool::sim {
namespace {

constexpr cudaError_t kBadConfiguration =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
// Registers are allotted by ptxas, which the simulator does not run. No occupancy is limited by
// this many.
constexpr int kNominalRegisters = 32;

// By DeviceError.
constexpr std::array kErrorCodes = {cudaSuccess,
                                    cudaErrorIllegalAddress,
                                    cudaErrorMisalignedAddress,
                                    cudaErrorIllegalInstruction,
                                    cudaErrorAssert,
                                    cudaErrorLaunchFailure};

// What stands between <<< and >>>. Its place in the program is the launch's.
struct Configuration {
  dim3 blocks;
  dim3 threads;
  size_t shared = 0;
  cudaStream_t stream = nullptr;
  HostTrace trace;
};

thread_local std::vector<Configuration>* configurations = nullptr;
thread_local HostTrace* launch_trace = nullptr;

void send_device_images(Runtime& rt, const Launch& launch) {
  const auto send_image = [](const std::uint8_t* bytes, std::size_t size) {
    send({std::string(kDeviceImageRecord),
          {std::string(reinterpret_cast<const char*>(bytes), size)}});
  };
  for (const auto& [base, allocation] : rt.machine.memory.live())
    send_image(allocation->bytes, allocation->size);
  send_image(launch.arguments.data(), launch.arguments.size());
}

void perform(Runtime& rt, const Launch& launch) {
  rt.last_launch = launch.call;
  if (rt.skip_kernels) return send_device_images(rt, launch);
  rt.fault = kErrorCodes[static_cast<std::size_t>(rt.machine.run(launch))];
  rt.findings.flush(!rt.machine.was_cut_short);
}

unsigned blocks_per_multiprocessor(Runtime& rt, Function& kernel, std::uint64_t threads,
                                   std::uint64_t dynamic_shared) {
  const std::uint64_t bound = kernel.syntax->max_threads;
  const std::uint64_t fixed = rt.machine.program.static_shared_bytes(kernel);
  if ((bound != 0 && threads > bound) ||
      dynamic_shared >
          kernel.max_dynamic_shared.value_or(rt.machine.card().shared_per_block - fixed))
    return 0;
  return rt.machine.card().resident_blocks(threads, fixed + dynamic_shared);
}

cudaError_t launch_kernel(std::string_view function, const cudaKernelNodeParams& parameters,
                          cudaStream_t handle, bool cooperative = false) {
  const std::unique_ptr<HostTrace> trace(std::exchange(launch_trace, nullptr));
  return api(function, [&](Runtime& rt) {
    if (trace) rt.current_call = {"the launch", std::move(*trace)};
    Stream& stream = rt.stream(handle);
    try {
      rt.submit(stream, kernel_work(rt, parameters, cooperative));
    } catch (const Refusal&) {
      if (stream.capture) stream.capture->spoiled = true;
      throw;
    }
  });
}

cudaKernelNodeParams describe(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                              size_t shared) {
  return {const_cast<void*>(kernel),
          blocks,
          threads,
          static_cast<unsigned>(std::min<size_t>(shared, ~0U)),
          arguments,
          nullptr};
}

}  // namespace

Work kernel_work(Runtime& rt, const cudaKernelNodeParams& parameters, bool cooperative) {
  const dim3& blocks = parameters.gridDim;
  const dim3& threads = parameters.blockDim;
  Launch launch{&kernel_for(rt, parameters.func),
                {blocks.x, blocks.y, blocks.z},
                {threads.x, threads.y, threads.z},
                parameters.sharedMemBytes,
                {},
                cooperative,
                rt.call()};
  if (const std::string reason = rt.machine.refusal(launch); !reason.empty()) {
    const bool shape_is_sound =
        rt.machine.refusal({launch.kernel, launch.blocks, launch.threads}).empty();
    rt.refuse(shape_is_sound ? cudaErrorInvalidValue : kBadConfiguration,
              {.fault = CallFault::kBadLaunchShape, .name = reason}, FindingId::kInvalidLaunch);
  }
  const std::uint64_t capacity =
      std::uint64_t{rt.machine.card().multiprocessors} *
      blocks_per_multiprocessor(rt, *launch.kernel, launch.threads.count(), launch.dynamic_shared);
  if (cooperative && launch.blocks.count() > capacity) {
    rt.refuse(cudaErrorCooperativeLaunchTooLarge,
              {CallFault::kCooperativeGridTooLarge, launch.blocks.count(), capacity},
              FindingId::kInvalidLaunch);
  }
  const ptx::Function& syntax = *launch.kernel->syntax;
  const ParameterLayout layout = parameter_layout(syntax);
  if (parameters.extra != nullptr) throw Unsupported("kernel arguments passed through `extra`");
  rt.require(layout.offsets.empty() || parameters.kernelParams != nullptr, CallFault::kNoArguments);
  launch.arguments.resize(layout.size);
  for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
    std::memcpy(&launch.arguments[layout.offsets[i]], parameters.kernelParams[i],
                syntax.parameters[i].size());
  }
  return {cudaGraphNodeTypeKernel, launch.call, [launch](Runtime& now) { perform(now, launch); },
          launch};
}

Work host_work(Runtime& rt, const cudaHostNodeParams& parameters) {
  rt.require(parameters.fn != nullptr, CallFault::kNullFunction);
  return {cudaGraphNodeTypeHost, rt.call(),
          [parameters](Runtime& now) {
            now.machine.flush_printed();
            update_host_watch(now);
            parameters.fn(parameters.userData);
          },
          parameters};
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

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
  return launch_kernel(__func__, describe(kernel, blocks, threads, arguments, shared), stream);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                        void** arguments, size_t shared, cudaStream_t stream) {
  return launch_kernel(__func__, describe(kernel, blocks, threads, arguments, shared), stream,
                       true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                void** arguments) {
  bool cooperative = false;
  for (const cudaLaunchAttribute& attribute : std::span(launch->attrs, launch->numAttrs)) {
    cooperative |= attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    return api(__func__, [](Runtime& /*rt*/) {
      throw Unsupported("thread block clusters, which need sm_90");
    });
  }
  return launch_kernel(
      __func__,
      describe(kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes),
      launch->stream, cooperative);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&](Runtime& rt) {
    rt.submit(rt.stream(stream), host_work(rt, {function, data}));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(callback != nullptr && flags == 0, CallFault::kBadCallback);
    rt.require(!rt.stream(stream).capture, CallFault::kCallbackCaptured,
               cudaErrorStreamCaptureUnsupported);
    auto call = [&] { callback(stream, cudaSuccess, data); };
    rt.submit(
        rt.stream(stream),
        host_work(rt, {[](void* erased) { (*static_cast<decltype(call)*>(erased))(); }, &call}));
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&](Runtime& rt) {
    Function& kernel = kernel_for(rt, function);
    cudaFuncAttributes found{};
    found.sharedSizeBytes = rt.machine.program.static_shared_bytes(kernel);
    found.localSizeBytes = rt.machine.program.code_of(kernel).local_size;
    found.maxThreadsPerBlock = kernel.syntax->max_threads != 0
                                   ? kernel.syntax->max_threads
                                   : rt.machine.card().threads_per_block;
    found.numRegs = kNominalRegisters;
    found.ptxVersion = found.binaryVersion = rt.machine.card().architecture;
    found.maxDynamicSharedSizeBytes = kernel.max_dynamic_shared.value_or(
        rt.machine.card().shared_per_block - found.sharedSizeBytes);
    found.preferredShmemCarveout = kernel.preferred_carveout;
    rt.give(attributes, found);
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&](Runtime& rt) {
    Function& kernel = kernel_for(rt, function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      rt.require(value >= -1 && value <= 100, CallFault::kBadCarveOut);
      kernel.preferred_carveout = value;
      return;
    }
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      throw Unsupported(fmt::format("function attribute {}", static_cast<int>(attribute)));
    const std::uint64_t most = rt.machine.card().shared_per_block_opt_in;
    if (value < 0 || value + rt.machine.program.static_shared_bytes(kernel) > most) {
      rt.refuse(cudaErrorInvalidValue, {.fault = CallFault::kTooMuchShared, .bound = most});
    }
    kernel.max_dynamic_shared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return api(__func__, [&](Runtime& rt) { kernel_for(rt, function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return api(__func__, [&](Runtime& rt) { kernel_for(rt, function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared,
                                                                   unsigned /*flags*/) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(threads > 0, CallFault::kEmptyBlock);
    rt.give(blocks, blocks_per_multiprocessor(rt, kernel_for(rt, function), threads, shared));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared,
                                                                0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* function,
                                                      int blocks, int threads) {
  return api(__func__, [&](Runtime& rt) {
    Function& kernel = kernel_for(rt, function);
    rt.require(blocks > 0 && static_cast<unsigned>(blocks) <=
                                 blocks_per_multiprocessor(rt, kernel, threads, 0),
               CallFault::kBlocksDoNotFit);
    const std::uint64_t fixed = rt.machine.program.static_shared_bytes(kernel);
    rt.give(shared, std::min(rt.machine.card().shared_per_multiprocessor / blocks -
                                 rt.machine.card().shared_reserved_per_block - fixed,
                             kernel.max_dynamic_shared.value_or(rt.machine.card().shared_per_block -
                                                                fixed)));
  });
}

}  // extern "C"
