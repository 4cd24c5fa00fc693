// The calling thread's stack, and the local variables on it.
//
// A whole program's host code is compiled to lay its frames out as for AddressSanitizer, so that
// each frame says where its variables lie.
#pragma once

#include "schema/reply.h"

namespace warpschool::guest {

bool is_on_own_stack(Address address);

// Called before any such code runs.
void expect_described_frames();
// That code marks its frames in a shadow of the stack, which is mapped as it is touched. Returns
// whether `faulted_at` lay there. Safe in a signal handler.
bool map_stack_shadow(Address faulted_at);

std::optional<HostBlock> local_variable_at(Address address);

}  // namespace warpschool::guest
