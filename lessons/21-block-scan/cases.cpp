#include <warpschool/cases.h>

void set_page(const int* widths, int* lefts, int lines, int glyphs);

// No width is zero, so every glyph that is left out or counted twice shows.
static void page_of(warpschool::Case& c, int lines, int glyphs) {
  auto widths = c.random<int>({lines, glyphs}, 3, 40);
  auto lefts = c.output<int>("lefts", {lines, glyphs});
  const int* d_widths = c.on_device("widths", widths);
  set_page(d_widths, c.on_device("lefts", lefts), lines, glyphs);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("8 glyphs", page_of, 1, 8);
  cases.add("1 glyph", page_of, 1, 1);
  cases.add("33 glyphs", page_of, 1, 33);  // One more than a warp.
  cases.add("256 glyphs", page_of, 1, 256);
  cases.add("5 lines of 131", page_of, 5, 131);
  const int lines = cases.size(34, 44);
  const int glyphs = cases.size(140, 250);
  cases.add(cases.name("whole page, %d lines of %d", lines, glyphs), page_of, lines, glyphs);
  cases.add_large("20011 lines of 251", page_of, 20011, 251);
}
