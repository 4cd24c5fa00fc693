#include <warpschool/half.h>

using warpschool::Half;

void multiply(const Half* a, const Half* b, Half* c, int m, int n, int k) {
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      double sum = 0;
      for (int d = 0; d < k; ++d)
        sum += warpschool::from_half(a[row * k + d]) * warpschool::from_half(b[d * n + column]);
      c[row * n + column] = warpschool::to_half(sum);
    }
  }
}
