#include <warpschool/cases.h>

void smooth(const float* readings, float* result, int count);

// Two additions and a division of positive numbers each round by at most 6e-8 of the result.
static void readings_of(warpschool::Case& c, int count) {
  auto readings = c.random<float>(count, 1, 40);
  auto result = c.output<float>("result", count, {.relative = 1e-6});
  smooth(readings, result, count);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("2 readings", readings_of, 2);
  cases.add("257 readings", readings_of, 257);
  const int count = cases.size(1000, 2000);
  cases.add(cases.name("%d readings", count), readings_of, count);
  cases.add_large("4000037 readings", readings_of, 4000037);
}
