// The driver's API for loading code and launching it. The code must be PTX, bare or in a fat
// binary.
#include <fstream>
#include <iterator>
#include <set>

#include "gpu/ptx/fatbin.h"
#include "gpu/ptx/unsupported.h"
#include "guest/api/work.h"
#include "guest/libraries/driver.h"

using namespace warpschool;
using namespace warpschool::guest;

// The header leaves these two for the driver to define.
struct CUmod_st {
  std::uint64_t number = 0;
  std::set<std::string> kernels;  // a kernel's handle is the address of its name here
};
struct CUlinkState_st {
  std::string ptx;
};

namespace {

// A module that is unloaded is not deleted, so no later one can take its kernels' handles.
std::set<CUmodule>& loaded_modules() {
  static auto& modules = *new std::set<CUmodule>;
  return modules;
}

CUmod_st& loaded(Caller& caller, CUmodule module) {
  caller.require(loaded_modules().contains(module), CallFault::kUnknownModule,
                 Status::kInvalidResourceHandle);
  return *module;
}

bool starts_with(const char* image, std::string_view magic) {
  return std::equal(magic.begin(), magic.end(), image);
}

std::string ptx_in_image(Caller& caller, const void* image) try {
  const auto* bytes = static_cast<const char*>(image);
  caller.require_argument(bytes != nullptr, "image");
  if (starts_with(bytes, "\177ELF")) caller.report_unsupported("a cubin, which holds no PTX");
  if (!starts_with(bytes, "\x50\xed\x55\xba")) return bytes;
  return std::string(sim::ptx::find_ptx({bytes, sim::ptx::fatbin_size(bytes)}));
} catch (const sim::Unsupported& lack) {
  caller.report_unsupported(lack.what());
}

void load_image(Caller& caller, CUmodule* module, const void* image) {
  caller.require(module != nullptr, CallFault::kNullResult);
  *module = new CUmod_st{load_module(caller, ptx_in_image(caller, image))};
  loaded_modules().insert(*module);
}

CUresult launch_function(std::string_view function, const cudaKernelNodeParams& parameters,
                         CUstream stream, bool is_cooperative) {
  return driver_api(function, [&](Caller& caller) {
    work::Kernel kernel = kernel_work(caller, parameters);
    kernel.is_cooperative = is_cooperative;
    caller.enqueue(stream, std::move(kernel));
  });
}

int attribute_in(Caller& caller, const cudaFuncAttributes& all, CUfunction_attribute attribute) {
  // In the order of the enumeration.
  const std::array values = {all.maxThreadsPerBlock,
                             static_cast<int>(all.sharedSizeBytes),
                             static_cast<int>(all.constSizeBytes),
                             static_cast<int>(all.localSizeBytes),
                             all.numRegs,
                             all.ptxVersion,
                             all.binaryVersion,
                             all.cacheModeCA,
                             all.maxDynamicSharedSizeBytes,
                             all.preferredShmemCarveout};
  if (attribute >= values.size())
    caller.report_unsupported("function attribute " + std::to_string(attribute));
  return values[attribute];
}

}  // namespace

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return driver_api(__func__, [&](Caller& caller) {
    caller.require_argument(path != nullptr, "fname");
    std::ifstream file(path, std::ios::binary);
    if (!file) caller.refuse({Status::kFileNotFound, CallFault::kUnreadableFile, path});
    load_image(caller, module, std::string(std::istreambuf_iterator<char>(file), {}).c_str());
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return driver_api(__func__, [&](Caller& caller) { load_image(caller, module, image); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*option_count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  return driver_api(__func__, [&](Caller& caller) { load_image(caller, module, image); });
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return driver_api(__func__, [&](Caller& caller) { load_image(caller, module, image); });
}

CUresult cuModuleUnload(CUmodule module) {
  return driver_api(__func__,
                    [&](Caller& caller) { loaded_modules().erase(&loaded(caller, module)); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return driver_api(__func__, [&](Caller& caller) {
    CUmod_st& module = loaded(caller, handle);
    caller.require_argument(name != nullptr, "name");
    caller.send(command::FindName{module.number, name, true});
    const auto [kernel, is_new] = module.kernels.insert(name);
    if (is_new) caller.send(command::BindKernel{module.number, name, address_of(&*kernel)});
    caller.store(function, reinterpret_cast<CUfunction>(address_of(&*kernel)));
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
  return driver_api(__func__, [&](Caller& caller) {
    caller.require_argument(name != nullptr, "name");
    const auto found =
        caller.ask<answer::Memory>(command::FindName{loaded(caller, module).number, name});
    if (address != nullptr) *address = found.base;
    if (size != nullptr) *size = found.size;
  });
}

// A link of one module is that module. Its logs stay empty.
CUresult cuLinkCreate(unsigned option_count, CUjit_option* options, void** values,
                      CUlinkState* link) {
  return driver_api(__func__, [&](Caller& caller) {
    for (unsigned i = 0; i < option_count; ++i) {
      const bool is_log =
          options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
      if (is_log && values[i] != nullptr) *static_cast<char*>(values[i]) = '\0';
    }
    caller.require(link != nullptr, CallFault::kNullResult);
    *link = new CUlinkState_st;
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t size,
                       const char* /*name*/, unsigned /*option_count*/, CUjit_option* /*options*/,
                       void** /*values*/) {
  return driver_api(__func__, [&](Caller& caller) {
    if (type != CU_JIT_INPUT_PTX || !link->ptx.empty())
      caller.report_unsupported("a link of anything but one module of PTX");
    link->ptx.assign(static_cast<const char*>(data), size);
  });
}

CUresult cuLinkComplete(CUlinkState link, void** image, size_t* size) {
  return driver_api(__func__, [&](Caller& caller) {
    caller.store(image, link->ptx.data());
    if (size != nullptr) *size = link->ptx.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return driver_api(__func__, [&](Caller& /*caller*/) { delete link; });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void** arguments, void** extra) {
  return launch_function(
      __func__,
      {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, arguments, extra},
      stream, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared, CUstream stream,
                                   void** arguments) {
  return launch_function(
      __func__,
      {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, arguments}, stream,
      true);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return forward(__func__, [&] {
    cudaFuncAttributes all{};
    const cudaError_t code = cudaFuncGetAttributes(&all, static_cast<const void*>(function));
    if (code != cudaSuccess) return code;
    return api("",
               [&](Caller& caller) { caller.store(value, attribute_in(caller, all, attribute)); });
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return forward(__func__, [&] {
    return cudaFuncSetAttribute(function, static_cast<cudaFuncAttribute>(attribute), value);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared) {
  return forward(__func__, [&] {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
  });
}

// The largest block that fills a multiprocessor as well as any does.
CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared,
                                          int most_threads) {
  return driver_api(__func__, [&](Caller& caller) {
    const Card& card = caller.description().card;
    const int limit = std::min(most_threads > 0 ? most_threads : INT32_MAX,
                               static_cast<int>(card.threads_per_block));
    constexpr int kWarp = Card::kWarp;
    int best_threads = 0;
    int best_blocks = 0;
    for (int threads = limit; threads > 0; threads = (threads - 1) / kWarp * kWarp) {
      const auto blocks = static_cast<int>(caller.ask<std::uint64_t>(
          command::CountResidentBlocks{address_of(function), static_cast<std::uint64_t>(threads),
                                       shared_for == nullptr ? shared : shared_for(threads)}));
      if (blocks * threads <= best_blocks * best_threads) continue;
      best_threads = threads;
      best_blocks = blocks;
    }
    caller.store(grid, best_blocks * card.multiprocessors);
    caller.store(block, best_threads);
  });
}

}  // extern "C"
