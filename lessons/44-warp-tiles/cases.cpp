#include <warpschool/cases.h>

void multiply(const float* a, const float* b, float* c, int m, int n, int k);

// Values are sixteenths of at most 2, so a product is a whole number of 256ths, at most 1,024 of
// them. A sum of 4,096 products stays below 2^24 of those, and is exact in any order, fused or not.
static const float* matrix_on_device(warpschool::Case& c, const char* name, int rows, int columns) {
  auto values = c.array<float>({rows, columns});
  for (float& value : values) value = static_cast<float>(c.number(-32, 32)) / 16;
  return c.on_device(name, values);
}

static void product_of(warpschool::Case& c, int m, int n, int k) {
  const float* d_a = matrix_on_device(c, "a", m, k);
  const float* d_b = matrix_on_device(c, "b", k, n);
  float* d_c = c.on_device("c", c.output<float>("c", {m, n}));
  c.timed({.bytes = 4.0 * (m * k + k * n + m * n), .flops = 2.0 * m * n * k},
          [&] { multiply(d_a, d_b, d_c, m, n, k); });
}

// A case is named m x n x k.
void define_cases(warpschool::Cases& cases) {
  cases.add("5x8x4", product_of, 5, 8, 4);
  const int m = cases.size(129, 140);
  const int n = 4 * cases.size(33, 36);
  cases.add(cases.name("tall %dx4x4", m), product_of, m, 4, 4);
  cases.add(cases.name("wide 3x%dx20", n), product_of, 3, n, 20);
  cases.add("128x128x8", product_of, 128, 128, 8);  // Whole tiles, for the rules.
  cases.add_medium("2048x2048x64", product_of, 2048, 2048, 64);
  cases.add_large("4096x4096x4096", product_of, 4096, 4096, 4096);
}
