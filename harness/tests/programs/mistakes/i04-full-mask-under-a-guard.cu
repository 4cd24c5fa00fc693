// Mistake: a full-mask shuffle sits in a branch that half the warp skips on its way to a barrier.
#include <cstdio>

__global__ void broadcast(int *out)
{
    __shared__ int cells[32];
    int v = threadIdx.x + 5;
    if (threadIdx.x < 16) {
#ifdef FIXED
        v = __shfl_sync(0x0000ffff, v, 0);
#else
        v = __shfl_sync(0xffffffff, v, 0); // <-- here
#endif
    }
    cells[threadIdx.x] = v;
    __syncthreads(); // <-- here
    out[threadIdx.x] = cells[31 - threadIdx.x];
}

int main()
{
    int out[32] = {}, *d;
    cudaMalloc(&d, sizeof out);
    broadcast<<<1, 32>>>(d);
    cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(d);
    puts(out[16] == 5 && out[0] == 36 ? "result: ok" : "result: wrong");
}
// finding: warp-mask
