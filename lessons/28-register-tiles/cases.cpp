#include <warpschool/cases.h>

void apply_layer(const float* a, const float* b, float* c, int m, int n, int k);

// Values are sixteenths of at most 2, so a product is a whole number of 256ths, at most 1,024 of
// them. A sum of 4,096 products stays below 2^24 of those, and is exact in any order, fused or not.
static warpschool::Array<float> sixteenths(warpschool::Case& c, int rows, int columns) {
  auto values = c.array<float>({rows, columns});
  for (float& value : values) value = static_cast<float>(c.number(-32, 32)) / 16;
  return values;
}

static void layer_of(warpschool::Case& c, int m, int n, int k) {
  const float* d_a = c.on_device("a", sixteenths(c, m, k));
  const float* d_b = c.on_device("b", sixteenths(c, k, n));
  float* d_c = c.on_device("c", c.output<float>("c", {m, n}));
  c.timed({.bytes = 4.0 * (m * k + k * n + m * n), .flops = 2.0 * m * n * k},
          [&] { apply_layer(d_a, d_b, d_c, m, n, k); });
}

// A case is named m x n x k.
void define_cases(warpschool::Cases& cases) {
  cases.add("5x3x2", layer_of, 5, 3, 2);
  cases.add("11x67x11", layer_of, 11, 67, 11);
  cases.add("69x13x7", layer_of, 69, 13, 7);
  const int m = cases.size(130, 190);
  cases.add(cases.name("tall %dx3x2", m), layer_of, m, 3, 2);
  const int n = cases.size(130, 190);
  cases.add(cases.name("wide 3x%dx2", n), layer_of, 3, n, 2);
  const int k = cases.size(65, 72);
  cases.add(cases.name("deep 59x53x%d", k), layer_of, 59, 53, k);
  cases.add("64x64x32", layer_of, 64, 64, 32);  // Whole tiles and aligned rows, for the rules.
  cases.add_medium("2048x2048x128", layer_of, 2048, 2048, 128);
  cases.add_large("4096x4096x4096", layer_of, 4096, 4096, 4096);
}
