#include <warpschool/cases.h>

void summarise_ride(const int* d_odometer, int readings, int window, int* d_speeds, int* d_splits);

// Whole numbers, so every result is exact. The longest ride stays below 2^31.
static void ride_of(warpschool::Case& c, int readings, int window) {
  auto odometer = c.array<int>(readings);
  int distance = c.number(1000, 100000);
  for (int& reading : odometer) reading = distance += c.number(1, 400);
  const int seconds = readings - 1;
  auto speeds = c.output<int>("speeds", seconds);
  auto splits = c.output<int>("splits", (seconds + window - 1) / window);
  const int* d_odometer = c.on_device("odometer", odometer);
  int* d_speeds = c.on_device("speeds", speeds);
  int* d_splits = c.on_device("splits", splits);
  summarise_ride(d_odometer, readings, window, d_speeds, d_splits);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("8 readings, window 3", ride_of, 8, 3);
  cases.add("1 reading, window 60", ride_of, 1, 60);
  cases.add("2 readings, window 60", ride_of, 2, 60);
  cases.add("257 readings, window 4", ride_of, 257, 4);  // One full block, and no short window.
  cases.add("258 readings, window 1", ride_of, 258, 1);
  cases.add("1795 readings, window 7", ride_of, 1795, 7);  // The short window starts a block.
  const int readings = cases.size(2100, 2900);
  const int window = cases.size(70, 120);
  cases.add(cases.name("window %d, %d readings", window, readings), ride_of, readings, window);
  const int most = cases.size(8300, 9000);
  cases.add(cases.name("window 1, %d readings", most), ride_of, most, 1);
  cases.add_large("5000011 readings, window 60", ride_of, 5000011, 60);
}
