// Finds an answer that does a parallel job with one thread, or with one thread in each warp.
//
// Parallelism is work over span: the steps that lead to the results, over the longest chain of
// them. An answer needs only the square root of the reference's, which leaves room for a fixed
// grid, for several values a thread, and for other algorithms. A lesson's own rules can ask for
// more.
#pragma once

#include <optional>

#include "judge/case_findings.h"

namespace warpschool {

// `reference` has the cases to be tested.
std::optional<Diagnosis> find_serial_work(const Run& answer, const Run& reference);

}  // namespace warpschool
