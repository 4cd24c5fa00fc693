// The picture that goes with a finding, in plain characters and at most 80 columns.
#pragma once

#include <string>

#include "judge/verdict.h"
#include "report/palette.h"

namespace warpschool {

// Empty if the finding has no diagram, or one that would not explain it.
std::string picture_text(const Diagnosis& finding, const Verdict& verdict, Palette palette);

}  // namespace warpschool
