// The last error, and the names and descriptions of all errors.
//
// The words come from the toolkit's own runtime, which gives them without a driver, so they are
// exactly those that the program would print on a GPU.
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "guest/api/api.h"
#include "schema/processes.h"

using namespace warpschool::guest;

namespace {

// NVIDIA's own runtime lies beside its headers, or else among the system's libraries.
void* open_real_runtime() {
  const std::string name = "libcudart.so." + std::to_string(CUDART_VERSION / 1000);
  const char* headers = std::getenv(warpschool::kToolkitIncludeVariable);
  const std::string root = headers == nullptr ? "/usr" : headers + std::string("/..");
  for (const std::string& folder : {root + "/lib/", root + "/lib64/", std::string()}) {
    if (void* library = dlopen((folder + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  }
  return nullptr;
}

const char* ask_toolkit(const char* function, cudaError_t code) {
  static void* const kToolkit = open_real_runtime();
  void* found = kToolkit == nullptr ? nullptr : dlsym(kToolkit, function);
  if (found == nullptr)
    Caller().report_unsupported("error names without the toolkit's libcudart.so");
  return reinterpret_cast<const char* (*)(cudaError_t)>(found)(code);
}

}  // namespace

extern "C" {

const char* cudaGetErrorName(cudaError_t code) { return ask_toolkit(__func__, code); }

const char* cudaGetErrorString(cudaError_t code) { return ask_toolkit(__func__, code); }

cudaError_t cudaPeekAtLastError() {
  api(
      __func__, [](Caller& /*caller*/) {}, AfterFault::kWorks);
  return this_thread().last_error;
}

cudaError_t cudaGetLastError() {
  api(
      __func__, [](Caller& /*caller*/) {}, AfterFault::kWorks);
  return std::exchange(this_thread().last_error, cudaSuccess);
}

}  // extern "C"
