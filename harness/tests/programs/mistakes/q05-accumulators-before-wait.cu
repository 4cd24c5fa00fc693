// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: the accumulators are stored after wgmma.commit_group but before wgmma.wait_group.
#include <stdint.h>
#include <stdio.h>
#include <cuda_bf16.h>

#define M 64
#define N 8
#define K 32

// A tile is cut along K into slabs eight elements wide.
__device__ uint64_t descriptor(const void *slab, int rows)
{
    return 8ull << 32 | rows << 16 | (__cvta_generic_to_shared(slab) >> 4 & 0x3fff);
}

__global__ void product(const nv_bfloat16 *a, const nv_bfloat16 *b, float *c)
{
    __shared__ __align__(128) nv_bfloat16 sa[K / 8][M][8], sb[K / 8][N][8];
    int t = threadIdx.x;
    for (int i = t; i < M * K; i += 128) sa[i % K / 8][i / K][i % 8] = a[i];
    for (int i = t; i < N * K; i += 128) sb[i % K / 8][i / K][i % 8] = b[i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    float d[4] = {};
    for (float &x : d) asm volatile("" : "+f"(x) :: "memory");
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int slab = 0; slab < K / 8; slab += 2)
        asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16" // <-- here
                     " {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "l"(descriptor(sa[slab], M)), "l"(descriptor(sb[slab], N)) // <-- here
                     : "memory");
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#ifdef FIXED
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    for (float &x : d) asm volatile("" : "+f"(x) :: "memory");
#endif
    c += (t / 32 * 16 + t % 32 / 4) * N + t % 4 * 2;
    for (int i = 0; i < 4; i++) c[i / 2 * 8 * N + i % 2] = d[i]; // <-- here
#ifndef FIXED
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#endif
}

nv_bfloat16 a[M * K], b[N * K];
float c[M * N];

int main()
{
    for (int i = 0; i < M * K; i++) a[i] = float(i * 7 % 11 - 4);
    for (int i = 0; i < N * K; i++) b[i] = float(i * 2 % 9 - 3);

    nv_bfloat16 *d_a, *d_b;
    float *d_c;
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_c, sizeof c);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
    product<<<1, 128>>>(d_a, d_b, d_c);
    cudaError_t error = cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);

    int bad = error;
    for (int i = 0; i < M * N; i++) {
        float want = 0;
        for (int k = 0; k < K; k++) want += float(a[i / N * K + k]) * float(b[i % N * K + k]);
        bad += c[i] != want;
    }
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: async-race
