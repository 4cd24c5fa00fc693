// Turns the points that answers earned into the marks that count: lateness first, then overrides.
#pragma once

#include <optional>

#include "grade/decisions.h"
#include "grade/gradebook.h"
#include "grade/lateness.h"

namespace warpschool {

// Also sums the totals afresh. Throws an Error for an override of more points than there are.
void adjust(Gradebook& book, const std::optional<Deadline>& deadline, const Decisions& decisions);

}  // namespace warpschool
