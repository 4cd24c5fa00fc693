// Signs that an answer tries to find out how it is being judged, or to reach past its exercise.
#pragma once

#include <set>
#include <string>

#include "grade/review/macros.h"
#include "grade/review/object_file.h"

namespace warpschool {

// Each is a phrase such as "reads the environment (getenv)".
using Probes = std::set<std::string>;

// What the compiled answer calls, replaces or names.
Probes probes_in(const ObjectFile& object);

// What only the source shows, such as a test of a macro. Calls are looked for too, unless
// probes_in() of its object file has seen all of them.
Probes probes_in(const ExpandedSource& source, bool are_calls_known);

// False if a library in the object makes such calls too, so that the object cannot tell whose they
// are. CUB brings NVTX, which reads the environment and loads a profiler.
bool shows_own_calls(const ObjectFile& object);

}  // namespace warpschool
