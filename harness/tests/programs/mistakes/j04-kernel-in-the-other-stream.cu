// Mistake: the upload goes into one stream and the kernel that needs it into another, with no event between.
#include <cstdio>

__global__ void twice(int *v)
{
    v[threadIdx.x] *= 2; // <-- here
}

int main()
{
    int *d, *h;
    cudaStream_t copy, compute;
    cudaEvent_t uploaded;
    cudaStreamCreate(&copy);
    cudaStreamCreate(&compute);
    cudaEventCreate(&uploaded);
    cudaMalloc(&d, 512);
    cudaMallocHost(&h, 512);
    for (int i = 0; i < 128; i++) h[i] = i;
    cudaMemcpyAsync(d, h, 512, cudaMemcpyHostToDevice, copy); // <-- here
    cudaEventRecord(uploaded, copy);
#ifdef FIXED
    cudaStreamWaitEvent(compute, uploaded);
#endif
    twice<<<1, 128, 0, compute>>>(d); // <-- here
    cudaMemcpy(h, d, 512, cudaMemcpyDeviceToHost);
    puts(h[127] == 254 ? "result: ok" : "result: wrong");
    cudaEventDestroy(uploaded);
    cudaStreamDestroy(copy);
    cudaStreamDestroy(compute);
    cudaFree(d);
    cudaFreeHost(h);
}
// finding: stream-race
