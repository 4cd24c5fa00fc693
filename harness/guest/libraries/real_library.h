// Calls a function of one of NVIDIA's libraries that needs no GPU, past our own of the same name.
#pragma once

#include <dlfcn.h>

#include "guest/api/api.h"

namespace warpschool::guest {

// `library` is how a message names it, should the program not have it.
template <class... Arguments>
int call_real(const char* library, const char* function, Arguments... arguments) {
  void* found = dlsym(RTLD_NEXT, function);
  if (found == nullptr) Caller().report_unsupported(library);
  return reinterpret_cast<int (*)(Arguments...)>(found)(arguments...);
}

}  // namespace warpschool::guest
