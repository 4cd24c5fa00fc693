// Mistake: a packed host matrix goes into a pitched allocation with one plain cudaMemcpy,
// so the first rows' padding gets data and the last rows get none.
#include <cstdio>
#include <vector>

__global__ void rowSums(const int* m, size_t pitch, int cols, int* sums) {
    const int* row = (const int*)((const char*)m + threadIdx.x * pitch);
    int s = 0;
    for (int c = 0; c < cols; c++) s += row[c]; // <-- here
    sums[threadIdx.x] = s; // <-- here
}

int main() {
    const int rows = 12, cols = 30;
    std::vector<int> m(rows * cols, 2), sums(rows);
    int *dM, *dSums;
    size_t pitch, width = cols * sizeof(int);
    cudaMallocPitch(&dM, &pitch, width, rows);
    cudaMalloc(&dSums, rows * sizeof(int));
#ifdef FIXED
    cudaMemcpy2D(dM, pitch, m.data(), width, width, rows, cudaMemcpyHostToDevice);
#else
    cudaMemcpy(dM, m.data(), width * rows, cudaMemcpyHostToDevice); // <-- here
#endif
    rowSums<<<1, rows>>>(dM, pitch, cols, dSums);
    cudaMemcpy(sums.data(), dSums, rows * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(dM);
    cudaFree(dSums);
    printf("result: %s\n", sums == std::vector<int>(rows, 60) ? "ok" : "wrong");
}
// finding: pitch-mismatch
