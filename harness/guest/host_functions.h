// The thread on which host functions and callbacks run, as they do on one of the driver's.
//
// It also keeps the device going while the program waits for it without a call, as on a flag or a
// condition variable. A program that cannot wait in that way has no such thread.
#pragma once

#include "schema/command.h"

namespace warpschool::guest {

// With the client's lock. Does nothing the second time.
void start_service_thread();

[[nodiscard]] bool is_service_thread();
// Whether the process has a thread besides the caller and the service thread.
[[nodiscard]] bool has_other_threads();

// On the service thread: keeps an access, for when the running host function ends.
void record_access(const command::HostAccess& access);

}  // namespace warpschool::guest
