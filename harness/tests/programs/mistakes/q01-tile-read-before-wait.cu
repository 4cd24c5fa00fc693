// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: threads read a bulk-copied tile after __syncthreads but before the mbarrier wait.
#include <stdio.h>
#include <cuda/ptx>
using namespace cuda::ptx;

#define TILE 256
#define TILES 4

__device__ void wait(uint64_t *bar, uint32_t parity)
{
    for (int tries = 0; tries < 100000; tries++)
        if (mbarrier_try_wait_parity(bar, parity)) return;
}

__global__ void differences(const int *in, int *out)
{
    __shared__ __align__(16) int tile[TILE];
    __shared__ uint64_t bar;
    int t = threadIdx.x;
    const int *from = in + blockIdx.x * TILE;
    if (t == 0) {
        mbarrier_init(&bar, 1);
        fence_proxy_async();
        mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &bar, sizeof tile);
        cp_async_bulk(space_cluster, space_global, tile, from, sizeof tile, &bar); // <-- here
    }
    __syncthreads();
#ifdef FIXED
    wait(&bar, 0);
    int first = tile[0];
#else
    int first = tile[0]; // <-- here
    wait(&bar, 0);
#endif
    out[blockIdx.x * TILE + t] = tile[t] - first;
}

int in[TILES * TILE], out[TILES * TILE];

int main()
{
    for (int i = 0; i < TILES * TILE; i++) in[i] = 500 + i * 7 % 101;

    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    differences<<<TILES, TILE>>>(d_in, d_out);
    cudaError_t error = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_in);
    cudaFree(d_out);

    int bad = error;
    for (int i = 0; i < TILES * TILE; i++) bad += out[i] != in[i] - in[i / TILE * TILE];
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: async-race
