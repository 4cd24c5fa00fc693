// Findings and measures as records of the result stream.
#pragma once

#include <optional>

#include "protocol/records.h"
#include "schema/finding.h"
#include "schema/measure.h"

namespace warpschool {

// Only for evidence that a program may send: see evidence.h.
Record to_record(const Finding& finding);
Record to_record(const Measures& measures);

// Empty if the record is of another kind, or damaged. Long texts and lists are cut. An enumeration
// other than the id and the severity may come back with any value.
std::optional<Finding> to_finding(const Record& record);
std::optional<Measures> to_measures(const Record& record);

}  // namespace warpschool
