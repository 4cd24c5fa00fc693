// Lesson 42's kernel on its large case, beside a copy that moves as many bytes.
#include "race.h"

void price_orders(const int* items, const float* quantities, const float* prices, float* costs,
                  int n);

int main() {
  constexpr int kOrders = 1 << 25;
  constexpr int kItems = 4096;
  constexpr size_t kCopied = size_t{kOrders} * 12 / 2;
  const int* items = random_array<int>(kOrders, 0, kItems - 1);
  const float* quantities = random_array<float>(kOrders);
  const float* prices = random_array<float>(kItems);
  float* costs = random_array<float>(kOrders);
  char* bytes = random_array<char>(2 * kCopied);
  race([&] { price_orders(items, quantities, prices, costs, kOrders); },
       [&] { cudaMemcpyAsync(bytes, bytes + kCopied, kCopied, cudaMemcpyDeviceToDevice); });
}
