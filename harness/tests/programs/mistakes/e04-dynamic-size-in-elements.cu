// Mistake: the launch's third parameter counts elements instead of bytes.
#include <stdio.h>

__global__ void reverse(int *v, int n)
{
    extern __shared__ int s[];
    s[threadIdx.x] = v[threadIdx.x]; // <-- here
    __syncthreads();
    v[threadIdx.x] = s[n - 1 - threadIdx.x]; // <-- here
}

int main()
{
    const int n = 24;
    int v[n], *d;
    for (int i = 0; i < n; i++) v[i] = i;
    cudaMalloc(&d, sizeof v);
    cudaMemcpy(d, v, sizeof v, cudaMemcpyHostToDevice);
#ifdef FIXED
    reverse<<<1, n, n * sizeof(int)>>>(d, n);
#else
    reverse<<<1, n, n>>>(d, n); // <-- here
#endif
    cudaMemcpy(v, d, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(d);
    puts(v[0] == n - 1 ? "result: ok" : "result: wrong");
}
// finding: out-of-bounds
