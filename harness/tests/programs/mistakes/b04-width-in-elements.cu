// Mistake: cudaMallocPitch is given the width in elements. The padding happens to be
// large enough for the floats, so a real GPU prints ok.
#include <stdio.h>
#define W 60
#define H 8

__global__ void gradient(float *img, size_t pitch)
{
    float *row = (float *)((char *)img + threadIdx.y * pitch);
    row[threadIdx.x] = threadIdx.x + threadIdx.y; // <-- here
}

int main()
{
    float out[H][W], *img;
    size_t pitch;
#ifdef FIXED
    cudaMallocPitch((void **)&img, &pitch, W * sizeof(float), H);
#else
    cudaMallocPitch((void **)&img, &pitch, W, H); // <-- here
#endif
    gradient<<<1, dim3(W, H)>>>(img, pitch);
    cudaMemcpy2D(out, sizeof out[0], img, pitch, sizeof out[0], H, cudaMemcpyDeviceToHost); // <-- here
    cudaFree(img);
    puts(out[7][59] == 66 ? "result: ok" : "result: wrong");
}
// finding: pitch-padding
