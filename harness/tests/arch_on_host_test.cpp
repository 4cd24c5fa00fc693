// Which tests of __CUDA_ARCH__ decide host code.
#include "judge/arch_on_host.h"

#include "tests/catch.h"

namespace warpschool {
namespace {

std::vector<int> lines_found(const std::string& source) {
  std::vector<int> lines;
  for (const Diagnosis& finding : find_arch_on_host({"a.cu", source}))
    lines.push_back(finding.sites.at(0).line);
  return lines;
}

constexpr const char* kTile =
    "#if __CUDA_ARCH__ >= 800\n#define TILE 64\n#else\n#define TILE 32\n#endif\n";

TEST_CASE("a host function may neither test the architecture nor use what that defines") {
  CHECK(lines_found("int main() {\n#if __CUDA_ARCH__ >= 800\n  fast();\n#endif\n}") ==
        std::vector{2});
  CHECK(lines_found("struct A {\n  void f() {\n# ifdef __CUDA_ARCH__\n#endif\n  }\n};") ==
        std::vector{3});
  CHECK(lines_found(kTile + std::string("void f() { k<<<1, TILE>>>(); }")) == std::vector{6});
  CHECK(lines_found("#if 1 && \\\n (700 <= __CUDA_ARCH__)\nstatic const int kN = 2;\n#endif\nint "
                    "f() { return kN; }") == std::vector{5});
}

TEST_CASE("code that may be the device's is free to") {
  for (const char* start : {"__global__ void k()", "__host__ __device__ int f()",
                            "HOST_DEVICE int f()", "void f() { auto g = [] __device__()"}) {
    CHECK(lines_found(kTile + std::string(start) + " {\n#if __CUDA_ARCH__ > 700\nTILE;\n#endif\n}")
              .empty());
  }
  CHECK(lines_found("int main() {\n#ifndef __CUDA_ARCH__\n  host_only();\n#endif\n}").empty());
  CHECK(lines_found("int main() {\n// #if __CUDA_ARCH__ > 1\n  puts(\"#if __CUDA_ARCH__ > 1\");\n}")
            .empty());
  CHECK(lines_found("}}\n#endif\n#\n#else __CUDA_ARCH__").empty());
}

}  // namespace
}  // namespace warpschool
