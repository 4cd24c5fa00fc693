// Whose code a file holds. Findings point at the user's files, never into a header of NVIDIA's.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpschool {

enum class SourceKind : std::uint8_t {
  kUser,
  kSystem,      // intrinsics and standard headers, which act for whoever calls them
  kAlgorithms,  // CUB and Thrust, which synchronise in ways of their own
};

// Both paths are absolute.
SourceKind classify_source(std::string_view path, std::string_view toolkit_include);

}  // namespace warpschool
