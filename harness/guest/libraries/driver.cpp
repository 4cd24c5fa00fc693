// The driver's API for starting up, devices, contexts and errors, by the CUDA Driver API's manual.
#include "guest/libraries/driver.h"

#include <set>

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// A context is only a number. These need the client's lock.
struct Contexts {
  bool is_initialised = false;
  Address newest = 1;
  std::set<Address> live;  // besides the primary one
};
constexpr Address kPrimaryContext = 1;

Contexts& contexts() {
  static Contexts& instance = *new Contexts;
  return instance;
}

std::vector<Address>& context_stack() {
  thread_local auto& stack = *new std::vector<Address>;
  return stack;
}

// 0 for none.
Address current_context() {
  if (!context_stack().empty()) return context_stack().back();
  return this_thread().has_used_runtime ? kPrimaryContext : 0;
}

Address live_context(Caller& caller, Address context) {
  caller.require(context == kPrimaryContext || contexts().live.contains(context),
                 CallFault::kUnknownContext, Status::kDeviceUninitialized);
  return context;
}

void require_state(Caller& caller, Needs needs) {
  contexts().is_initialised |= this_thread().has_used_runtime;
  caller.require(needs == Needs::kNothing || contexts().is_initialised,
                 CallFault::kDriverNotInitialised, Status::kInitializationError);
  if (needs != Needs::kContext) return;
  caller.require(current_context() != 0, CallFault::kNoContext, Status::kDeviceUninitialized);
  live_context(caller, current_context());
}

// Some of the runtime's errors are finer than the driver's.
CUresult as_drivers(cudaError_t code) {
  if (code == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
  const bool is_bad_value =
      code >= cudaErrorInvalidConfiguration && code <= cudaErrorInvalidNormSetting;
  return is_bad_value ? CUDA_ERROR_INVALID_VALUE : static_cast<CUresult>(code);
}

}  // namespace

CUresult warpschool::guest::forward(std::string_view function,
                                    const std::function<cudaError_t()>& twin, Needs needs) {
  return as_drivers(on_behalf_of(function, [&] {
    const cudaError_t code = api(
        "", [&](Caller& caller) { require_state(caller, needs); }, AfterFault::kWorks);
    return code == cudaSuccess ? twin() : code;
  }));
}

CUresult warpschool::guest::driver_api(std::string_view function,
                                       const std::function<void(Caller&)>& body, Needs needs) {
  const AfterFault after_fault = needs == Needs::kContext ? AfterFault::kFails : AfterFault::kWorks;
  return forward(
      function, [&] { return api(function, body, after_fault); }, needs);
}

extern "C" {

CUresult cuInit(unsigned flags) {
  const auto initialise = [&](Caller& caller) {
    caller.require(flags == 0, CallFault::kFlagsNotZero);
    contexts().is_initialised = true;
  };
  return driver_api(__func__, initialise, Needs::kNothing);
}

CUresult cuDriverGetVersion(int* version) {
  return forward(
      __func__, [&] { return cudaDriverGetVersion(version); }, Needs::kNothing);
}

CUresult cuGetErrorName(CUresult code, const char** name) {
#define NAMED(enumerator) \
  { CUDA_##enumerator, "CUDA_" #enumerator }
  static const auto& kNames =
      *new std::map<CUresult, const char*>{NAMED(SUCCESS),
                                           NAMED(ERROR_INVALID_VALUE),
                                           NAMED(ERROR_OUT_OF_MEMORY),
                                           NAMED(ERROR_NOT_INITIALIZED),
                                           NAMED(ERROR_DEVICE_UNAVAILABLE),
                                           NAMED(ERROR_INVALID_DEVICE),
                                           NAMED(ERROR_INVALID_CONTEXT),
                                           NAMED(ERROR_FILE_NOT_FOUND),
                                           NAMED(ERROR_INVALID_HANDLE),
                                           NAMED(ERROR_ILLEGAL_STATE),
                                           NAMED(ERROR_NOT_FOUND),
                                           NAMED(ERROR_NOT_READY),
                                           NAMED(ERROR_ILLEGAL_ADDRESS),
                                           NAMED(ERROR_LAUNCH_OUT_OF_RESOURCES),
                                           NAMED(ERROR_ASSERT),
                                           NAMED(ERROR_ILLEGAL_INSTRUCTION),
                                           NAMED(ERROR_MISALIGNED_ADDRESS),
                                           NAMED(ERROR_LAUNCH_FAILED),
                                           NAMED(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE),
                                           NAMED(ERROR_NOT_PERMITTED),
                                           NAMED(ERROR_NOT_SUPPORTED)};
#undef NAMED
  if (!kNames.contains(code))
    Caller().report_unsupported("the name of the driver's error " + std::to_string(code));
  *name = kNames.at(code);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char** text) {
  *text = cudaGetErrorString(static_cast<cudaError_t>(code));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return forward(
      __func__, [&] { return cudaGetDeviceCount(count); }, Needs::kInit);
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  const auto get = [&](Caller& caller) {
    caller.require_device(number);
    caller.store(device, number);
  };
  return driver_api(__func__, get, Needs::kInit);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  const auto get = [&](Caller& caller) {
    caller.require_device(device);
    caller.require(name != nullptr && length > 0, CallFault::kNoRoomForAnswer);
    name[caller.description().card.name.copy(name, length - 1)] = '\0';
  };
  return driver_api(__func__, get, Needs::kInit);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  const auto get = [&](Caller& caller) {
    caller.require_device(device);
    caller.store(bytes, caller.description().memory_bytes);
  };
  return driver_api(__func__, get, Needs::kInit);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return forward(
      __func__,
      [&] { return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device); },
      Needs::kInit);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const auto retain = [&](Caller& caller) {
    caller.require_device(device);
    caller.store(context, reinterpret_cast<CUcontext>(kPrimaryContext));
  };
  return driver_api(__func__, retain, Needs::kInit);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driver_api(
      __func__, [&](Caller& caller) { caller.require_device(device); }, Needs::kInit);
}

CUresult cuCtxCreate(CUcontext* context,
#if CUDA_VERSION >= 13000
                     CUctxCreateParams* /*parameters*/,
#endif
                     unsigned /*flags*/, CUdevice device) {
  const auto create = [&](Caller& caller) {
    caller.require_device(device);
    const Address created = ++contexts().newest;
    caller.store(context, reinterpret_cast<CUcontext>(created));
    contexts().live.insert(created);
    context_stack().push_back(created);
  };
  return driver_api(__func__, create, Needs::kInit);
}

// Memory is not told apart by context, so it goes only with the last one.
CUresult cuCtxDestroy(CUcontext context) {
  const auto destroy = [&](Caller& caller) {
    contexts().live.erase(live_context(caller, address_of(context)));
    std::erase(context_stack(), address_of(context));
    if (contexts().live.empty() && current_context() == 0) caller.send(command::Reset{});
  };
  return driver_api(__func__, destroy, Needs::kInit);
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driver_api(
      __func__,
      [&](Caller& caller) {
        caller.store(context, reinterpret_cast<CUcontext>(current_context()));
      },
      Needs::kInit);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  const auto set = [&](Caller& caller) {
    if (context != nullptr) live_context(caller, address_of(context));
    if (!context_stack().empty()) context_stack().pop_back();
    if (context != nullptr) context_stack().push_back(address_of(context));
  };
  return driver_api(__func__, set, Needs::kInit);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return driver_api(
      __func__,
      [&](Caller& caller) { context_stack().push_back(live_context(caller, address_of(context))); },
      Needs::kInit);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return driver_api(__func__, [&](Caller& /*caller*/) {
    if (context != nullptr) *context = reinterpret_cast<CUcontext>(current_context());
    if (!context_stack().empty()) context_stack().pop_back();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return forward(__func__, [&] { return cudaGetDevice(device); });
}

CUresult cuCtxSynchronize() { return forward(__func__, cudaDeviceSynchronize); }

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return forward(__func__,
                 [&] { return cudaDeviceSetLimit(static_cast<cudaLimit>(limit), value); });
}

}  // extern "C"
