// Manual (cuda_occupancy.h): shared memory is allotted in 128-byte units; on an H100 or H200, whose
// sizes the simulator copies, expect 10, 10, 6 and 4.
#include <cstdio>

__global__ void k() {}

int main() {
  for (int bytes : {20160, 20200, 32300, 45660}) {
    int n;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, k, 32, bytes);
    printf("%d bytes: %d blocks\n", bytes, n);
  }
}
