// flags: -lcublas
// Mistake: cuBLAS works in a stream that does not wait for the default one.
#include <cublas_v2.h>

#include <cstdio>

int main() {
  constexpr int kRows = 2, kDepth = 3, kColumns = 4;
  float *a, *b, *c, result[kRows * kColumns];
  cudaMalloc(&a, kRows * kDepth * sizeof(float));
  cudaMalloc(&b, kDepth * kColumns * sizeof(float));
  cudaMalloc(&c, sizeof result);
  cudaMemset(a, 0, kRows * kDepth * sizeof(float));
  cudaMemset(b, 0, kDepth * kColumns * sizeof(float));
  cublasHandle_t blas;
  cublasCreate(&blas);
#ifdef FIXED
  cublasSetStream(blas, nullptr);
#else
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(blas, stream);
#endif
  const float alpha = 1, beta = 0;
  const int lda = kRows, ldb = kDepth;
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kRows, kColumns, kDepth, &alpha, a, lda, b, ldb, &beta, c, kRows); // <-- here
  cudaMemcpy(result, c, sizeof result, cudaMemcpyDeviceToHost);
  cublasDestroy(blas);
  for (float* each : {a, b, c}) cudaFree(each);
  std::printf("result: %s\n", result[7] == 0 ? "ok" : "wrong");
}
// finding: stream-race
