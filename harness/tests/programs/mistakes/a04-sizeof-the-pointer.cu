// Mistake: the upload's size is sizeof a pointer, so only two of the floats arrive.
#include <iostream>

__global__ void square(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];  // <-- here
}

int main() {
  const int n = 100;
  float* values = new float[n];
  for (int i = 0; i < n; ++i) values[i] = i;
  float *in, *out;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
#ifdef FIXED
  cudaMemcpy(in, values, n * sizeof(float), cudaMemcpyHostToDevice);
#else
  cudaMemcpy(in, values, sizeof(values), cudaMemcpyHostToDevice);  // <-- here
#endif
  square<<<1, n>>>(in, out);
  cudaMemcpy(values, out, n * sizeof(float), cudaMemcpyDeviceToHost);
  std::cout << "result: " << (values[99] == 9801 ? "ok" : "wrong") << std::endl;
  cudaFree(in);
  cudaFree(out);
  delete[] values;
}
// finding: uninitialised-read
