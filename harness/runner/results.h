// From the bytes of a result stream to a Run, whose sites are still as they were reported.
#pragma once

#include <string_view>

#include "runner/run.h"

namespace warpschool {

enum class StreamWriter : std::uint8_t { kDevice, kProgram };

// Takes any bytes, in a time that is proportional to their number. See CaseOptions::reference.
void add_results(Run& run, std::string_view stream, StreamWriter writer,
                 const Run* reference = nullptr);

}  // namespace warpschool
