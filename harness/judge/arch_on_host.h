// Finds host code that __CUDA_ARCH__ decides. Nothing of that is left when a program runs, so the
// source is read.
#pragma once

#include <vector>

#include "schema/diagnosis.h"
#include "toolchain/user_files.h"

namespace warpschool {

std::vector<Diagnosis> find_arch_on_host(const UserFile& file);

}  // namespace warpschool
