#include <warpschool/cases.h>

struct Sky {
  const unsigned short* readings;
  int* medians;
  int* brightest;
  unsigned char* picture;
  int pixels;
};

void stack_exposures(Sky sky, int max_blocks);

constexpr int kExposures = 16;

// The noise is narrow enough to make ties. The last pixel is the brightest star, so that a block
// which scales the picture too soon is wrong.
static void sky_of(warpschool::Case& c, int pixels, int max_blocks) {
  auto readings = c.random<unsigned short>({pixels, kExposures}, 0, 31);
  for (int p = 0; p < pixels; ++p) {
    unsigned short* pixel = &readings.data()[p * kExposures];
    const int light = p == pixels - 1 ? c.number(3100, 4000) : c.number(1, 3000);
    for (int k = 0; k < kExposures; ++k) pixel[k] += light;
    pixel[c.number(0, kExposures - 1)] = 4095;  // A satellite.
  }
  auto medians = c.output<int>("medians", pixels);
  auto brightest = c.output<int>("brightest", 1);
  auto picture = c.output<unsigned char>("picture", pixels);
  stack_exposures({c.on_device("readings", readings), c.on_device("medians", medians),
                   c.on_device("brightest", brightest), c.on_device("picture", picture), pixels},
                  max_blocks);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("8 pixels, 1 block", sky_of, 8, 1);
  cases.add("1 pixel, 2 blocks", sky_of, 1, 2);
  cases.add("37 pixels, 5 blocks", sky_of, 37, 5);
  cases.add("261 pixels, 2 blocks", sky_of, 261, 2);  // More pixels than threads.
  const int pixels = cases.size(520, 580);
  const int blocks = cases.size(6, 9);
  cases.add(cases.name("wide sky, %d pixels, %d blocks", pixels, blocks), sky_of, pixels, blocks);
  cases.add_large("700001 pixels, every block that fits", sky_of, 700001, 1 << 20);
}
