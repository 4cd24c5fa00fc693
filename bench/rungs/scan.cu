// Lesson 43's scan beside CUB's, on the lesson's large case.
#include <cub/device/device_scan.cuh>

#include "race.h"

void find_balances(const int* payments, int* balances, int n, int* scratch);

int main() {
  constexpr int kCount = 1 << 26;
  const int* payments = random_array<int>(kCount, -100, 100);
  int* ours = random_array<int>(kCount);
  int* theirs = random_array<int>(kCount);
  size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, payments, theirs, kCount);
  int* scratch = random_array<int>(std::max<size_t>(bytes, kCount / 16 + 64));
  race([&] { find_balances(payments, ours, kCount, scratch); },
       [&] { cub::DeviceScan::InclusiveSum(scratch, bytes, payments, theirs, kCount); });
  require(fetched(ours, kCount) == fetched(theirs, kCount), "the same balances");
}
