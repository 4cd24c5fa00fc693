// The simulator's side of these is sim/checks/activity.cpp. A test holds the two together.
#include "protocol/measures.h"

#include "protocol/counters.h"

namespace warpschool {

std::vector<std::string> measure_names() {
  std::vector<std::string> names = {"allocated_bytes",
                                    "async_copy_bytes",
                                    "async_copy_bytes.overlapped",
                                    "atomics.global",
                                    "atomics.shared",
                                    "barriers",
                                    "child_launches",
                                    "copied_bytes",
                                    "copied_bytes.overlappable",
                                    "copied_bytes.pageable",
                                    "dynamic_shared_bytes",
                                    "largest_launch_threads",
                                    "launches",
                                    "launches.from_graph",
                                    "launches.overlappable",
                                    "launches.timed",
                                    "shuffles",
                                    "streams",
                                    "tensor_operations",
                                    "votes",
                                    kBlockSharedMeasure,
                                    kOccupancyMeasure,
                                    kRegistersMeasure,
                                    kSpillsMeasure};
  names.insert(names.end(), kCounterNames.begin(), kCounterNames.end());
  for (const char* kind : {"linear", "pitched", "managed", "pinned", "symbol", "constant", "heap",
                           "parameters", "static_shared", "dynamic_shared"}) {
    for (const char* family : {"allocations.", "bytes_read.", "bytes_written."}) {
      names.push_back(std::string(family) + kind);
    }
  }
  for (const char* width : {"1", "2", "4", "8", "16"}) {
    names.push_back(std::string("bytes_written.dynamic_shared.") + width);
  }
  return names;
}

}  // namespace warpschool
