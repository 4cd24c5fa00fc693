// Mistake: a texture asks for wrap-around addressing with coordinates in texels. Wrapping works
// only with normalised coordinates; otherwise the edge is silently clamped.
#include <cstdio>
#include <vector>

constexpr int kHours = 32, kShift = 5;

__global__ void shiftClock(cudaTextureObject_t day, float *out, float unit) {
  out[threadIdx.x] = tex2D<float>(day, (threadIdx.x + kShift + 0.5f) * unit, 0.5f); // <-- here
}

int main() {
  std::vector<float> day(kHours), got(kHours);
  for (int h = 0; h < kHours; ++h) day[h] = 10.f + h;
  const size_t bytes = kHours * sizeof(float);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  cudaMallocArray(&array, &format, kHours, 1);
  cudaMemcpy2DToArray(array, 0, 0, day.data(), bytes, bytes, 1, cudaMemcpyHostToDevice);
  cudaResourceDesc where = {};
  where.resType = cudaResourceTypeArray;
  where.res.array.array = array;
  cudaTextureDesc how = {};
  how.addressMode[0] = how.addressMode[1] = cudaAddressModeWrap; // <-- here
#ifdef FIXED
  how.normalizedCoords = 1;
#endif
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &where, &how, nullptr); // <-- here
  float *dOut;
  cudaMalloc(&dOut, bytes);
  shiftClock<<<1, kHours>>>(texture, dOut, how.normalizedCoords ? 1.f / kHours : 1.f);
  cudaMemcpy(got.data(), dOut, bytes, cudaMemcpyDeviceToHost);
  bool ok = true;
  for (int h = 0; h < kHours; ++h) ok = ok && got[h] == day[(h + kShift) % kHours];
  cudaDestroyTextureObject(texture);
  cudaFreeArray(array);
  cudaFree(dOut);
  std::printf("result: %s\n", ok ? "ok" : "wrong");
}
// warning: texture-addressing
