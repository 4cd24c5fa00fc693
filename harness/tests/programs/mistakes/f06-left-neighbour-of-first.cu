// Mistake: thread 0 reads element -1, which is the end of the allocation before it.
#include <cstdio>

__global__ void differences(const float *in, float *out)
{
    int i = threadIdx.x;
#ifdef FIXED
    out[i] = in[i] - (i > 0 ? in[i - 1] : 0);
#else
    out[i] = in[i] - in[i - 1]; // <-- here
#endif
}

int main()
{
    float v[128], *in, *out;
    for (int i = 0; i < 128; i++) v[i] = 2 * i;
    cudaMalloc(&out, sizeof v);
    cudaMalloc(&in, sizeof v);
    cudaMemset(out, 0, sizeof v);
    cudaMemcpy(in, v, sizeof v, cudaMemcpyHostToDevice);
    differences<<<1, 128>>>(in, out);
    cudaMemcpy(v, out, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
    puts(v[0] == 0 && v[127] == 2 ? "result: ok" : "result: wrong");
}
// finding: out-of-bounds
