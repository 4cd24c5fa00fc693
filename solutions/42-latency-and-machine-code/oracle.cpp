void price_orders(const int* items, const float* quantities, const float* prices, float* costs,
                  int n) {
  for (int i = 0; i < n; ++i) costs[i] = quantities[i] * prices[items[i]];
}
