// Mistake: the tiled product has no barrier after using a tile, so fast threads overwrite it
// while slow ones are still reading.
#include <cstdio>
#include <vector>
#define T 8

__global__ void matmul(const float *A, const float *B, float *C, int n)
{
    __shared__ float As[T][T], Bs[T][T];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
    float acc = 0;
    for (int p = 0; p < n; p += T) {
        As[ty][tx] = A[row * n + p + tx];   // <-- here
        Bs[ty][tx] = B[(p + ty) * n + col]; // <-- here
        __syncthreads();
        for (int k = 0; k < T; k++) acc += As[ty][k] * Bs[k][tx]; // <-- here
#ifdef FIXED
        __syncthreads();
#endif
    }
    C[row * n + col] = acc;
}

int main()
{
    const int n = 24, bytes = n * n * sizeof(float);
    std::vector<float> a(n * n), c(n * n), want(n * n);
    for (int i = 0; i < n * n; i++) a[i] = i % 7;
    for (int i = 0; i < n * n; i++)
        for (int k = 0; k < n; k++) want[i] += a[i / n * n + k] * a[k * n + i % n];
    float *dA, *dC;
    cudaMalloc(&dA, bytes);
    cudaMalloc(&dC, bytes);
    cudaMemcpy(dA, a.data(), bytes, cudaMemcpyHostToDevice);
    matmul<<<dim3(n / T, n / T), dim3(T, T)>>>(dA, dA, dC, n);
    cudaMemcpy(c.data(), dC, bytes, cudaMemcpyDeviceToHost);
    cudaFree(dA);
    cudaFree(dC);
    puts(c == want ? "result: ok" : "result: wrong");
}
// finding: data-race
