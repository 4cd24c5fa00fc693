#include <warpschool/cases.h>

void predict_ratings(const float* a, const float* b, float* c, int m, int n, int k);

// Values are sixteenths of at most 2, so a product is a whole number of 256ths, at most 1,024 of
// them. A sum of 4,096 products stays below 2^24 of those, and is exact in any order, fused or not.
static warpschool::Array<float> sixteenths(warpschool::Case& c, int rows, int columns) {
  auto values = c.array<float>({rows, columns});
  for (float& value : values) value = static_cast<float>(c.number(-32, 32)) / 16;
  return values;
}

static void ratings_of(warpschool::Case& c, int m, int n, int k) {
  const float* d_a = c.on_device("a", sixteenths(c, m, k));
  const float* d_b = c.on_device("b", sixteenths(c, k, n));
  float* d_c = c.on_device("c", c.output<float>("c", {m, n}));
  c.timed({.bytes = 4.0 * (m * k + k * n + m * n), .flops = 2.0 * m * n * k},
          [&] { predict_ratings(d_a, d_b, d_c, m, n, k); });
}

// A case is named m x n x k.
void define_cases(warpschool::Cases& cases) {
  cases.add("16x16x16", ratings_of, 16, 16, 16);
  cases.add("16x16x32", ratings_of, 16, 16, 32);
  cases.add("1x1x1", ratings_of, 1, 1, 1);
  cases.add("5x3x37", ratings_of, 5, 3, 37);
  cases.add("17x35x19", ratings_of, 17, 35, 19);
  cases.add("33x7x5", ratings_of, 33, 7, 5);
  const int m = cases.size(130, 160);
  cases.add(cases.name("tall %dx3x5", m), ratings_of, m, 3, 5);
  const int n = cases.size(130, 160);
  cases.add(cases.name("wide 3x%dx5", n), ratings_of, 3, n, 5);
  const int k = cases.size(260, 300);
  cases.add(cases.name("deep 15x14x%d", k), ratings_of, 15, 14, k);
  cases.add("32x32x64", ratings_of, 32, 32, 64);  // Whole tiles and aligned rows, for the rules.
  cases.add_medium("1024x1024x256", ratings_of, 1024, 1024, 256);
  cases.add_large("4096x4096x4096", ratings_of, 4096, 4096, 4096);
}
