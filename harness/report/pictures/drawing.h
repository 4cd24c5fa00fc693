// The four pictures, a file each, and what they draw with.
//
// Each says what it means in characters alone, and colour only repeats that. A learner's program
// chooses the numbers, so no loop may run longer than the picture is wide or high.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "judge/verdict.h"
#include "report/palette.h"

namespace warpschool::pictures {

using diagram::Number;

struct Drawing {
  std::string title;
  Strings lines;
};

Drawing draw_map(const diagram::ResultMap& map, Palette palette);
Drawing draw_rows(const diagram::Rows& rows, Palette palette);
Drawing draw_shared(const diagram::SharedLayout& layout, const Finding& finding,
                    const Verdict& verdict, Palette palette);
Drawing draw_pointers(const diagram::Pointers& pointers, const Verdict& verdict, Palette palette);

Number floor_divide(Number a, Number b);
std::string bytes_text(Number count);

// One character a column, so that a name cannot break the layout.
std::string clipped(std::string_view text, std::size_t width);

void write_at(std::string& line, std::size_t column, const std::string& text);

// Paints each run of `X`, the mark of what is wrong in every picture.
std::string with_marks(const std::string& cells, Palette palette);

}  // namespace warpschool::pictures
