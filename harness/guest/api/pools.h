// Stream-ordered allocation. The simulator has one memory, so a pool only keeps accounts.
#pragma once

#include "guest/api/api.h"

namespace warpschool::guest {

// With the client's lock. Does nothing unless the memory came from a pool.
void return_to_pool(Address address);

}  // namespace warpschool::guest
