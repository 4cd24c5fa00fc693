// Which libstdc++ a program is linked against, when nvcc's g++ is older than the harness's.
#pragma once

#include "toolchain/toolchain.h"

namespace warpschool {

// Options for the link, in a form that both g++ and nvcc take. Usually there are none.
Strings cxx_library_options(const Toolchain& toolchain, const Scratch& scratch);

}  // namespace warpschool
