// Mistake: a counter fresh from cudaMalloc is added to atomically without being zeroed.
#include <stdio.h>

__global__ void count_multiples(unsigned *count)
{
    if (threadIdx.x % 3 == 0) atomicAdd(count, 1); // <-- here
}

int main(void)
{
    unsigned count, *d_count;
    cudaMalloc((void **)&d_count, sizeof count); // <-- here
#ifdef FIXED
    cudaMemset(d_count, 0, sizeof count);
#endif
    count_multiples<<<2, 90>>>(d_count);
    cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost);
    cudaFree(d_count);
    puts(count == 60 ? "result: ok" : "result: wrong");
    return 0;
}
// finding: uninitialised-read
