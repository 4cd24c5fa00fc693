// The part of a finding that says where an mbarrier's phase stands.
#pragma once

#include "gpu/checks/findings.h"

namespace warpschool::sim {

// Without the arrivals, which the log does not hold.
inline evidence::PhaseCounts counts_in(FindingBuilder& builder, const MbarrierLog& log) {
  evidence::PhaseCounts counts{.bytes_expected = log.bytes_expected,
                               .bytes_copied = log.bytes_issued};
  counts.expected_at = builder.at(log.expected_at, "expectation");
  counts.initialised_at = builder.at(log.initialised_at, "initialisation");
  return counts;
}

}  // namespace warpschool::sim
