// The power of 100 is too large for a float, and infinity over infinity is NaN.
__global__ void share_of_first(float a, float b, float* share) {
  *share = expf(a) / (expf(a) + expf(b));
}

int main() {
  float* share;
  cudaMalloc(&share, sizeof(float));
  share_of_first<<<1, 1>>>(100.0f, 99.0f, share);
  float result;
  cudaMemcpy(&result, share, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(share);
}
