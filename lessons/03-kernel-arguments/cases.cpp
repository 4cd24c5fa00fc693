#include <warpschool/cases.h>

int read_kiln(const int* raw, float* degrees, int count, float gain, float offset, float target);

// The readings climb through a 12-bit sensor's range.
static warpschool::Array<int> readings_of(warpschool::Case& c, int count) {
  constexpr long long kTop = 4095;
  auto raw = c.array<int>(count);
  for (int i = 0; i < count; ++i) {
    raw.data()[i] =
        c.number(static_cast<int>(kTop * i / count), static_cast<int>(kTop * (i + 1) / count));
  }
  return raw;
}

// The temperatures overshoot both limits. Gains are multiples of 1/32 and offsets are whole, so
// every temperature is exact.
static void firing_of(warpschool::Case& c, int count, int lowest_target, int highest_target) {
  auto raw = readings_of(c, count);
  const float gain = static_cast<float>(c.number(12, 15)) / 32;
  const auto offset = static_cast<float>(c.number(-60, -30));
  const auto target = static_cast<float>(c.number(lowest_target, highest_target));

  auto degrees = c.output<float>("degrees", count);
  c.result("first", read_kiln(raw, degrees, count, gain, offset, target));
}

// Most of these temperatures are beyond a limit, so it shows if the host does the limiting.
static void overshoot_of(warpschool::Case& c, int count) {
  auto raw = readings_of(c, count);
  const auto target = static_cast<float>(c.number(600, 1200));
  auto degrees = c.output<float>("degrees", count);
  c.result("first", read_kiln(raw, degrees, count, 2.0f, -3000.5f, target));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("hot, 61 readings", firing_of, 61, 600, 1200);
  cases.add("hot at once, 1 reading", firing_of, 1, 0, 0);
  cases.add("never hot, 257 readings", firing_of, 257, 1400, 1500);
  // Many readings are limited to exactly this target, and only the earliest is the first.
  cases.add("hot at the limit, 300 readings", firing_of, 300, 1300, 1300);
  cases.add("mostly out of range, 401 readings", overshoot_of, 401);
  const int count = cases.size(4200, 5000);
  cases.add(cases.name("hot, %d readings", count), firing_of, count, 600, 1200);
  cases.add_large("hot, 4000037 readings", firing_of, 4000037, 600, 1200);
}
