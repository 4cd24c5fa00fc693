// A lesson's matrix product beside that of cuBLAS, with the same types and the same numbers.
//
//   product M N K      built with -DELEMENT=float or half, and -DTAKES_SMS for lesson 51
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <cmath>

#include "race.h"

using Element = ELEMENT;
#ifdef TAKES_SMS
void multiply(const Element* a, const Element* b, Element* c, int m, int n, int k, int sms);
static void multiply(const Element* a, const Element* b, Element* c, int m, int n, int k) {
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  multiply(a, b, c, m, n, k, sms);
}
#else
void multiply(const Element* a, const Element* b, Element* c, int m, int n, int k);
#endif

int main(int count, char** arguments) {
  require(count == 4, "three sizes");
  const int m = std::atoi(arguments[1]), n = std::atoi(arguments[2]), k = std::atoi(arguments[3]);
  const Element* a = random_array<Element>(m * k);
  const Element* b = random_array<Element>(k * n);
  Element* ours = random_array<Element>(m * n);
  Element* theirs = random_array<Element>(m * n);
  cublasHandle_t cublas;
  require(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
  const cudaDataType type = sizeof(Element) == sizeof(float) ? CUDA_R_32F : CUDA_R_16F;
  const float one = 1, zero = 0;
  // cuBLAS reads columns, so it is asked for the transpose: b x a.
  race([&] { multiply(a, b, ours, m, n, k); },
       [&] {
         cublasGemmEx(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, type, n, a, type, k,
                      &zero, theirs, type, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
       });
  const std::vector<Element> expected = fetched(theirs, m * n);
  const std::vector<Element> found = fetched(ours, m * n);
  const auto is_close = [](float x, float y) {
    return std::abs(x - y) <= 0.1f + std::abs(y) / 256;
  };
  require(std::equal(found.begin(), found.end(), expected.begin(), is_close), "the same product");
}
