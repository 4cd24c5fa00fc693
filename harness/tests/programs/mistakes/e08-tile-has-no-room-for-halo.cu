// Mistake: the static tile is declared without its halo, so the last cells land in the array next to it.
#include <cstdio>
#define BLOCK 64

__global__ void blur(const int *in, int *out)
{
#ifdef FIXED
    __shared__ int tile[BLOCK + 2];
#else
    __shared__ int tile[BLOCK]; // <-- here
#endif
    __shared__ int taps[3];
    int t = threadIdx.x;
    if (t < 3) taps[t] = 1;
    tile[t] = in[t];
    if (t < 2) tile[BLOCK + t] = in[BLOCK + t]; // <-- here
    __syncthreads();
    out[t] = taps[0] * tile[t] + taps[1] * tile[t + 1] + taps[2] * tile[t + 2]; // <-- here
}

int main()
{
    int v[BLOCK + 2], *in, *out;
    for (int i = 0; i < BLOCK + 2; i++) v[i] = i;
    cudaMalloc(&in, sizeof v);
    cudaMalloc(&out, sizeof v);
    cudaMemcpy(in, v, sizeof v, cudaMemcpyHostToDevice);
    blur<<<1, BLOCK>>>(in, out);
    cudaMemcpy(v, out, BLOCK * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
    puts(v[BLOCK - 1] == 3 * BLOCK ? "result: ok" : "result: wrong");
}
// finding: out-of-bounds
