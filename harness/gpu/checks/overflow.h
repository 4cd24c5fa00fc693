// Looks for the overflow of an int behind a bad address.
#pragma once

#include "gpu/checks/findings.h"

namespace warpschool::sim {

// The sum or product of two ints, neither negative, that made the index of this access negative.
std::optional<evidence::Overflow> overflow_behind(FindingBuilder& builder, const Place& place);

}  // namespace warpschool::sim
