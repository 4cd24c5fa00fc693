// mma and wmma on random operands, whose sums must round as an H100's do.
#include <mma.h>

#include "../random_operands.h"

constexpr int BLOCKS = 16, WORDS = BLOCKS * 256;

#define KERNEL(name, constraint, T, text)                                                             \
  __global__ void name(const unsigned* a, const unsigned* b, unsigned* sums) {                       \
    const int i = (blockIdx.x * 32 + threadIdx.x) * 8;                                               \
    T* d = reinterpret_cast<T*>(sums + i);                                                           \
    asm volatile("mma.sync.aligned." text ";"                                                        \
                 : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3])            \
                 : "r"(a[i]), "r"(a[i + 1]), "r"(a[i + 2]), "r"(a[i + 3]), "r"(b[i]), "r"(b[i + 1])); \
  }
#define DEEP " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}"
#define SHALLOW " {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3}"

KERNEL(f16_k16, "+f", float, "m16n8k16.row.col.f32.f16.f16.f32" DEEP)
KERNEL(f16_k8, "+f", float, "m16n8k8.row.col.f32.f16.f16.f32" SHALLOW)
KERNEL(bf16_k16, "+f", float, "m16n8k16.row.col.f32.bf16.bf16.f32" DEEP)
KERNEL(bf16_k8, "+f", float, "m16n8k8.row.col.f32.bf16.bf16.f32" SHALLOW)
KERNEL(tf32_k8, "+f", float, "m16n8k8.row.col.f32.tf32.tf32.f32" DEEP)
KERNEL(tf32_k4, "+f", float, "m16n8k4.row.col.f32.tf32.tf32.f32" SHALLOW)
KERNEL(f16_sums, "+r", unsigned, "m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1}")

using namespace nvcuda::wmma;

template <class Kind, class Element, class Sum, int K>
__global__ void whole(const unsigned* a, const unsigned* b, unsigned* sums) {
  fragment<matrix_a, 16, 16, K, Kind, row_major> left;
  fragment<matrix_b, 16, 16, K, Kind, col_major> right;
  fragment<accumulator, 16, 16, K, Sum> sum;
  Sum* out = reinterpret_cast<Sum*>(sums + blockIdx.x * 256);
  load_matrix_sync(left, reinterpret_cast<const Element*>(a + blockIdx.x * 256), 16);
  load_matrix_sync(right, reinterpret_cast<const Element*>(b + blockIdx.x * 256), 16);
  load_matrix_sync(sum, out, 16, mem_row_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(out, sum, 16, mem_row_major);
}

int main() {
#define TEST(inputs, sums, ...)                                             \
  {                                                                         \
    unsigned *a = upload(inputs(WORDS, 1)), *b = upload(inputs(WORDS, 2));  \
    unsigned* d = upload(sums(WORDS, 3));                                   \
    __VA_ARGS__<<<BLOCKS, 32>>>(a, b, d);                                   \
    show(#__VA_ARGS__, take(d, WORDS));                                     \
    CK(cudaFree(a));                                                        \
    CK(cudaFree(b));                                                        \
  }
  TEST(halves, floats, f16_k16)
  TEST(halves, floats, f16_k8)
  TEST(bfloats, floats, bf16_k16)
  TEST(bfloats, floats, bf16_k8)
  TEST(floats, floats, tf32_k8)
  TEST(floats, floats, tf32_k4)
  TEST(halves, halves, f16_sums)
  TEST(halves, floats, whole<half, half, float, 16>)
  TEST(halves, halves, whole<half, half, half, 16>)
  TEST(bfloats, floats, whole<__nv_bfloat16, __nv_bfloat16, float, 16>)
  TEST(floats, floats, whole<precision::tf32, float, float, 8>)
}
