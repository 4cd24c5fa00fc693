// Mistake: block 0 adds up every block's partial sum after a __syncthreads, which orders only its own threads.
#include <cstdio>

__device__ void finish(int *partial, int blocks)
{
    int total = 0;
    for (int b = 0; b < blocks; b++) total += partial[b]; // <-- here
    partial[blocks] = total;
}

__global__ void sums(int *partial)
{
    if (threadIdx.x == 0) partial[blockIdx.x] = blockIdx.x + 1; // <-- here
#ifndef FIXED
    __syncthreads(); // <-- here
    if (blockIdx.x == 0 && threadIdx.x == 0) finish(partial, gridDim.x); // <-- here
#endif
}

__global__ void second(int *partial, int blocks) { finish(partial, blocks); }

int main()
{
    int total = 0, *d;
    cudaMalloc(&d, 9 * sizeof(int));
    cudaMemset(d, 0, 9 * sizeof(int));
    sums<<<8, 64>>>(d);
#ifdef FIXED
    second<<<1, 1>>>(d, 8);
#endif
    cudaMemcpy(&total, d + 8, sizeof total, cudaMemcpyDeviceToHost);
    cudaFree(d);
    puts(total == 36 ? "result: ok" : "result: wrong");
}
// finding: data-race
