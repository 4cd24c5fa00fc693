// Lesson 41's sum beside CUB's, on the lesson's large case.
#include <cmath>
#include <cub/device/device_reduce.cuh>

#include "race.h"

void sum_ledger(const float* entries, int n, float* total);

int main() {
  constexpr int kCount = 1 << 26;
  const float* entries = random_array<float>(kCount);
  float* totals = random_array<float>(2);
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, entries, totals, kCount);
  char* scratch = random_array<char>(bytes);
  race([&] { sum_ledger(entries, kCount, totals); },
       [&] { cub::DeviceReduce::Sum(scratch, bytes, entries, totals + 1, kCount); });
  const std::vector<float> both = fetched(totals, 2);
  require(std::abs(both[0] - both[1]) < 0.5f, "the same sum");
}
