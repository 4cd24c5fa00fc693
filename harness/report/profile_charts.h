// The pictures on a profile's page, each as one SVG element that page/profile.css colours.
#pragma once

#include "judge/verdict.h"

namespace warpschool {

// Empty if no kernel does arithmetic on floats.
std::string roofline_chart(const Verdict& verdict);
// The bytes that pass between the levels of memory.
std::string traffic_chart(const Prediction& prediction);
// Empty if there was no work.
std::string timeline_chart(const std::vector<Span>& timeline);

}  // namespace warpschool
