// flags: -gencode=arch=compute_90a,code=sm_90a
// wgmma on random operands, which must round as the card does, in each type, swizzle and major order.
#include "../hopper.h"
#include "../random_operands.h"

constexpr int WORDS = 8192;

#define SUMS8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define KERNEL(name, constraint, T, text)                                                                        \
  __global__ void name(const unsigned* in, T* sums, u64 a, u64 b) {                                             \
    __shared__ __align__(1024) unsigned tiles[WORDS];                                                           \
    for (int i = threadIdx.x; i < WORDS; i += 128) tiles[i] = in[i];                                            \
    proxy_fence();                                                                                              \
    __syncthreads();                                                                                            \
    T* s = sums + 8 * threadIdx.x;                                                                              \
    T d[8] = {s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]};                                                  \
    const unsigned* r = in + 4 * threadIdx.x;                                                                   \
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." text                                 \
                 "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"                          \
                 : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3]), constraint(d[4]),    \
                   constraint(d[5]), constraint(d[6]), constraint(d[7])                                         \
                 : "l"(a + at(tiles) / 16), "l"(b + at(tiles + WORDS / 2) / 16), "r"(r[0]), "r"(r[1]), "r"(r[2]), \
                   "r"(r[3]) : "memory");                                                                       \
    for (int i = 0; i < 8; i++) s[i] = d[i];                                                                    \
  }

KERNEL(f16, "+f", float, "m64n16k16.f32.f16.f16 " SUMS8 ", %8, %9, 1, 1, 1, 0, 0")
KERNEL(f16_a_turned, "+f", float, "m64n16k16.f32.f16.f16 " SUMS8 ", %8, %9, 1, -1, 1, 1, 0")
KERNEL(f16_b_turned, "+f", float, "m64n16k16.f32.f16.f16 " SUMS8 ", %8, %9, 0, 1, -1, 0, 1")
KERNEL(f16_registers, "+f", float, "m64n16k16.f32.f16.f16 " SUMS8 ", {%10, %11, %12, %13}, %9, 1, 1, 1, 0")
KERNEL(f16_sums, "+r", unsigned, "m64n32k16.f16.f16.f16 " SUMS8 ", %8, %9, 1, 1, 1, 0, 1")
KERNEL(bf16, "+f", float, "m64n16k16.f32.bf16.bf16 " SUMS8 ", %8, %9, 1, 1, 1, 1, 1")
KERNEL(tf32, "+f", float, "m64n16k8.f32.tf32.tf32 " SUMS8 ", %8, %9, 1, 1, 1")
KERNEL(tf32_registers, "+f", float, "m64n16k8.f32.tf32.tf32 " SUMS8 ", {%10, %11, %12, %13}, %9, 1, 1, 1")
KERNEL(s8, "+r", unsigned, "m64n16k32.s32.s8.u8 " SUMS8 ", %8, %9, 1")
KERNEL(s8_registers, "+r", unsigned, "m64n16k32.s32.u8.s8 " SUMS8 ", {%10, %11, %12, %13}, %9, 1")

template <class T>
void test(const char* name, void (*kernel)(const unsigned*, T*, u64, u64), const std::vector<unsigned>& tiles,
          const std::vector<unsigned>& sums) {
  unsigned* in = upload(tiles);
  printf("%-16s", name);
  for (u64 swizzle = 0; swizzle < 4; swizzle++) {
    const u64 layout = 2048 / 16 << 16 | u64(1024 / 16) << 32 | swizzle << 62;
    unsigned* out = upload(sums);
    kernel<<<1, 128>>>(in, reinterpret_cast<T*>(out), layout, layout);
    const auto found = take(out, sums.size());
    printf(" %08x:%08x", found[77], digest(found.data(), found.size()));
  }
  printf("\n");
  CK(cudaFree(in));
}

int main() {
#define TEST(kernel, tiles, sums) test(#kernel, kernel, tiles(WORDS, __LINE__), sums(1024, 3))
  TEST(f16, halves, floats);
  TEST(f16_a_turned, halves, floats);
  TEST(f16_b_turned, halves, floats);
  TEST(f16_registers, halves, floats);
  TEST(f16_sums, halves, halves);
  TEST(bf16, bfloats, floats);
  TEST(tf32, floats, floats);
  TEST(tf32_registers, floats, floats);
  TEST(s8, floats, floats);
  TEST(s8_registers, floats, floats);
}
