// The hash that names cached files, kept answers and marks.
#pragma once

#include <string>
#include <string_view>

namespace warpschool {

// XXH64 with seed 0, in the 16 digits that `xxhsum` prints, and so the same on every machine. It
// tells changed bytes from unchanged, but is no defence against someone who wants a collision.
std::string content_hash(std::string_view bytes);

}  // namespace warpschool
