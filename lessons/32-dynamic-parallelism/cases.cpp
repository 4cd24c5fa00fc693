#include <warpschool/cases.h>

struct Sky {
  const unsigned char* pixels;
  int width;
  int height;
};

struct Star {
  int x;
  int y;
};

void measure_stars(Sky sky, const Star* stars, float* brightness, int count);

// The totals are whole numbers, exact in any order. Two conversions and a division round them by
// 3 * 2^-24 in each of the two runs compared.
constexpr warpschool::Tolerance kTolerance{.relative = 4e-7};

// A star's radius is an eighth of its central pixel. The first star is as bright as `first`, in the
// middle; the next two are in opposite corners; the others are anywhere, up to `rest`.
static void sky_of(warpschool::Case& c, int width, int height, int count, int first, int rest) {
  auto pixels = c.random<unsigned char>({height, width}, 1, 255);
  auto stars = c.array<Star>(count);
  const Star placed[] = {{width / 2, height / 2}, {0, 0}, {width - 1, height - 1}};
  for (int s = count - 1; s >= 0; --s) {
    const Star star = s < 3 ? placed[s] : Star{c.number(0, width - 1), c.number(0, height - 1)};
    stars.data()[s] = star;
    pixels.data()[star.y * width + star.x] =
        static_cast<unsigned char>(s == 0 ? first : c.number(s < 3 ? 16 : 1, rest));
  }
  auto brightness = c.output<float>("brightness", count, kTolerance);
  measure_stars({c.on_device("pixels", pixels), width, height}, c.on_device("stars", stars),
                c.on_device("brightness", brightness), count);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 star", sky_of, 23, 19, 1, 64, 0);      // 17 pixels across: one past a block.
  cases.add("3 stars", sky_of, 71, 67, 3, 255, 100);  // The largest aperture.
  const int radius = cases.size(3, 7);                // One block is enough.
  cases.add(cases.name("1 star of radius %d", radius), sky_of, 23, 19, 1, 8 * radius, 0);
  // The smallest aperture, and three blocks of conclude.
  const int width = cases.size(130, 160);
  const int height = cases.size(130, 160);
  const int count = cases.size(130, 160);
  cases.add(cases.name("%d stars", count), sky_of, width, height, count, 7, 31);
  cases.add_large("700 stars", sky_of, 4099, 3001, 700, 255, 255);
}
