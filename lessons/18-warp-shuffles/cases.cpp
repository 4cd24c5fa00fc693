#include <warpschool/cases.h>

void stretch_lines(unsigned char* d_scan, int width, int lines);

// A line has one darkest and one brightest pixel, and they move along from line to line, so a lane
// or a pixel that is left out spoils some line. The arithmetic is in integers, and exact.
static void scan_of(warpschool::Case& c, int width, int lines) {
  auto scan = c.array<unsigned char>({lines, width});
  for (int line = 0; line < lines; ++line) {
    unsigned char* pixels = scan.data() + line * width;
    const auto low = c.number<unsigned char>(1, 190);
    const auto high = c.number<unsigned char>(low + 20, low + 64);
    for (int x = 0; x < width; ++x) pixels[x] = c.number<unsigned char>(low + 3, high - 3);
    pixels[line % width] = low;
    pixels[(line + width - 1) % width] = high;
  }
  c.in_place("scan", scan, {lines, width});
  stretch_lines(c.on_device("d_scan", scan), width, lines);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("32x1", scan_of, 32, 1);
  cases.add("1x3", scan_of, 1, 3);
  cases.add("13x14", scan_of, 13, 14);  // Most lanes have no pixel.
  cases.add("33x36", scan_of, 33, 36);
  cases.add("101x103", scan_of, 101, 103);
  const int width = cases.size(1030, 1200);
  cases.add(cases.name("wide, %dx3", width), scan_of, width, 3);
  const int lines = cases.size(260, 300);
  cases.add(cases.name("tall, 29x%d", lines), scan_of, 29, lines);
  cases.add_large("1021x16001", scan_of, 1021, 16001);
}
