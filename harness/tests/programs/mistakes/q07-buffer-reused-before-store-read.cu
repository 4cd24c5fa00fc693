// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: the next row is written into the buffer with no wait for the bulk store to have read it.
#include <stdio.h>
#include <cuda/ptx>
using namespace cuda::ptx;

#define WIDTH 1024
#define ROWS 8
#define THREADS 256

__global__ void numberRows(int *out)
{
    __shared__ __align__(16) int row[WIDTH];
    for (int r = 0; r < ROWS; r++) {
        for (int x = threadIdx.x; x < WIDTH; x += THREADS) row[x] = r * 10000 + x; // <-- here
        fence_proxy_async(space_shared);
        __syncthreads();
        if (threadIdx.x == 0) {
            cp_async_bulk(space_global, space_shared, out + r * WIDTH, row, sizeof row); // <-- here
            cp_async_bulk_commit_group();
#ifdef FIXED
            cp_async_bulk_wait_group_read(n32_t<0>());
#endif
        }
        __syncthreads();
    }
    if (threadIdx.x == 0) cp_async_bulk_wait_group(n32_t<0>());
}

int out[ROWS][WIDTH];

int main()
{
    int *d_out;
    cudaMalloc(&d_out, sizeof out);
    numberRows<<<1, THREADS>>>(d_out);
    cudaError_t error = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_out);

    int bad = error;
    for (int r = 0; r < ROWS; r++)
        for (int x = 0; x < WIDTH; x++) bad += out[r][x] != r * 10000 + x;
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: async-race
