// The quick way to compile makes the code that plain nvcc makes, and gives way where it might not.
#include "toolchain/steps.h"

#include "judge/lesson_build.h"
#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/preprocessed.h"
#include "toolchain/ptxas.h"
#include "toolchain/shared_source.h"
#include "toolchain/unused_declarations.h"

namespace warpschool::testing {
namespace {

// The host's instructions with their relocations, and the device's PTX.
std::string code_in(const fs::path& object) {
  const Outcome listing = run_process(
      {.arguments = {"objdump", "--disassemble", "--reloc", "--section=.text", object}});
  REQUIRE(listing.succeeded());
  const std::string bytes = read_file(object);
  const std::size_t ptx = bytes.find("\n.version ");
  REQUIRE(ptx != std::string::npos);
  const std::string text = bytes.c_str() + ptx;
  return listing.output + text.substr(0, text.find(".section"));
}

Compilation compilation_of(const Scratch& scratch, const std::string& text,
                           const Target& target = {}) {
  return lesson_compilation(toolchain(), scratch, "exercise.cu", {test_lesson().solution(), text},
                            target);
}

void require_same_code(const std::string& text, const Target& target) {
  const Scratch scratch;
  const Compilation compilation = compilation_of(scratch, text, target);
  REQUIRE(run_process(compilation.command).succeeded());
  const std::string plain = code_in(compilation.object);
  fs::remove(compilation.object);
  REQUIRE(compile_in_steps(compilation).outcome);
  CHECK(code_in(compilation.object) == plain);
}

TEST_CASE("nvcc's steps side by side make the same code") {
  require_same_code(read_file(test_lesson().solution()), {});
}

TEST_CASE("and so for a spread of the solutions, debug and optimised", "[slow]") {
  for (const char* name : {"2", "10", "14", "18", "28", "31", "39"}) {
    INFO("lesson " << name);
    const std::string text = read_file(find_lesson(toolchain().checkout, name).solution());
    require_same_code(text, {});
    require_same_code(text, {.optimised = true});
  }
}

// Without the numbers that nvcc gives to headers, and the lines that name those.
std::string instructions_in(std::string_view ptx) {
  std::string kept;
  for (const std::string& line : split(ptx.substr(0, ptx.find(".file")), '\n')) {
    const std::string text = without_spaces(line.substr(0, line.find("//")));
    if (!text.empty() && !text.starts_with(".loc")) kept += text + "\n";
  }
  return kept;
}

// From its own preprocessing, and then from a debug build's. Returns whether that offered one.
bool require_same_ptx_alone(const std::string& text, Target target = {.optimised = true}) {
  const Scratch scratch;
  Compilation compilation = compilation_of(scratch, text, target);
  const auto made = [&] {
    return instructions_in(embedded_ptx(read_file(compilation.object)).at(0));
  };
  REQUIRE(run_process(compilation.command).succeeded());
  const std::string plain = made();
  compilation.needs_only_ptx = true;
  REQUIRE(compile_in_steps(compilation).outcome);
  CHECK(made() == plain);

  const Scratch for_debugging;
  target.optimised = false;
  Compilation debug = compilation_of(for_debugging, text, target);
  SharedSource shared;
  debug.shared_source = compilation.shared_source = &shared;
  REQUIRE(compile_in_steps(debug).outcome);
  const std::optional<std::string> offered = shared.take();
  shared.offer(offered);
  REQUIRE(compile_in_steps(compilation).outcome);
  CHECK(made() == plain);
  return offered.has_value();
}

TEST_CASE("the declarations that a file never names are not needed for its PTX") {
  require_same_ptx_alone(R"(#include <cuda_fp16.h>
#include <cstdio>
#include <initializer_list>
#include <string>
#define PASTE(a, b) a##b
__device__ float max(float, float, float) { return '}'; }
__global__ void f(float* p, __half2* h, int n) {
  const auto [whole, part] = float2{1'000, p[1]};
  for (const int k : {1, 2}) p[k] = PASTE(ex, pf)(part) + max(n, 2) * whole + fmaxf(p[0], sqrt(p[3]));
  h[0] = h[1] * h[2] + __float2half2_rn(p[0]);
  if (n < 0) printf("{ %d", n);
}
void launch(float* p) { f<<<1, 1>>>(p, nullptr, 1); })");
}

TEST_CASE("a debug build's preprocessed source is shared only if debugging cannot change it") {
  const std::string kernel = "__global__ void f(int* p) { *p = N; }";
  CHECK(require_same_ptx_alone("#include <cstdio>\n#define N 1\n" + kernel));
  CHECK_FALSE(require_same_ptx_alone(
      "#ifdef __CUDACC_DEBUG__\n#define N 1\n#else\n#define N 2\n#endif\n" + kernel));
  CHECK_FALSE(require_same_ptx_alone("#include <cuda_pipeline.h>\n#define N 1\n" + kernel));
}

TEST_CASE("each lesson that is compiled for its prediction alone gets nvcc's own PTX", "[slow]") {
  for (const auto& [number, name] : list_lessons(toolchain().checkout)) {
    const Lesson lesson = find_lesson(toolchain().checkout, name);
    if (!lesson.manifest.predicts_time) continue;
    INFO("lesson " << number);
    require_same_ptx_alone(read_file(lesson.solution()),
                           target_for(lesson.manifest, {.optimised = true}));
  }
}

TEST_CASE("a used name keeps all its overloads, and what those use, on their own lines") {
  const std::string header = R"(# 1 "/usr/include/made-up.h" 1 3
namespace n { int inner(int); int unwanted(int a) {
# 7 "/usr/include/made-up.h" 3
return a; } }
extern "C" { template <class T> struct spare : base<T(1) < T(2)> {}; }
inline int wanted(int a) { return n::inner(a); } float wanted(float); using n::unwanted;
# 2 "exercise.cu" 2
int own_and_unused() { return wanted(1); }
)";
  const std::string kept = without_unused_declarations({header});
  for (const char* part : {"int inner(int);", "float wanted(float);", "own_and_unused", "# 7 "})
    CHECK(contains(kept, part));
  for (const char* part : {"unwanted", "spare"}) CHECK_FALSE(contains(kept, part));
  CHECK(std::ranges::count(kept, '\n') == std::ranges::count(header, '\n'));
}

TEST_CASE("the preprocessed header gives the tokens that the header itself gives") {
  // Macros of the header's, one that it undefines, and headers that it has read already.
  const std::string text =
      "#include <cmath>\n#include <cstdlib>\n#include <vector>\n#include <cuda_runtime.h>\n"
      "#ifndef isnan\n__global__ void f(int a = CUDART_VERSION + __COUNTER__ + INT_MAX);\n#endif";
  const Scratch scratch;
  const Plan plan = read_plan(compilation_of(scratch, text));
  const auto tokens_in = [](const fs::path& file) {
    std::string tokens;
    for (const std::string& line : split(read_file(file), '\n')) {
      if (!line.starts_with("# ") && !trim(line).empty()) tokens += line + "\n";
    }
    return tokens;
  };
  for (const auto& [position, name] : {std::pair(0, "exercise.cpp4.ii"), {2, "exercise.cpp1.ii"}}) {
    const std::string& step = plan.steps.at(position);
    REQUIRE(run_process(plan.command_for(step)).succeeded());
    const std::string whole = tokens_in(plan.folder / name);
    const auto shorter = shorten_preprocessing(plan, step);
    REQUIRE(shorter);
    REQUIRE(run_process(plan.command_for(shorter->step)).succeeded());
    REQUIRE(shorter->complete(plan.folder / name));
    CHECK((tokens_in(plan.folder / name) == whole));
    CHECK(is_one_of("/usr/include/math.h", shorter->header_files));
  }
}

TEST_CASE("a file that needs what the short cut leaves out still compiles") {
  const Scratch scratch;
  const Compilation compilation =
      compilation_of(scratch, "double f() { return std::beta(1., 2.); }");
  CHECK(compile(compilation).succeeded);
}

TEST_CASE("a file that uses an optional part of the header gets the same code") {
  // The second call would find another overload without its part.
  require_same_code(R"(#define PASTE(a, b) a##b
__device__ double atomicAdd(const void*, double) { return 1; }
__global__ void f(double* p, cudaTextureObject_t t) {
  atomicAdd(p, PASTE(__l, dg)(p + 1) + tex1Dfetch<float>(t, 0));
})",
                    {});
}

TEST_CASE("a clash with a part of the header that the file does not call is still refused") {
  const Scratch scratch;
  CHECK_FALSE(compile(compilation_of(scratch, "int __nv_itex_trait;")).succeeded);
}

TEST_CASE("a file that only the whole header makes ambiguous is still refused") {
  for (const std::string opening : {"using namespace std;", "using namespace ::std /* */ ;",
                                    "namespace s = std;\nusing namespace s;"}) {
    INFO(opening);
    const Scratch scratch;
    CHECK_FALSE(compile(compilation_of(scratch, opening + "\nint beta;\nint f() { return beta; }"))
                    .succeeded);
  }
}

}  // namespace
}  // namespace warpschool::testing
