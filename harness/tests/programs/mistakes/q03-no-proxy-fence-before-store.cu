// flags: -gencode=arch=compute_90a,code=sm_90a
// Mistake: a TMA store reads a tile that threads wrote, with a barrier but no fence.proxy.async.
#include <stdio.h>
#include <cuda.h>
#include <cuda/ptx>
using namespace cuda::ptx;

#define T 16
#define SIDE 48

__global__ void timesTable(const __grid_constant__ CUtensorMap map)
{
    __shared__ __align__(128) int tile[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int32_t corner[2] = {int(blockIdx.x) * T, int(blockIdx.y) * T};
    tile[y][x] = (corner[0] + x + 1) * (corner[1] + y + 2); // <-- here
#ifdef FIXED
    fence_proxy_async(space_shared);
#endif
    __syncthreads();
    if (x == 0 && y == 0) {
        cp_async_bulk_tensor(space_global, space_shared, &map, corner, tile); // <-- here
        cp_async_bulk_commit_group();
        cp_async_bulk_wait_group(n32_t<0>());
    }
}

int table[SIDE][SIDE];

int main()
{
    int *d_table;
    cudaMalloc(&d_table, sizeof table);
    cudaMemset(d_table, 0, sizeof table);
    decltype(&cuTensorMapEncodeTiled) encode;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000,
                                     cudaEnableDefault);
    cuuint64_t size[] = {SIDE, SIDE}, stride[] = {sizeof table[0]};
    cuuint32_t box[] = {T, T}, steps[] = {1, 1};
    CUtensorMap map;
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, d_table, size, stride, box, steps,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    timesTable<<<dim3(SIDE / T, SIDE / T), dim3(T, T)>>>(map);
    cudaError_t error = cudaMemcpy(table, d_table, sizeof table, cudaMemcpyDeviceToHost);
    if (error) printf("error: %s\n", cudaGetErrorName(error));
    cudaFree(d_table);

    int bad = error;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) bad += table[y][x] != (x + 1) * (y + 2);
    printf("result: %s\n", bad ? "wrong" : "ok");
    return 0;
}
// finding: proxy-fence
