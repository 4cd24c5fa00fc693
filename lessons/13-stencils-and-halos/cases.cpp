#include <warpschool/cases.h>

void spread_heat(float* d_plate, int width, int height, int steps);

// The weights are powers of two, so only a step's 8 additions round, each by at most 100 * 2^-24
// of a degree in the result. A blend never magnifies an earlier error. After 6 steps, two orders
// of summation differ by at most 2 * 6 * 8 * 100 * 2^-24, which is under 6e-4.
static void plate_of(warpschool::Case& c, int width, int height, int steps) {
  auto plate = c.random<float>({height, width}, 20, 100);
  c.in_place("plate", plate, {height, width}, {.absolute = 6e-4});
  spread_heat(c.on_device("d_plate", plate), width, height, steps);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("5x4, 1 step", plate_of, 5, 4, 1);
  cases.add("1x11, 1 step", plate_of, 1, 11, 1);   // Both sides of a cell are off the plate.
  cases.add("32x8, 2 steps", plate_of, 32, 8, 2);  // The whole halo is off the plate.
  cases.add("33x9, 3 steps", plate_of, 33, 9, 3);
  cases.add("95x23, 4 steps", plate_of, 95, 23, 4);  // The middle block has eight neighbours.
  const int width = cases.size(260, 300);
  cases.add(cases.name("wide, %dx17, 1 step", width), plate_of, width, 17, 1);
  const int height = cases.size(66, 80);
  const int steps = cases.size(5, 6);
  cases.add(cases.name("tall, 3x%d, %d steps", height, steps), plate_of, 3, height, steps);
  cases.add_large("3001x2003, 3 steps", plate_of, 3001, 2003, 3);
}
