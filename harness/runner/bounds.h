// Makes a decoded record safe to compute with, whatever its sender put in it. The device's process
// reads a stranger's code, so it is trusted no further than that.
#pragma once

#include "runner/output.h"
#include "schema/record.h"

namespace warpschool {

inline constexpr std::size_t kLongestText = 4096;

// Each brings numbers into their range. One that returns false has met what makes no sense.
[[nodiscard]] bool bound(Finding& finding);
[[nodiscard]] bool bound(Output& output);
[[nodiscard]] bool bound(TraceRecord& record);
void bound(Diagram& diagram);
void bound(KernelCounters& kernel);
void bound(Measures& measures);

}  // namespace warpschool
