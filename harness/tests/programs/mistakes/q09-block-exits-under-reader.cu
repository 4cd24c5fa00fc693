// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: blocks exit while the first block of their cluster still reads their shared memory.
#include <stdio.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define RANKS 4
#define CLUSTERS 2
#define THREADS 64
#define ROWS 16

__global__ void __cluster_dims__(RANKS, 1, 1) sumSquares(const int *in, int *out)
{
    __shared__ int squares[ROWS][THREADS];
    cg::cluster_group cluster = cg::this_cluster();
    int t = threadIdx.x;
    for (int r = 0; r < ROWS; r++) {
        int value = in[(blockIdx.x * ROWS + r) * THREADS + t];
        squares[r][t] = value * value;
    }
    cluster.sync();
    if (cluster.block_rank() == 0) {
        int total = 0;
        for (int rank = 0; rank < RANKS; rank++)
            for (int r = 0; r < ROWS; r++)
                total += *cluster.map_shared_rank(&squares[r][t], rank); // <-- here
        out[blockIdx.x / RANKS * THREADS + t] = total;
    }
#ifdef FIXED
    cluster.sync();
#endif
} // <-- here

int in[CLUSTERS][RANKS * ROWS][THREADS], out[CLUSTERS][THREADS];

int main()
{
    for (int c = 0; c < CLUSTERS; c++)
        for (int r = 0; r < RANKS * ROWS; r++)
            for (int t = 0; t < THREADS; t++) in[c][r][t] = 1 + (c + r * 3 + t * 5) % 17;

    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    sumSquares<<<CLUSTERS * RANKS, THREADS>>>(d_in, d_out);
    cudaError_t error = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_in);
    cudaFree(d_out);

    int bad = error;
    for (int c = 0; c < CLUSTERS; c++)
        for (int t = 0; t < THREADS; t++) {
            int want = 0;
            for (int r = 0; r < RANKS * ROWS; r++) want += in[c][r][t] * in[c][r][t];
            bad += out[c][t] != want;
        }
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: absent-block
