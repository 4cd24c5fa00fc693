// The names of what is measured in a case, which lessons' rules put bounds on. They are part of the
// lesson-authoring interface, and docs/writing-a-lesson.md says what each one counts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

// Followed by the name of a function of the CUDA runtime.
inline constexpr std::string_view kCallsPrefix = "calls.";

// These three come from ptxas.
inline constexpr const char* kRegistersMeasure = "registers";
inline constexpr const char* kSpillsMeasure = "spill_bytes";
inline constexpr const char* kOccupancyMeasure = "occupancy_percent";

inline constexpr const char* kBlockSharedMeasure = "largest_block_shared_bytes";

// Every measure but those of calls.
std::vector<std::string> measure_names();

}  // namespace warpschool
