// A profile for a terminal, and the one line of it that a check shows.
#pragma once

#include "judge/verdict.h"
#include "report/palette.h"

namespace warpschool {

// The kernels, the longest first.
std::string profile_kernels_text(const Verdict& verdict, Palette palette);
// What holds for all of them.
std::string profile_ending(const Verdict& verdict);

std::string predicted_case_text(const Verdict& verdict);

}  // namespace warpschool
