// Mistake: the settings object gets device memory, but is never copied into it.
#include <cstdio>

class Affine {
 public:
  Affine(float gain, float bias) : gain_(gain), bias_(bias) {}
  __device__ float operator()(float x) const { return gain_ * x + bias_; }  // <-- here

 private:
  float gain_, bias_;
};

__global__ void Map(const Affine* f, float* out) {
  out[threadIdx.x] = (*f)(threadIdx.x);  // <-- here
}

int main() {
  Affine f(2, 1), *device_f;
  float out[16], *device_out;
  cudaMalloc(&device_f, sizeof f);  // <-- here
  cudaMalloc(&device_out, sizeof out);
#ifdef FIXED
  cudaMemcpy(device_f, &f, sizeof f, cudaMemcpyHostToDevice);
#endif
  Map<<<1, 16>>>(device_f, device_out);
  cudaMemcpy(out, device_out, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(device_f);
  cudaFree(device_out);
  puts(out[15] == 31 ? "result: ok" : "result: wrong");
}
// finding: uninitialised-read
