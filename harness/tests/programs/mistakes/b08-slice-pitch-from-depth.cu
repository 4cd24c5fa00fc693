// Mistake: the step between slices of a 3D allocation is pitch times depth, not pitch times height.
#include <cstdio>

__global__ void label(cudaPitchedPtr volume, int height, int depth) {
#ifdef FIXED
  size_t slice = volume.pitch * height;
#else
  size_t slice = volume.pitch * depth; // <-- here
#endif
  int *row = (int *)((char *)volume.ptr + blockIdx.x * slice + threadIdx.y * volume.pitch);
  row[threadIdx.x] = blockIdx.x; // <-- here
}

int main() {
  const int w = 10, h = 4, d = 6;
  int out[d][h][w] = {};
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(w * sizeof(int), h, d);
  cudaMalloc3D(&copy.srcPtr, copy.extent);
  label<<<d, dim3(w, h)>>>(copy.srcPtr, h, d);
  copy.dstPtr = make_cudaPitchedPtr(out, w * sizeof(int), w, h);
  copy.kind = cudaMemcpyDeviceToHost;
  cudaMemcpy3D(&copy);
  cudaFree(copy.srcPtr.ptr);
  puts(out[5][3][9] == 5 ? "result: ok" : "result: wrong");
}
// finding: out-of-bounds
