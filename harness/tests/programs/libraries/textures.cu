// flags: --extended-lambda
// Textures and surfaces against the formulas of the Programming Guide's "Texture Fetching". Every
// weight is a multiple of 1/4, so a GPU's 8-bit fractions are exact too.
#include <vector>

#include "checks.h"

constexpr int kSide = 4;
__managed__ float got;

template <class Fetch>
__global__ void run(Fetch fetch) { got = fetch(); }

#define FETCHED(expression) \
  (run<<<1, 1>>>([=] __device__ { return float(expression); }), cudaDeviceSynchronize(), got)

// The texel at (x, y, z) holds x + 4y + 16z.
cudaResourceDesc counting_array(cudaExtent extent, unsigned flags = 0) {
  std::vector<float> texels(kSide * kSide * 6);
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = i;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), kSide * sizeof(float), kSide, kSide);
  copy.dstArray = resource.res.array.array;
  copy.extent = {kSide, kSide, extent.depth == 0 ? 1 : extent.depth};
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT(cudaMemcpy3D(&copy) == cudaSuccess);
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, cudaTextureAddressMode mode,
                               cudaTextureFilterMode filter = cudaFilterModePoint,
                               cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc sampling{{mode, mode, mode}, filter, read};
  sampling.normalizedCoords = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
  cudaTextureObject_t texture = 0;
  EXPECT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr) == cudaSuccess);
  return texture;
}

void check_plane() {
  const cudaResourceDesc plane = counting_array({kSide, kSide, 0}, cudaArraySurfaceLoadStore);
  const auto clamped = texture_of(plane, cudaAddressModeClamp);
  const auto bordered = texture_of(plane, cudaAddressModeBorder);
  const auto wrapped = texture_of(plane, cudaAddressModeWrap);
  const auto mirrored = texture_of(plane, cudaAddressModeMirror);
  const auto smooth = texture_of(plane, cudaAddressModeClamp, cudaFilterModeLinear);
  EXPECT(FETCHED(tex2D<float>(clamped, 2.9f, 1.0f)) == 6);
  EXPECT(FETCHED(tex2D<float>(clamped, -3.0f, 9.0f)) == 12);
  EXPECT(FETCHED(tex2D<float>(bordered, 4.0f, 1.0f)) == 0);
  EXPECT(FETCHED(tex2D<float>(wrapped, 1.375f, -0.125f)) == 13);
  EXPECT(FETCHED(tex2D<float>(mirrored, 1.375f, -0.125f)) == 2);
  EXPECT(FETCHED(tex2D<float>(smooth, 1.75f, 2.0f)) == 1.25f + 4 * 1.5f);

  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &plane);
  EXPECT(FETCHED(surf2Dread<float>(surface, 3 * sizeof(float), 2)) == 11);
  EXPECT(FETCHED(surf2Dread<float>(surface, 4 * sizeof(float), 2, cudaBoundaryModeZero)) == 0);
  FETCHED((surf2Dwrite(-1.0f, surface, sizeof(float), 3), 0));
  float row[2];
  cudaMemcpy2DFromArray(row, sizeof row, plane.res.array.array, 0, 3, sizeof row, 1, cudaMemcpyDeviceToHost);
  EXPECT(row[0] == 12 && row[1] == -1);
  cudaFreeArray(plane.res.array.array);
}

void check_depth() {
  const cudaResourceDesc volume = counting_array({kSide, kSide, 3});
  const cudaResourceDesc layers = counting_array({kSide, kSide, 3}, cudaArrayLayered);
  const cudaResourceDesc cube = counting_array({kSide, kSide, 6}, cudaArrayCubemap);
  const auto solid = texture_of(volume, cudaAddressModeClamp, cudaFilterModeLinear);
  const auto layered = texture_of(layers, cudaAddressModeClamp);
  const auto faces = texture_of(cube, cudaAddressModeWrap);
  EXPECT(FETCHED(tex3D<float>(solid, 1.5f, 1.5f, 1.25f)) == 5 + 16 * 0.75f);
  EXPECT(FETCHED(tex2DLayered<float>(layered, 1.5f, 1.5f, 2)) == 37);
  EXPECT(FETCHED(texCubemap<float>(faces, 0.25f, -0.75f, 1.0f)) == 4 * 16 + 3 * 4 + 2);
  for (const cudaResourceDesc& each : {volume, layers, cube}) cudaFreeArray(each.res.array.array);
}

void check_linear_memory() {
  const uchar2 pairs[] = {{1, 2}, {3, 255}};
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {nullptr, cudaCreateChannelDesc<uchar2>(), sizeof pairs};
  cudaMalloc(&resource.res.linear.devPtr, sizeof pairs);
  cudaMemcpy(resource.res.linear.devPtr, pairs, sizeof pairs, cudaMemcpyHostToDevice);
  const auto raw = texture_of(resource, cudaAddressModeClamp);
  const auto scaled = texture_of(resource, cudaAddressModeClamp, cudaFilterModePoint, cudaReadModeNormalizedFloat);
  EXPECT(FETCHED(tex1Dfetch<uchar2>(raw, 1).x) == 3);
  EXPECT(FETCHED(tex1Dfetch<float2>(scaled, 1).y) == 1);
  cudaFree(resource.res.linear.devPtr);
}

int main() {
  check_plane();
  check_depth();
  check_linear_memory();
  return finish();
}
