#include <numeric>

struct Notice {
  int status;
  int own_sum;
  int prefix;
  int padding[5];
};

void test_look_back(Notice* notices, const int* late_sums, int tile) {
  constexpr int kOwnSum = 1;
  constexpr int kPrefix = 2;
  notices[tile].status = kPrefix;
  for (int i = 0; i < tile; ++i) {
    notices[tile].prefix += notices[i].own_sum + late_sums[i];
    if (late_sums[i] != 0) notices[i].status = kOwnSum;
  }
}

void find_balances(const int* payments, int* balances, int n, int* /*scratch*/) {
  std::partial_sum(payments, payments + n, balances);
}
