// One finding as text, in the shape of rustc's: a headline, the underlined source, then remarks.
#pragma once

#include <string>

#include "judge/verdict.h"
#include "report/palette.h"
#include "report/wording/wording.h"

namespace warpschool {

// For text that starts at column `indent`. Its later lines are indented as far.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t page_width);

std::string finding_text(const Diagnosis& finding, const Wording& words, const Verdict& verdict,
                         Palette palette);

}  // namespace warpschool
