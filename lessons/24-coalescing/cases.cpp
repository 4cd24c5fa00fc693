#include <warpschool/cases.h>

void store_band(float* scene, int band, const float* picture, int width, int height);
void map_greenness(const float* scene, float* map, int width, int height);

constexpr int kBands = 4;

static void field_of(warpschool::Case& c, int width, int height) {
  // Each band begins a little further into one run of numbers, which keeps the large case cheap.
  constexpr std::size_t kShift = 101;
  auto light = c.random<float>(std::size_t{1} * width * height + kBands * kShift, 0.05f, 1.0f);
  auto scene = c.array<float>(kBands * width * height);
  for (int band = 0; band < kBands; ++band) {
    store_band(scene, band, light.data() + band * kShift, width, height);
  }

  // A result is below 1 in size, and is three roundings of 6e-8 from exact. The rest of the
  // tolerance leaves room for an approximate division.
  auto map = c.output<float>("map", {height, width}, {.absolute = 1e-6});
  const float* d_scene = c.on_device("scene", scene);
  float* d_map = c.on_device("map", map);
  c.timed({.bytes = 3.0 * width * height * sizeof(float), .flops = 0},
          [&] { map_greenness(d_scene, d_map, width, height); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1x1", field_of, 1, 1);
  cases.add("37x5", field_of, 37, 5);
  cases.add("3x70", field_of, 3, 70);
  cases.add("131x33", field_of, 131, 33);
  const int height = cases.size(130, 190);
  cases.add(cases.name("tall 5x%d", height), field_of, 5, height);
  const int width = 2 * cases.size(130, 150) + 1;  // Odd, so that most rows begin within a sector.
  cases.add(cases.name("wide %dx35", width), field_of, width, 35);
  cases.add("128x64", field_of, 128, 64);  // Whole patches and aligned rows, for the rules.
  cases.add_medium("2048x512", field_of, 2048, 512);
  cases.add_large("6144x4096", field_of, 6144, 4096);
}
