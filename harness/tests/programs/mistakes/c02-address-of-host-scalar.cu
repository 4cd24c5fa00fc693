// Mistake: the kernel is given the address of a host variable for its answer.
#include <stdio.h>

__global__ void add(int a, int b, int *sum)
{
    *sum = a + b; // <-- here
}

int main(void)
{
    int sum = 0;
#ifdef FIXED
    int *d_sum;
    cudaMalloc(&d_sum, sizeof sum);
    add<<<1, 1>>>(2, 7, d_sum);
    cudaMemcpy(&sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost);
    cudaFree(d_sum);
#else
    add<<<1, 1>>>(2, 7, &sum); // <-- here
    cudaDeviceSynchronize();
#endif
    puts(sum == 9 ? "result: ok" : "result: wrong");
    return 0;
}
// finding: host-pointer-on-device
