// Each side has its fence.
__device__ int message, is_sent, received;

__global__ void hand_over() {
  if (blockIdx.x == 0) {
    message = 42;
    __threadfence();
    atomicExch(&is_sent, 1);
  } else {
    while (atomicAdd(&is_sent, 0) == 0) {
    }
    __threadfence();
    received = message;
  }
}

int main() {
  hand_over<<<2, 1>>>();
  cudaDeviceSynchronize();
}
