// The parent's side of a simulated device: starts the server beside a program, and joins the two.
#pragma once

#include <functional>

#include "os/descriptor.h"
#include "os/process.h"
#include "schema/config.h"
#include "schema/resources.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// Is called on another thread, at most once, if the device asks while the program runs.
using ResourceFinder = std::function<Resources()>;

// Runs `program` with a server that appends to `results`. The server has the same limits and, if
// the program is in a sandbox, a sandbox of its own.
Outcome run_with_device(const Toolchain& toolchain, Command program, DeviceConfig config,
                        const Descriptor& results, const ResourceFinder& find_resources);

}  // namespace warpschool
