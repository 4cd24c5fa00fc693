#include <warpschool/cases.h>

void transpose(const float* in, float* out, int width, int height);

// Values are only moved, so they must match exactly.
static void echoes_of(warpschool::Case& c, int width, int height) {
  auto in = c.random<float>({height, width}, -1, 1);
  auto out = c.output<float>("out", {width, height});
  const float* d_in = c.on_device("in", in);
  float* d_out = c.on_device("out", out);
  c.timed({.bytes = 2.0 * width * height * sizeof(float), .flops = 0},
          [&] { transpose(d_in, d_out, width, height); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1x1", echoes_of, 1, 1);
  cases.add("9x9", echoes_of, 9, 9);
  cases.add("37x5", echoes_of, 37, 5);
  cases.add("3x70", echoes_of, 3, 70);
  cases.add("131x65", echoes_of, 131, 65);
  const int height = cases.size(260, 310);
  cases.add(cases.name("tall 5x%d", height), echoes_of, 5, height);
  const int width = 2 * cases.size(130, 140) + 1;  // Odd, so that most rows begin within a sector.
  const int rows = cases.size(65, 67);
  cases.add(cases.name("wide %dx%d", width, rows), echoes_of, width, rows);
  const int across = 64 * cases.size(3, 4);
  const int down = 64 * cases.size(2, 3);
  cases.add(cases.name("whole tiles %dx%d", across, down), echoes_of, across, down);
  cases.add("128x64", echoes_of, 128, 64);  // Whole tiles and aligned rows, for the rules.
  cases.add_medium("2048x1024", echoes_of, 2048, 1024);
  cases.add_large("8192x5120", echoes_of, 8192, 5120);
}
