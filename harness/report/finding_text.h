// One finding as text, in the shape of rustc's: a headline, the underlined source, then remarks.
#pragma once

#include <string>

#include "judge/verdict.h"
#include "report/palette.h"
#include "report/wording/wording.h"

namespace warpschool {

std::string finding_text(const Diagnosis& finding, const Wording& words, const Verdict& verdict,
                         Palette palette);

}  // namespace warpschool
