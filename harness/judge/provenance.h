// Finds an answer whose results are right, but were not computed on the device from the inputs.
//
// The device has traced each output back through the run (schema/provenance.h). The host may do
// whatever it does in the reference, and may also move values about and finish a few partial
// results.
#pragma once

#include <optional>

#include "judge/case_findings.h"

namespace warpschool {

// `reference` has the cases to be tested.
std::optional<Diagnosis> find_host_work(const Run& answer, const Run& reference);

}  // namespace warpschool
