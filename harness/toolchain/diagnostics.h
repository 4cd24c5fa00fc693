// Turns a compiler's or linker's log into one finding: the first error, without its cascade.
#pragma once

#include <string_view>

#include "os/text.h"
#include "schema/finding.h"
#include "toolchain/compile.h"
#include "toolchain/user_files.h"

namespace warpschool {

// A `compile-error`, or `unsupported` for a library of NVIDIA's that is not there.
// Throws an Error if the fault lies with the machine or the options and not with the source.
Finding compile_failure(std::string_view log, UserFiles& files);
Finding compile_failure(const Built& built, UserFiles& files);
Finding link_failure(std::string_view log, UserFiles& files, const Target& target);

// Each once, in the linker's order.
Strings undefined_symbols(std::string_view log);

// Whether it is a function of CUDA's, or of one of NVIDIA's libraries.
bool is_nvidia_symbol(std::string_view name);

}  // namespace warpschool
