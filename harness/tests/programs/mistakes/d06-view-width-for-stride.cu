// Mistake: a sub-matrix view takes its own width as the stride, so the rows of the two
// halves overlap and two blocks write the same cells.
#include <cstdio>

struct Matrix { int width, height, stride; float *elements; };

__device__ Matrix half(Matrix m, int which)
{
#ifdef FIXED
    return {m.width / 2, m.height, m.stride, m.elements + which * m.width / 2};
#else
    return {m.width / 2, m.height, m.width / 2, m.elements + which * m.width / 2}; // <-- here
#endif
}

__global__ void paint(Matrix m)
{
    Matrix v = half(m, blockIdx.x);
    v.elements[threadIdx.y * v.stride + threadIdx.x] = blockIdx.x + 1; // <-- here
}

int main()
{
    float out[8][16];
    Matrix m = {16, 8, 16, nullptr};
    cudaMalloc(&m.elements, sizeof out);
    cudaMemset(m.elements, 0, sizeof out);
    paint<<<2, dim3(8, 8)>>>(m);
    cudaMemcpy(out, m.elements, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(m.elements);
    puts(out[7][0] == 1 && out[7][15] == 2 ? "result: ok" : "result: wrong");
}
// finding: data-race
