// Texel 5 of 4 should be texel 1, but is texel 3.
__device__ float fetched;

__global__ void fetch(cudaTextureObject_t texture, float x) { fetched = tex1D<float>(texture, x); }

int main() {
  const float texels[] = {10, 11, 12, 13};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  cudaMallocArray(&array, &format, 4);
  cudaMemcpy2DToArray(array, 0, 0, texels, sizeof texels, sizeof texels, 1, cudaMemcpyDefault);

  cudaTextureDesc sampling{};
  sampling.addressMode[0] = cudaAddressModeWrap;
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  fetch<<<1, 1>>>(texture, 5.5f);
  cudaDeviceSynchronize();
  cudaDestroyTextureObject(texture);
  cudaFreeArray(array);
}
