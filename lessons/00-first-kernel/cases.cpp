#include <warpschool/cases.h>

void brighten(unsigned char* photo, int count, int amount);

static void photo_of(warpschool::Case& c, int count) {
  auto photo = c.random<unsigned char>(count, 0, 255);
  photo.data()[0] = c.number<unsigned char>(1, 100);  // Dark, so that even one pixel must change.
  c.in_place("photo", photo, count);
  brighten(photo, count, c.number(30, 90));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 pixel", photo_of, 1);
  cases.add("256 pixels", photo_of, 256);
  cases.add("257 pixels", photo_of, 257);
  const int count = 2 * cases.size(2100, 2500) + 1;  // Odd, so the last block is never full.
  cases.add(cases.name("%d pixels", count), photo_of, count);
  cases.add_large("12007001 pixels", photo_of, 4001 * 3001);
}
