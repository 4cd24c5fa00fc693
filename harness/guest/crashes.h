// The handlers that report a host program which crashes or runs out of time.
#pragma once

#include <optional>

#include "schema/command.h"

namespace warpschool::guest {

// The crash that touching these bytes would cause, if any.
std::optional<command::HostCrashed> probe(Address start, std::uint64_t size, bool writes);

}  // namespace warpschool::guest
