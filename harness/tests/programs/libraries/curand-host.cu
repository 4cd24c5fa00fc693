// flags: -lcurand
// cuRAND's generators on the device give what its generators on the host give, in their stream.
#include <curand.h>

#include <cmath>
#include <vector>

#include "checks.h"

__global__ void negate(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= -1; }

int main() {
  constexpr int kCount = 4096;
  float* numbers;
  cudaMalloc(&numbers, kCount * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (curandRngType_t type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_QUASI_SOBOL32}) {
    curandGenerator_t on_device, on_host;
    EXPECT(curandCreateGenerator(&on_device, type) == CURAND_STATUS_SUCCESS);
    EXPECT(curandCreateGeneratorHost(&on_host, type) == CURAND_STATUS_SUCCESS);
    curandSetStream(on_device, stream);
    for (curandGenerator_t each : {on_device, on_host}) curandSetPseudoRandomGeneratorSeed(each, 7);
    for (bool is_normal : {false, true}) {
      const auto generate = [&](curandGenerator_t generator, float* out) {
        return is_normal ? curandGenerateNormal(generator, out, kCount, 1, 2) : curandGenerateUniform(generator, out, kCount);
      };
      std::vector<float> found(kCount), expected(kCount);
      EXPECT(generate(on_device, numbers) == CURAND_STATUS_SUCCESS);
      negate<<<kCount / 256, 256, 0, stream>>>(numbers);
      cudaMemcpyAsync(found.data(), numbers, kCount * sizeof(float), cudaMemcpyDeviceToHost, stream);
      cudaStreamSynchronize(stream);
      generate(on_host, expected.data());
      for (int i = 0; i < kCount; ++i) EXPECT(std::fabs(found[i] + expected[i]) <= (is_normal ? 1e-4f : 1e-7f));
    }
    for (curandGenerator_t each : {on_device, on_host}) curandDestroyGenerator(each);
  }
  cudaStreamDestroy(stream);
  cudaFree(numbers);
  return finish();
}
