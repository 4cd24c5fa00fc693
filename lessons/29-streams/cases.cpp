#include <warpschool/cases.h>

struct Studio;

Studio* open_studio(int length, int tail);
void add_reverb(Studio* studio, const int* clips, int* results, int count);
void close_studio(Studio* studio);

// Whole numbers, so results are exact: the longest tail sums to 100 * 6000 * 6001 / 2 < 2^31.
static void batch_of(warpschool::Case& c, int count, int length, int tail) {
  auto clips = c.random<int>({count, length}, -100, 100);
  auto results = c.output<int>("results", {count, length});
  Studio* studio = open_studio(length, tail);
  c.timed({.bytes = 2.0 * count * length * sizeof(int), .flops = 0},
          [&] { add_reverb(studio, clips, results, count); });
  close_studio(studio);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 clip", batch_of, 1, 37, 5);
  cases.add("2 clips", batch_of, 2, 1, 3);  // Fewer clips than slots.
  cases.add("3 clips", batch_of, 3, 256, 2);
  cases.add("10 clips", batch_of, 10, 257, 4);  // Every slot is reused, and one more than the rest.
  const int count = cases.size(17, 23);
  cases.add(cases.name("%d short clips", count), batch_of, count, 9, cases.size(9, 20));
  const int length = cases.size(1030, 1300);
  cases.add(cases.name("4 clips of %d", length), batch_of, 4, length, 3);
  // The long tail makes a clip's kernel take about as long as its copies, so overlap shows.
  cases.add_large("16 long clips", batch_of, 16, 524287, 6000);
}
