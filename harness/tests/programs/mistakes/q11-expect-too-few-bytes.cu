// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: two bulk copies complete on one mbarrier, but expect_tx counts the bytes of only one.
#include <stdio.h>
#include <cuda/ptx>
using namespace cuda::ptx;

#define COUNT 2048
#define THREADS 256

__global__ void addReversed(const int *a, const int *b, int *out)
{
    __shared__ __align__(16) int sa[COUNT], sb[COUNT];
    __shared__ uint64_t bar;
    if (threadIdx.x == 0) {
        mbarrier_init(&bar, 1);
        fence_proxy_async();
#ifdef FIXED
        uint32_t bytes = sizeof sa + sizeof sb;
#else
        uint32_t bytes = sizeof sa; // <-- here
#endif
        mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &bar, bytes); // <-- here
        cp_async_bulk(space_cluster, space_global, sa, a, sizeof sa, &bar); // <-- here
        cp_async_bulk(space_cluster, space_global, sb, b, sizeof sb, &bar); // <-- here
    }
    __syncthreads();
    for (int tries = 0; tries < 100000; tries++)
        if (mbarrier_try_wait_parity(&bar, 0)) break; // <-- here
    for (int i = threadIdx.x; i < COUNT; i += THREADS)
        out[i] = sa[i] + sb[COUNT - 1 - i]; // <-- here
}

int a[COUNT], b[COUNT], out[COUNT];

int main()
{
    for (int i = 0; i < COUNT; i++) {
        a[i] = 1 + i % 97;
        b[i] = 1000 + i;
    }

    int *d_a, *d_b, *d_out;
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
    addReversed<<<1, THREADS>>>(d_a, d_b, d_out);
    cudaError_t error = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_out);

    int bad = error;
    for (int i = 0; i < COUNT; i++) bad += out[i] != a[i] + b[COUNT - 1 - i];
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: transaction-count
