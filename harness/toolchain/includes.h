// An answer is one file: it may include the system's and the toolkit's headers, and nothing else.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/text.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// The real paths of the host compiler's own include folders, and of what links in them lead to.
// Administrators link libraries into /usr/local/include, and often a whole second toolkit.
std::vector<fs::path> system_header_places(const Toolchain& toolchain);

// The first of these real paths that an answer may not include.
std::optional<fs::path> first_foreign_file(const Toolchain& toolchain, const Strings& included);

}  // namespace warpschool
