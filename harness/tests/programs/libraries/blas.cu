// flags: -lcublas
// cuBLAS against plain loops. The values are small integers, so every result is exact.
#include <cublas_v2.h>

#include <vector>

#include "checks.h"

constexpr int kM = 5, kN = 4, kK = 3, kLeading = 7, kStride = 40, kBatches = 2;
constexpr int kSize = kStride * kBatches;

template <class T>
T* numbers(int seed) {
  T* values;
  cudaMallocManaged(&values, kSize * sizeof(T));
  for (int i = 0; i < kSize; ++i) values[i] = T(float((i * seed) % 7 - 3));
  return values;
}

// `call` is given the operations and the three matrices, and must use alpha 2 and beta 3.
template <class In, class Out, class Call>
void check_gemm(int batches, Call call) {
  for (const cublasOperation_t op_a : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    for (const cublasOperation_t op_b : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      In *a = numbers<In>(2), *b = numbers<In>(3);
      Out *c = numbers<Out>(5), *expected = numbers<Out>(5);
      for (int at = 0; at < batches * kStride; at += kStride) {
        for (int i = 0; i < kM * kN; ++i) {
          const int row = i % kM, column = i / kM;
          float sum = 0;
          for (int k = 0; k < kK; ++k) {
            sum += float(a[at + (op_a == CUBLAS_OP_N ? row + k * kLeading : k + row * kLeading)]) *
                   float(b[at + (op_b == CUBLAS_OP_N ? k + column * kLeading : column + k * kLeading)]);
          }
          Out& element = expected[at + row + column * kLeading];
          element = Out(2 * sum + 3 * float(element));
        }
      }
      EXPECT(call(op_a, op_b, a, b, c) == CUBLAS_STATUS_SUCCESS);
      cudaDeviceSynchronize();
      for (int i = 0; i < kSize; ++i) EXPECT(float(c[i]) == float(expected[i]));
      for (void* each : std::vector<void*>{a, b, c, expected}) cudaFree(each);
    }
  }
}

void check_products(cublasHandle_t blas) {
  const float alpha = 2, beta = 3;
  check_gemm<float, float>(1, [&](auto op_a, auto op_b, auto a, auto b, auto c) {
    return cublasSgemm(blas, op_a, op_b, kM, kN, kK, &alpha, a, kLeading, b, kLeading, &beta, c, kLeading);
  });
  check_gemm<half, half>(1, [&](auto op_a, auto op_b, auto a, auto b, auto c) {
    const half two = 2.f, three = 3.f;
    return cublasHgemm(blas, op_a, op_b, kM, kN, kK, &two, a, kLeading, b, kLeading, &three, c, kLeading);
  });
  check_gemm<nv_bfloat16, float>(1, [&](auto op_a, auto op_b, auto a, auto b, auto c) {
    return cublasGemmEx(blas, op_a, op_b, kM, kN, kK, &alpha, a, CUDA_R_16BF, kLeading, b, CUDA_R_16BF,
                        kLeading, &beta, c, CUDA_R_32F, kLeading, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  });
  check_gemm<double, double>(kBatches, [&](auto op_a, auto op_b, auto a, auto b, auto c) {
    const double two = 2, three = 3;
    return cublasDgemmStridedBatched(blas, op_a, op_b, kM, kN, kK, &two, a, kLeading, kStride, b, kLeading,
                                     kStride, &three, c, kLeading, kStride, kBatches);
  });
  float** tables;
  cudaMallocManaged(&tables, 6 * sizeof(float*));
  check_gemm<float, float>(kBatches, [&](auto op_a, auto op_b, auto a, auto b, auto c) {
    float* const starts[] = {a, b, c};
    for (int i = 0; i < 6; ++i) tables[i] = starts[i / 2] + i % 2 * kStride;
    return cublasSgemmBatched(blas, op_a, op_b, kM, kN, kK, &alpha, tables, kLeading, tables + 2, kLeading,
                              &beta, tables + 4, kLeading, kBatches);
  });
  cudaFree(tables);
}

void check_vectors(cublasHandle_t blas) {
  const float given[] = {3, 4, 12, 1, 2, 3}, one = 1, two = 2;
  float *x, got[3], result = 0;
  cudaMalloc(&x, 10 * sizeof(float));
  float *y = x + 3, *z = x + 6;
  cublasSetVector(6, sizeof(float), given, 1, x, 1);
  cublasSnrm2(blas, 3, x, 1, &result);
  EXPECT(result == 13);
  cublasSdot(blas, 3, x, 1, y, -1, &result);
  EXPECT(result == 3 * 3 + 4 * 2 + 12 * 1);

  const float zero = 0;
  cublasSgemv(blas, CUBLAS_OP_T, 3, 2, &one, x, 3, y, 1, &zero, z, 2);
  cudaDeviceSynchronize();
  cublasGetVector(2, sizeof(float), z, 2, got, 1);
  EXPECT(got[0] == 47 && got[1] == 14);

  cublasSaxpy(blas, 3, &two, x, 1, y, 1);
  cublasSscal(blas, 2, &two, y, 2);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(blas, 3, x, y, 1);
  cudaDeviceSynchronize();
  cublasGetMatrix(3, 1, sizeof(float), y, 3, got, 3);
  EXPECT(got[0] == 42 && got[1] == 30 && got[2] == 162);
  cudaFree(x);
}

int main() {
  cublasHandle_t blas;
  cudaStream_t stream;
  cublasCreate(&blas);
  cudaStreamCreate(&stream);
  cublasSetStream(blas, stream);
  check_products(blas);
  check_vectors(blas);
  cublasDestroy(blas);
  return finish();
}
