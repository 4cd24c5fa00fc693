// Sorts a user's nvcc options by the step that needs them.
//
// Options that choose the optimisation, the runtime or the output are dropped, since the device
// decides those. So a project's own nvcc line can be pasted as it is.
#pragma once

#include <string>
#include <string_view>

#include "os/text.h"

namespace warpschool {

struct Flags {
  Strings compile;           // for nvcc
  Strings host;              // given with -Xcompiler; the link needs them too, as with -fopenmp
  Strings link;              // for the host compiler
  Strings nvidia_libraries;  // such as -lcublas; linked for a GPU only
  Strings architectures;     // that they name, such as "90a": see architecture.h
  std::string standard = "c++17";
  std::string host_compiler;  // empty: the usual one
};

// Splits at spaces as a shell would, with quotes and backslashes, but expands nothing.
Strings split_words(std::string_view text);

Flags sort_flags(const Strings& words);

// Whether a symbol, header or library belongs to cuBLAS, cuFFT or another of NVIDIA's libraries.
bool is_nvidia_library_name(std::string_view name);

}  // namespace warpschool
