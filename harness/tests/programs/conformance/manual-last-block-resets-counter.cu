// Each block publishes a value and counts itself in. The one that arrives last adds them up, and
// clears the counter with a plain store for the next launch. Its own atomic saw every other one.
#include <cstdio>
__device__ unsigned arrived;
__device__ int parts[8], total;

__global__ void gather(int scale) {
  parts[blockIdx.x] = scale * (blockIdx.x + 1);
  __threadfence();
  if (atomicAdd(&arrived, 1) != gridDim.x - 1) return;
  __threadfence();
  int sum = 0;
  for (int b = 0; b < gridDim.x; b++) sum += parts[b];
  total = sum;
  arrived = 0;
}

int main() {
  for (int scale = 1; scale <= 2; scale++) {
    gather<<<8, 1>>>(scale);
    int sum;
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    printf("total %d\n", sum);
  }
}
