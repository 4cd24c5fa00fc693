// The device reports any two arguments that reach the same bytes. That is a mistake only if one is
// declared __restrict__, which PTX does not record, so the kernel's source is read.
#pragma once

#include <vector>

#include "schema/diagnosis.h"
#include "toolchain/user_files.h"

namespace warpschool {

// Names the parameters in those findings that are mistakes, and drops the others.
void keep_broken_restrict_promises(std::vector<Diagnosis>& findings, const UserFiles& files);

}  // namespace warpschool
