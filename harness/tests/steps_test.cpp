// The quick way to compile makes the code that plain nvcc makes, and gives way where it might not.
#include "toolchain/steps.h"

#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/preprocessed.h"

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
