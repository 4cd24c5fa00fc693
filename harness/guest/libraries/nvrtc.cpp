// NVRTC is NVIDIA's own, and needs no GPU. These functions stand in front of it, so that it makes
// what the simulator runs: PTX with line numbers, even where a program asks for a cubin.
//
// Not every toolkit has nvrtc.h. Its programs are pointers, and its results ints.
#include "guest/libraries/real_library.h"

using namespace warpschool::guest;

namespace {

template <class... Arguments>
int call_nvrtc(const char* function, Arguments... arguments) {
  return call_real("NVRTC without its library, -lnvrtc", function, arguments...);
}

}  // namespace

extern "C" {

int nvrtcCompileProgram(void* program, int count, const char* const* options) {
  const std::string architecture =
      "--gpu-architecture=compute_" + std::to_string(Caller().description().card.architecture);
  std::vector<const char*> kept = {architecture.c_str(), "--device-debug"};
  for (int i = 0; i < count; ++i) {
    const std::string_view option = options[i];
    const std::string_view name = option.substr(0, option.find_first_of("= "));
    if (name == "-arch" || name == "--gpu-architecture") {
      if (name == option) ++i;  // its value is the next word
    } else if (name != "-G" && name != "--device-debug" && name != "-lineinfo" &&
               name != "--generate-line-info") {
      kept.push_back(options[i]);
    }
  }
  return call_nvrtc(__func__, program, static_cast<int>(kept.size()), kept.data());
}

int nvrtcGetCUBINSize(void* program, std::size_t* size) {
  return call_nvrtc("nvrtcGetPTXSize", program, size);
}

int nvrtcGetCUBIN(void* program, char* image) { return call_nvrtc("nvrtcGetPTX", program, image); }

}  // extern "C"
