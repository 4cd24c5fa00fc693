// Finds what a test's outputs depend on, and measures that part of the run.
//
// A backward slice of the DependenceGraph, from the outputs, leaves the *useful* instructions. A
// pass forwards over those gives their work and span (Blelloch, "Programming parallel algorithms",
// 1996). docs/writing-a-lesson.md defines each measure.
#pragma once

#include <span>
#include <vector>

#include "gpu/vm/data_flow.h"
#include "schema/measure.h"

namespace warpschool::sim {

struct Slice {
  Measures own_measures;     // work, span and the like
  Measures useful_measures;  // the useful part of what Activity counts in kernels
  std::vector<bool> useful_launches;
  LongestLaunch longest_launch;
  std::vector<WordOrigin> origins;  // of each useful node's values
  // For each node, the lanes that an output could depend on, had the inputs been otherwise.
  std::vector<Mask> consulted;
};

Slice slice_from(const DataFlow& flow, std::span<const ValueId> outputs);

}  // namespace warpschool::sim
