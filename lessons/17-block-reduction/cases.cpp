#include <warpschool/cases.h>

void total_rain(const double* d_rain, int count, double* d_total);

// A value is from 1 to 2^30 units of 2^-24, and there are fewer than 2^23 values. Every partial sum
// is a whole number of units below 2^53, so the total is exact in any order.
static void valley_of(warpschool::Case& c, int count) {
  auto rain = c.array<double>(count);
  for (double& patch : rain) patch = c.number(1, 1 << 30) * 0x1p-24;
  auto total = c.output<double>("total", 1);
  const double* d_rain = c.on_device("d_rain", rain);
  total_rain(d_rain, count, c.on_device("d_total", total));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 value", valley_of, 1);
  cases.add("37 values", valley_of, 37);
  cases.add("256 values", valley_of, 256);
  cases.add("257 values", valley_of, 257);
  cases.add("2049 values", valley_of, 2049);  // The first to need two blocks.
  cases.add("20011 values", valley_of, 20011);
  const int count = cases.size(66000, 80000);  // More than 256 blocks of 256 threads.
  cases.add(cases.name("whole valley, %d values", count), valley_of, count);
  cases.add_large("6000011 values", valley_of, 6000011);
}
