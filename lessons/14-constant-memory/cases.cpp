#include <warpschool/cases.h>

void filter_trace(const float* d_trace, float* d_filtered, int count, const float* taps,
                  int radius);

// Never zero, so that every sample and every tap shows in the result.
static float whole_number(warpschool::Case& c, int largest) {
  return static_cast<float>(c.number(1, largest) * (c.number(0, 1) == 0 ? -1 : 1));
}

// Samples are whole numbers up to 2^11 and taps are 64ths up to 1. A sum of 65 products stays below
// 2^24 64ths, so it is exact in any order, fused or not.
static void trace_of(warpschool::Case& c, int count, int radius) {
  auto trace = c.array<float>(count);
  for (float& sample : trace) sample = whole_number(c, 2048);
  auto taps = c.array<float>(2 * radius + 1);
  for (float& tap : taps) tap = whole_number(c, 64) / 64;
  auto filtered = c.output<float>("filtered", count);
  const float* d_trace = c.on_device("d_trace", trace);
  filter_trace(d_trace, c.on_device("d_filtered", filtered), count, taps, radius);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("7 samples, radius 2", trace_of, 7, 2);
  cases.add("11 samples, radius 32", trace_of, 11, 32);  // The filter overhangs both ends.
  cases.add("256 samples, radius 0", trace_of, 256, 0);  // Older taps lie behind this one.
  cases.add("257 samples, radius 32", trace_of, 257, 32);
  cases.add("1009 samples, radius 7", trace_of, 1009, 7);
  const int samples = cases.size(900, 1000);
  const int reach = cases.size(30, 32);
  cases.add(cases.name("long filter, %d samples, radius %d", samples, reach), trace_of, samples,
            reach);
  const int count = cases.size(4200, 5000);
  const int radius = cases.size(3, 5);
  cases.add(cases.name("long trace, %d samples, radius %d", count, radius), trace_of, count,
            radius);
  cases.add_medium("500009 samples, radius 32", trace_of, 500009, 32);
  cases.add_large("4000037 samples, radius 32", trace_of, 4000037, 32);
}
