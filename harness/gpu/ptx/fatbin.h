// Finds the PTX in a fat binary, the container that nvcc embeds in each object file.
#pragma once

#include <cstddef>
#include <string_view>

namespace warpschool::sim::ptx {

// The size of the fat binary that starts at `start`, by its header.
std::size_t fatbin_size(const void* start);

// Throws Unsupported unless it holds uncompressed PTX.
std::string_view find_ptx(std::string_view fatbin);

}  // namespace warpschool::sim::ptx
