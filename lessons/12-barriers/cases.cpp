#include <warpschool/cases.h>

void find_places(const int* d_times, int count, int* d_places);

// Places are counts, so they are exact.
static void race_of(warpschool::Case& c, int count) {
  auto times = c.random<int>(count, 7300, 21600);
  // The last runner ties for first place, so that losing or repeating that time changes the rest.
  times.data()[count - 1] = times.data()[count / 2] = 7299;
  auto places = c.output<int>("places", count);
  const int* d_times = c.on_device("times", times);
  find_places(d_times, count, c.on_device("places", places));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("5 runners", race_of, 5);
  cases.add("1 runner", race_of, 1);
  cases.add("128 runners", race_of, 128);
  cases.add("129 runners", race_of, 129);  // One runner in the last block, and 127 helpers.
  cases.add("300 runners", race_of, 300);
  const int count = cases.size(520, 580);
  cases.add(cases.name("city race, %d runners", count), race_of, count);
  cases.add_large("60013 runners", race_of, 60013);  // The work grows as the square of this.
}
