// One process's turn to write in a folder. The kernel ends it with the process, however that dies.
#pragma once

#include <chrono>
#include <optional>

#include "os/descriptor.h"
#include "os/files.h"

namespace warpschool {

// The lock lasts as long as the descriptor. Empty if another process holds it for all of
// `patience`. Throws an Error if the file cannot be made, and Interrupted on Ctrl-C.
std::optional<Descriptor> lock_file(const fs::path& path, std::chrono::seconds patience);

}  // namespace warpschool
