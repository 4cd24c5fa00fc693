#include <numeric>

struct Notice {
  int status;
  int own_sum;
  int prefix;
  int padding[5];
};

void test_look_back(Notice* notices, const int* late_sums, int tile, int* before_tile) {
  *before_tile = 0;
  for (int i = 0; i < tile; ++i) *before_tile += notices[i].own_sum + late_sums[i];
}

void find_balances(const int* payments, int* balances, int n, int* /*scratch*/) {
  std::partial_sum(payments, payments + n, balances);
}
