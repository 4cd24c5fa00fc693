// Mistake: a helper allocates into its own copy of the pointer, so the caller's stays NULL.
#include <stdio.h>

#ifdef FIXED
void reserve(float *&p, int n)
#else
void reserve(float *p, int n)
#endif
{
    cudaMalloc((void **)&p, n * sizeof(float)); // <-- here
}

__global__ void halves(float *v)
{
    v[threadIdx.x] = threadIdx.x * 0.5f; // <-- here
}

int main(void)
{
    float h[64] = {0}, *d = NULL;
    reserve(d, 64); // <-- here
    halves<<<1, 64>>>(d); // <-- here
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    puts(h[63] == 31.5f ? "result: ok" : "result: wrong");
    return 0;
}
// finding: invalid-pointer
