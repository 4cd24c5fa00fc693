// Tells an nvcc that cannot work with its host compiler from a file that does not compile.
#pragma once

#include <string>

#include "toolchain/toolchain.h"

namespace warpschool {

// Takes the log of a failed compilation. Throws an Error if no file could have compiled.
void throw_if_clash(const Toolchain& toolchain, const std::string& log);

// The line of a tool's output that best says what went wrong.
std::string complaint_in(const std::string& output);

// Throws an Error if the temporary folder has so little room that it could explain a failure.
void require_disk_space();

}  // namespace warpschool
