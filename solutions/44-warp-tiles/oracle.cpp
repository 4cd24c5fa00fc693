void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      double sum = 0;
      for (int d = 0; d < k; ++d) sum += double{a[row * k + d]} * b[d * n + column];
      c[row * n + column] = static_cast<float>(sum);
    }
  }
}
