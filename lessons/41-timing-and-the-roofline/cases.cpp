#include <warpschool/cases.h>

double roofline_seconds(double bytes, double flops, double bytes_per_second,
                        double flops_per_second);
void sum_ledger(const float* entries, int n, float* total);
float time_sums(const float* entries, int n, float* total, int repeats);

// Small whole numbers that mostly cancel, so that every partial sum is exact, in any order.
static const float* ledger_on_device(warpschool::Case& c, int n) {
  auto entries = c.array<float>(n);
  for (float& entry : entries)
    entry = static_cast<float>(c.number(1, 9) * (2 * c.number(0, 1) - 1));
  return c.on_device("entries", entries);
}

static void roofline_of(warpschool::Case& c, double flops_per_byte) {
  const double bytes = c.number(1e6, 1e9);
  const double seconds =
      roofline_seconds(bytes, bytes * flops_per_byte, c.number(1e12, 3e12), c.number(2e13, 6e13));
  c.result("seconds", seconds, {.relative = 1e-6});
}

static void ledger_of(warpschool::Case& c, int n) {
  const float* d_entries = ledger_on_device(c, n);
  float* d_total = c.on_device("total", c.output<float>("total", 1));
  c.timed({.bytes = 4.0 * n, .flops = 1.0 * n}, [&] { sum_ledger(d_entries, n, d_total); });
}

static void timing_of(warpschool::Case& c, int repeats) {
  constexpr int kEntries = 100;
  const float* d_entries = ledger_on_device(c, kEntries);
  float* d_total = c.on_device("total", c.output<float>("total", 1));
  c.result<int>("time_is_positive", time_sums(d_entries, kEntries, d_total, repeats) > 0 ? 1 : 0);
}

void define_cases(warpschool::Cases& cases) {
  cases.add("roofline of a sum", roofline_of, 0.25);
  cases.add("roofline of a product", roofline_of, 680.0);
  cases.add("3 entries", ledger_of, 3);
  cases.add("2053 entries", ledger_of, 2053);
  const int repeats = cases.size(4, 9);
  cases.add(cases.name("timing %d sums", repeats), timing_of, repeats);
  cases.add("timing 12 sums", timing_of, 12);
  const int n = 4 * cases.size(32000, 33000) + 2;
  cases.add(cases.name("long, %d entries", n), ledger_of, n);
  cases.add_medium("4194304 entries", ledger_of, 1 << 22);
  cases.add_large("67108864 entries", ledger_of, 1 << 26);
}
