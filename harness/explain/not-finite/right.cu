// Subtracting the maximum changes no share, and keeps every power at most 1.
__global__ void share_of_first(float a, float b, float* share) {
  const float most = fmaxf(a, b);
  *share = expf(a - most) / (expf(a - most) + expf(b - most));
}

int main() {
  float* share;
  cudaMalloc(&share, sizeof(float));
  share_of_first<<<1, 1>>>(100.0f, 99.0f, share);
  float result;
  cudaMemcpy(&result, share, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(share);
}
