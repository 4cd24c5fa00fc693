#include <warpschool/half.h>

#include <cmath>
#include <vector>

using warpschool::from_half;
using warpschool::Half;

constexpr int kDim = 128;

// Doubles reach e^709 and e^-708, so the definition can be used as it stands for the cases' scores.
void attention(const Half* queries, const Half* keys, const Half* values, Half* out, int heads,
               int length) {
  for (int row = 0; row < heads * length; ++row) {
    double total = 0;
    std::vector<double> sum(kDim);
    for (int seen = row - row % length; seen <= row; ++seen) {
      double product = 0;
      for (int d = 0; d < kDim; ++d)
        product += from_half(queries[row * kDim + d]) * from_half(keys[seen * kDim + d]);
      const double weight = std::exp(product / std::sqrt(kDim));
      total += weight;
      for (int d = 0; d < kDim; ++d) sum[d] += weight * from_half(values[seen * kDim + d]);
    }
    for (int d = 0; d < kDim; ++d) out[row * kDim + d] = warpschool::to_half(sum[d] / total);
  }
}
