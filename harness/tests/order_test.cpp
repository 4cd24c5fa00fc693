// Orders, from end to end: a check tries several, and `run` takes one from its seed.
#include <nlohmann/json.hpp>

#include "judge/examiner.h"
#include "report/report.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

constexpr const char* kIndex = "int i = blockIdx.x * blockDim.x + threadIdx.x;";
constexpr const char* kLaunch = "scale<<<";
constexpr std::uint64_t kSeeds = 6;

// The test lesson's kernel, with a counter that is 0 at each launch.
Verdict check_with_counter(const std::vector<Edit>& edits, std::uint64_t seed) {
  std::vector<Edit> all = {
      {"__global__", "__device__ int next;\n__global__"},
      {kLaunch, "int zero = 0;\ncudaMemcpyToSymbol(next, &zero, 4);\nscale<<<"}};
  all.insert(all.end(), edits.begin(), edits.end());
  Examiner examiner(toolchain(), test_lesson(), {}, seed);
  return examiner.judge({test_lesson().exercise(), test_lesson().edited_solution(all).text});
}

TEST_CASE("an answer that needs lanes, warps or blocks in index order fails on every seed") {
  const std::string store =
      GENERATE("const int at = atomicAdd(&next, 1);",
               "int at = 0;\nif (i % 32 == 0) at = atomicAdd(&next, 32);\n"
               "at = __shfl_sync(~0U, at, 0) + i % 32;",
               "__shared__ int first;\nif (threadIdx.x == 0) first = atomicAdd(&next, 64);\n"
               "__syncthreads();\nconst int at = first + threadIdx.x;");
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Verdict verdict = check_with_counter(
        {{"if (i < count) out[i]", store + "\nif (i < count && at < count) out[at]"},
         {"cudaMemcpy(d_in,", "cudaMemset(d_out, 0, bytes);\ncudaMemcpy(d_in,"}},
        seed);
    INFO(to_text(verdict, false));
    REQUIRE(first_id(verdict) == "order-dependent");
    CHECK(verdict.findings.size() == 1);
    CHECK(contains(first_line(verdict), "atomicAdd(&next"));
  }
}

TEST_CASE("an answer that takes its work from a counter passes on every seed") {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Verdict verdict = check_with_counter({{kIndex, "int i = atomicAdd(&next, 1);"}}, seed);
    INFO(to_text(verdict, false));
    CHECK(verdict.result == Result::kPass);
  }
}

TEST_CASE("run's seed fixes its order on any number of cores, and is printed with a finding") {
  const Scratch folder;
  const fs::path source = folder.path() / "a.cu";
  write_file(source, R"(#include <cstdio>
__device__ int next;
__global__ void fill(int* cells) {
  for (int i = 0; i < 2000; ++i) cells[blockIdx.x * blockDim.x + threadIdx.x] = i;
}
__global__ void draw(int* cells) { cells[atomicAdd(&next, 1)] = blockIdx.x * 64 + threadIdx.x; }
int main() {
  int* cells;
  cudaMallocManaged(&cells, 64 * 64 * sizeof(int));
  fill<<<64, 64>>>(cells);
  draw<<<4, 64>>>(cells);
  cudaDeviceSynchronize();
  for (int i = 0; i < 256; ++i) printf("%d ", cells[i]);
})");
  const auto run = [&](const Strings& options) {
    Strings arguments = {"run", source, "--device", "sim", "--report", folder.path() / "report"};
    append(arguments, options);
    return warpschool(arguments);
  };
  const Reply unseeded = run({"--jobs", "1"});
  const std::string seed =
      nlohmann::json::parse(read_file(folder.path() / "report"))["seed"].dump();
  INFO(unseeded.err);
  CHECK(contains(unseeded.err, "warning[leak]"));
  CHECK(contains(unseeded.err, "--seed " + seed));
  CHECK_FALSE(unseeded.out.starts_with("0 1 2 3 4 5 6 7 8 9 "));
  CHECK(run({"--seed", seed, "--jobs", "3"}).out == unseeded.out);
  CHECK(run({"--seed", seed == "1" ? "2" : "1"}).out != unseeded.out);
}

}  // namespace
}  // namespace warpschool::testing
