// Mistake: the copy back was pasted from the upload and still says cudaMemcpyHostToDevice.
#include <stdio.h>

__global__ void negate(int *v) { v[threadIdx.x] = -v[threadIdx.x]; }

int main()
{
    int h[32], *d;
    for (int i = 0; i < 32; i++) h[i] = i;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    negate<<<1, 32>>>(d);
#ifdef FIXED
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
#else
    cudaMemcpy(h, d, sizeof h, cudaMemcpyHostToDevice); // <-- here
#endif
    cudaFree(d);
    printf("result: %s\n", h[31] == -31 ? "ok" : "wrong");
}
// finding: copy-direction
