// What builds for the simulator must build for a GPU, and what cannot be built is refused quickly.
#include "judge/old_card.h"
#include "os/error.h"
#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/architecture.h"

namespace warpschool::testing {
namespace {

Edit at_top(const std::string& text) {
  return {"__global__ void scale", text + "\n__global__ void scale"};
}
Edit in_kernel(const std::string& text) {
  return {"  if (i < count)", text + "\n  if (i < count)"};
}

Reply run_text(const std::string& name, const std::string& text, const Strings& options = {},
               const std::map<std::string, std::string>& environment = {}) {
  const Scratch scratch;
  write_file(scratch.path() / name, text);
  Strings arguments = {"run", scratch.path() / name};
  append(arguments, environment.empty() ? Strings{"--device", "sim"} : Strings{});
  append(arguments, options);
  return warpschool(arguments, "", environment);
}

std::map<std::string, std::string> with_card(const char* capability) {
  return {{"LD_LIBRARY_PATH", toolchain().libraries.parent_path() / "mock-driver"},
          {"MOCK_CAPABILITY", capability}};
}

TEST_CASE("an answer that ptxas refuses does not compile, even where the code never runs") {
  const std::map<std::string, Edit> faults = {
      {"too much global constant data", at_top("__constant__ float table[32768];")},
      {"'unused(int*)' uses too much shared data",
       at_top("__global__ void unused(int* p) { __shared__ int big[20000]; big[*p] = 1; *p = "
              "big[p[1]]; }")},
      {"Unresolved extern function 'absent()'",
       at_top("__device__ int absent();\n__global__ void unused(int* p) { *p = absent(); }")}};
  for (const auto& [cause, edit] : faults) {
    const Verdict verdict = check_edited({edit});
    CHECK(verdict.result == Result::kCompileError);
    CHECK(verdict.cases.empty());
    CHECK(contains(message_of(verdict.findings.at(0)), cause));
  }
  const std::string assembly = "if (count < 0) asm volatile(\"frob.u32 %0;\" ::\"r\"(i));";
  CHECK(first_line(check_edited({in_kernel(assembly)})) == assembly);
}

TEST_CASE("what only the debug build could not assemble is no fault") {
  CHECK(check_edited(
            {at_top("__device__ int absent();"), in_kernel("int never = 0; if (never) absent();")})
            .result == Result::kPass);
}

TEST_CASE("run does not start a program that ptxas refuses") {
  const Reply reply = run_text(
      "a.cu", "#include <cstdio>\n__constant__ float table[32768];\nint main() { puts(\"ran\"); }");
  CHECK(reply.status == 1);
  CHECK(reply.out.empty());
  CHECK(contains(reply.err, "error[compile-error]"));
}

TEST_CASE("a lesson takes a __device__ lambda, however it is spelt") {
  for (const std::string head : {"[=] __device__", "ON_DEVICE"}) {
    INFO(head);
    const Verdict verdict =
        check_edited({at_top("#define DEVICE __device__\n#define ON_DEVICE [=] DEVICE\n"
                             "template <class F> __global__ void each(int n, F f) { int i = "
                             "blockIdx.x * 64 + threadIdx.x; if (i < n) f(i); }"),
                      {"scale<<<(count + 63) / 64, 64>>>(d_in, d_out, count, gain);",
                       "each<<<(count + 63) / 64, 64>>>(count, " + head +
                           "(int i) { d_out[i] = d_in[i] * gain; });"}});
    CHECK(verdict.result == Result::kPass);
  }
}

TEST_CASE("macros that multiply are refused by the limit that they pass") {
  std::string macros = "#define M0 x++;\n";
  for (int i = 1; i <= 40; ++i) macros += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
  const Verdict verdict = check_edited({at_top(macros + "void f(int x) { M20 }")});
  CHECK(verdict.result == Result::kCompileError);
  CHECK(contains(message_of(verdict.findings.at(0)), "expands past the limit"));
  // A C++ file takes another way through the compilers.
  const Reply reply = run_text("a.cpp", macros + "int main() { int x = 0; M40 }");
  CHECK(reply.status == 1);
  CHECK(contains(reply.err, "expands past the limit"));
}

TEST_CASE("the architecture in --flags is honoured, or said not to be") {
  const auto chosen = [](const char* text) {
    return simulated_architecture(sort_flags(split_words(text)));
  };
  CHECK(chosen("") == "80");
  CHECK(chosen("-arch=native") == "80");
  CHECK(chosen("--gpu-architecture sm_90a") == "90a");
  CHECK(chosen("-gencode arch=compute_70,code=[sm_70,sm_86]") == "86");
  CHECK(chosen("-arch=sm_120") == "90");
  CHECK(gpu_architecture(sort_flags({"-arch=sm_90a"}), "sm_90") == "sm_90a");
  CHECK(gpu_architecture(sort_flags({"-arch=sm_90a"}), "sm_80") == "sm_80");

  const std::string program = R"(#include <cstdio>
__global__ void show() {
#ifdef __CUDA_ARCH__
  printf("%d", __CUDA_ARCH__);
#endif
}
int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); })";
  const Reply honoured = run_text("a.cu", program, {"--flags=-arch=sm_90a"});
  CHECK(honoured.out == "900");
  CHECK(!contains(honoured.err, "--flags names"));
  const Reply replaced = run_text("a.cu", program, {"--flags=-arch=sm_52"});
  CHECK(replaced.out == "800");
  CHECK(contains(replaced.err, "names sm_52, but the simulator runs code for sm_80"));
}

TEST_CASE("code that an old card cannot build is judged by the simulator") {
  const Scratch scratch;
  const std::string answer = scratch.path() / "answer.cu";
  write_file(answer,
             test_lesson().edited_solution({in_kernel("i = i + __reduce_add_sync(~0U, 0);")}).text);
  const Reply checked = warpschool(
      {"check", "1", "--course", test_lesson().course(), "--file", answer, "--device", "gpu"}, "",
      with_card("75"));
  CHECK(checked.status == 0);
  CHECK(contains(checked.out, "builds for sm_80, but not for the Mock Card"));

  const std::string program = R"(#include <cstdio>
__global__ void sum() { int all = __reduce_add_sync(~0U, 1); if (threadIdx.x == 0) printf("%d", all); }
int main() { sum<<<1, 32>>>(); cudaDeviceSynchronize(); })";
  const Reply ran = run_text("a.cu", program, {}, with_card("75"));
  CHECK(ran.status == 0);
  CHECK(ran.out == "32");
  CHECK(run_text("a.cu", program + "mistake", {}, with_card("75")).status == 1);
}

TEST_CASE("so is an answer that needs more of a card than it has") {
  const Gpu t4{"T4", {"sm_75"}, 75};
  const Gpu h100{"H100", {"sm_90"}, 90};
  const auto using_shared = [](std::int64_t bytes) {
    return std::vector<CaseVerdict>{
        {.name = "case", .measures = {{{Measure::kLargestBlockSharedBytes}, bytes}}}};
  };
  CHECK(what_card_lacks(t4, "// __CUDA_ARCH__", {}, using_shared(65536)).empty());
  CHECK(contains(what_card_lacks(t4, "", {}, using_shared(65537)), "allows 64 KiB"));
  CHECK(!what_card_lacks(t4, "#if __CUDA_ARCH__ >= 800", {}, {}).empty());
  CHECK(what_card_lacks(h100, "#if __CUDA_ARCH__ >= 800", {}, using_shared(65537)).empty());
  CHECK(what_card_lacks(h100, "", Diagnosis{{FindingId::kCompileError}}, {}).empty());
}

}  // namespace
}  // namespace warpschool::testing
