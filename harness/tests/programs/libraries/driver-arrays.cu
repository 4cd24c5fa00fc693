// flags: -lcuda
// The driver's arrays, their copies, and its textures of integers, which are floats unless asked.
#include <cuda.h>

#include <cmath>

#include "checks.h"

__global__ void fetch(cudaTextureObject_t scaled, cudaTextureObject_t plain, float* out) {
  out[0] = tex2D<float>(scaled, 3.5f, 2.5f);
  out[1] = tex2D<unsigned char>(plain, 3.5f, 2.5f);
}

int main() {
  constexpr int kSide = 8;
  float* out;
  cudaMallocManaged(&out, 2 * sizeof(float));
  unsigned char image[kSide][kSide];
  for (int i = 0; i < kSide * kSide; ++i) image[i / kSide][i % kSide] = i;

  CUarray array;
  const CUDA_ARRAY_DESCRIPTOR shape{kSide, kSide, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  EXPECT(cuArrayCreate(&array, &shape) == CUDA_SUCCESS);
  CUDA_MEMCPY2D in{};
  in.srcMemoryType = CU_MEMORYTYPE_HOST;
  in.srcHost = image;
  in.srcPitch = in.WidthInBytes = in.Height = kSide;
  in.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  in.dstArray = array;
  EXPECT(cuMemcpy2D(&in) == CUDA_SUCCESS);

  CUDA_RESOURCE_DESC texels{};
  texels.resType = CU_RESOURCE_TYPE_ARRAY;
  texels.res.array.hArray = array;
  CUDA_TEXTURE_DESC sampling{};
  CUtexObject scaled, plain;
  EXPECT(cuTexObjectCreate(&scaled, &texels, &sampling, nullptr) == CUDA_SUCCESS);
  sampling.flags = CU_TRSF_READ_AS_INTEGER;
  EXPECT(cuTexObjectCreate(&plain, &texels, &sampling, nullptr) == CUDA_SUCCESS);
  fetch<<<1, 1>>>(scaled, plain, out);
  cudaDeviceSynchronize();
  EXPECT(std::fabs(out[0] - 19 / 255.0f) < 1e-6f);
  EXPECT(out[1] == 19);

  unsigned char corner[2][3] = {};
  CUDA_MEMCPY2D back{};
  back.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  back.srcArray = array;
  back.srcXInBytes = 5;
  back.srcY = 6;
  back.dstMemoryType = CU_MEMORYTYPE_HOST;
  back.dstHost = corner;
  back.dstPitch = back.WidthInBytes = 3;
  back.Height = 2;
  EXPECT(cuMemcpy2D(&back) == CUDA_SUCCESS);
  EXPECT(corner[0][0] == 53 && corner[1][2] == 63);

  cuTexObjectDestroy(scaled);
  cuTexObjectDestroy(plain);
  EXPECT(cuArrayDestroy(array) == CUDA_SUCCESS);
  cudaFree(out);
  return finish();
}
