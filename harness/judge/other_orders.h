// Finds an answer that is right only if its threads happen to run in index order.
//
// The race checker has passed it, so it can tell the order only by its atomics and its flags. An
// answer that has any is run again in reverse, and again in an order that the seed picks.
#pragma once

#include <functional>

#include "judge/case_findings.h"

namespace warpschool {

// `usual` is the answer's run in index order, and `reference` has the cases to be tested.
Findings errors_in_other_orders(const Run& usual, const Run& reference,
                                const std::function<Run(Order)>& run_in);

}  // namespace warpschool
