// A long launch gives the same results and findings on any number of cores.
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

// Its argument chooses what the last blocks do, long after the work has been shared out.
constexpr const char* kProgram = R"(#include <cstdio>
__global__ void churn(unsigned* out, unsigned* unset, char mode) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = i;
  for (int k = 0; k < 400; ++k) x = x * 1664525 + k;
  if (i % 5 != 0) out[i] = x;
  if (mode == 't' || mode == 'w') {
    atomicAdd(out + x % 7 * 5, x);
    atomicMax(out + 50, x);
    atomicAdd((float*)out + 55, x * 1e-3f);
  }
  if (mode == 'w' && i == 30000) out[i] = out[50];
  if (blockIdx.x < 200 || threadIdx.x != 0) return;
  if (mode == 'r' && blockIdx.x % 50 == 0) out[0] = x;
  if (mode == 'a') out[i] = atomicAdd(out + 1, 1);
  if (mode == 'm') out[i] += blockIdx.x > 250 ? atomicAdd(out, 1) : 1;
  if (mode == 'c') out[i] = clock();
  if (mode == 'b') out[i + 9000] = x;
  if (mode == 'u') out[i] = unset[i];
  if (mode == 'p' && blockIdx.x > 250) printf("%u\n", i);
}
int main(int, char** arguments) {
  static unsigned host[256 * 128];
  unsigned *out, *unset, digest = 0;
  if (arguments[1][0] == 'm') cudaMallocManaged(&out, sizeof host);
  else cudaMalloc(&out, sizeof host);
  cudaMalloc(&unset, sizeof host);
  cudaMemset(out, 0, sizeof host);
  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  churn<<<256, 128>>>(out, unset, arguments[1][0]);
  if (arguments[1][0] == 's') cudaMemsetAsync(out + 30001, 0, 4, other);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  for (unsigned value : host) digest = digest * 31 + value;
  printf("%u\n", digest);
  cudaFree(out);
  cudaFree(unset);
})";

void require_alike(const char* mode, const std::string& expected) {
  const Scratch scratch;
  const fs::path file = scratch.path() / "churn.cu";
  write_file(file, kProgram);
  const Reply one =
      warpschool({"run", file, "--device", "sim", "--seed", "5", "--jobs", "1", "--", mode});
  const Reply many =
      warpschool({"run", file, "--device", "sim", "--seed", "5", "--jobs", "8", "--", mode});
  INFO(mode);
  CHECK(many.out == one.out);
  CHECK(many.err == one.err);
  CHECK(contains(many.err, expected));
}

TEST_CASE("independent blocks, and blocks that race") {
  require_alike("clean", "no errors");
  require_alike("race", "[data-race]");
}

TEST_CASE("atomics that only accumulate, and a plain read among them") {
  require_alike("totals", "no errors");
  require_alike("watched", "[data-race]");
}

TEST_CASE("whatever else depends on the order of blocks", "[slow]") {
  require_alike("atomic", "warpschool:");
  require_alike("managed", "no errors");
  require_alike("clock", "no errors");
  require_alike("bounds", "[out-of-bounds]");
  require_alike("unset", "[uninitialised-read]");
  require_alike("print", "no errors");
  require_alike("stream", "[stream-race]");
}

}  // namespace
}  // namespace warpschool::testing
