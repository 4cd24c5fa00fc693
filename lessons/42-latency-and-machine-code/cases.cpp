#include <warpschool/cases.h>

void price_orders(const int* items, const float* quantities, const float* prices, float* costs,
                  int n);

static void orders_of(warpschool::Case& c, int n, int kinds) {
  const int* d_items = c.on_device("items", c.random<int>(n, 0, kinds - 1));
  const float* d_quantities = c.on_device("quantities", c.random<float>(n, 1, 20));
  const float* d_prices = c.on_device("prices", c.random<float>(kinds, 1, 100));
  float* d_costs = c.on_device("costs", c.output<float>("costs", n));
  c.timed({.bytes = 12.0 * n, .flops = 1.0 * n},
          [&] { price_orders(d_items, d_quantities, d_prices, d_costs, n); });
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 order", orders_of, 1, 3);
  cases.add("300 orders", orders_of, 300, 50);
  const int n = cases.size(8200, 9000);
  cases.add(cases.name("ragged, %d orders", n), orders_of, n, 70000);
  cases.add("16384 orders", orders_of, 16384, 8);  // One sector of prices, for the rules.
  cases.add_medium("2097152 orders", orders_of, 1 << 21, 4096);
  cases.add_large("33554432 orders", orders_of, 1 << 25, 4096);
}
