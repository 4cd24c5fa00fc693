// The command line: `run`, the choice of device, `explain`, and bad usage.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/counters.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

using Environment = std::map<std::string, std::string>;

class Project {
 public:
  std::string add(const std::string& name, const std::string& text) const {
    const fs::path path = scratch_.path() / name;
    fs::create_directories(path.parent_path());
    write_file(path, text);
    return path;
  }

  Reply run(const Strings& more, const std::string& input = "") const {
    Strings arguments = {"run", "--device", "sim", "--report", scratch_.path() / "report.json"};
    append(arguments, more);
    return warpschool(arguments, input);
  }

  nlohmann::json report() const {
    return nlohmann::json::parse(read_file(scratch_.path() / "report.json"));
  }

 private:
  Scratch scratch_;
};

fs::path mock_driver_folder() { return toolchain().libraries.parent_path() / "mock-driver"; }

Reply check_with_mock(const std::string& device, const fs::path& file, Environment environment) {
  environment["LD_LIBRARY_PATH"] = mock_driver_folder();
  return warpschool(
      {"check", "1", "--course", tests_folder() / "course", "--device", device, "--file", file}, "",
      environment);
}

TEST_CASE("run builds several files under any path, and passes streams and arguments on") {
  const Project project;
  project.add("a $b, \"é\"/twice.h", "__device__ int twice(int x);\nextern \"C\" int one(void);\n");
  const std::string main = project.add("a $b, \"é\"/main.cu", R"(#include <cstdio>
#include "twice.h"
__global__ void show(int x) { printf("%d\n", twice(x)); }
int main(int, char** words) {
  int x = 0;
  if (scanf("%d", &x) != 1) return 1;
  show<<<1, 1>>>(x + EXTRA + one());
  cudaDeviceSynchronize();
  printf("%s\x1b", words[1]);
})");
  const Reply reply =
      project.run({main, project.add("twice.cu", "__device__ int twice(int x) { return 2 * x; }"),
                   project.add("one.c", "int one(void) { return 1; }"),
                   "--flags=-O3 -arch=sm_90 -rdc=true -DEXTRA=10 -lcudart -lm", "--", "--help"},
                  "10\n");
  INFO(reply.err);
  CHECK(reply.status == 0);
  CHECK(reply.out == "42\n--help\x1b");
  CHECK(contains(reply.err, "simulator"));
  CHECK(project.report()["verdict"] == "pass");
}

TEST_CASE("run gives a finding its lines, its allocation's name and its caller") {
  const Project project;
  const std::string file = project.add("a.cu", R"(__global__ void fill(int* p) { p[4] = 1; }
int* make() {
  int* cells;
  cudaMalloc((void**)&cells, 16);
  return cells;
}
int main() {
  int* p = make();
  fill<<<1, 1>>>(p);
  cudaDeviceSynchronize();
})");
  const Reply reply = project.run({file});
  INFO(reply.err);
  CHECK(reply.status == 1);
  CHECK(reply.out.empty());
  CHECK(contains(reply.err, "`cells`"));
  const nlohmann::json finding = project.report()["findings"][0];
  CHECK(finding["id"] == "out-of-bounds");
  CHECK(finding["locations"][0]["file"] == file);
  std::vector<int> lines;
  for (const nlohmann::json& location : finding["locations"]) lines.push_back(location["line"]);
  CHECK(lines.at(0) == 1);
  CHECK(std::count(lines.begin(), lines.end(), 1) == 1);
  CHECK(std::count(lines.begin(), lines.end(), 4) == 1);
  CHECK(std::count(lines.begin(), lines.end(), 8) == 1);
}

TEST_CASE("run fails a program that fails, and does not judge one that needs cuFFT") {
  const Project project;
  CHECK(project.run({project.add("a.c", "int main(void) { return 2; }")}).status == 1);
  CHECK(project.report()["findings"][0]["id"] == "program-failed");

  const Reply reply = project.run(
      {project.add("b.c", "int cufftCreate(void*);\nint main(void) { cufftCreate(0); }"),
       "--flags=-lcufft"});
  CHECK(reply.status == 2);
  CHECK(project.report()["verdict"] == "unsupported");
  CHECK(contains(reply.err, "cufftCreate"));
}

TEST_CASE("explain knows every counter, and the glossary's terms however they are typed") {
  for (const std::string_view counter : kCounterNames)
    CHECK(contains(warpschool({"explain", std::string(counter)}).out, counter));
  CHECK(contains(warpschool({"explain", "bank-conflicts"}).out, "Bank conflict: An extra pass"));
  CHECK(contains(warpschool({"explain", "COALESCING"}).out, "Lesson: 24"));
  CHECK(contains(warpschool({"explain", "coalesing"}).err, "nearest is `Coalescing`"));
}

TEST_CASE("an interrupt stops run, and leaves no file behind") {
  const Project project;
  const Scratch temporary;
  const std::string file = project.add("a.c", R"(#include <signal.h>
#include <unistd.h>
int main(void) { kill(getppid(), SIGTERM); for (;;) pause(); })");
  const Reply reply =
      warpschool({"run", file, "--device", "sim"}, "", {{"TMPDIR", temporary.path()}});
  CHECK(reply.status == 128 + SIGTERM);
  CHECK(fs::is_empty(temporary.path()));
}

TEST_CASE("an unusable GPU is a note under auto, and exit 2 with the reason under gpu") {
  const Project project;
  const std::string file = project.add("a.cu", "int x = BLANK;");
  const std::map<std::string, Environment> faults = {
      {"sees no GPU", {{"MOCK_INIT_ERROR", "100"}}},
      {"does not start: error 803", {{"MOCK_INIT_ERROR", "803"}}},
      {"crashed", {{"MOCK_CRASH", "1"}}},
      {"driver is too old: it supports CUDA 11.4", {{"MOCK_DRIVER_VERSION", "11040"}}},
      {"(compute capability 3.5) is too old", {{"MOCK_CAPABILITY", "35"}}}};
  for (const auto& [reason, environment] : faults) {
    INFO(reason);
    const Reply automatic = check_with_mock("auto", file, environment);
    CHECK(automatic.status == 1);
    CHECK(contains(automatic.out, "Device: simulator"));
    CHECK(contains(automatic.out, reason));
    const Reply required = check_with_mock("gpu", file, environment);
    CHECK(required.status == 2);
    CHECK(contains(required.err, reason));
  }
  CHECK(contains(check_with_mock("auto", file, {}).out, "Device: GPU (Mock Card)"));
}

TEST_CASE("a GPU on which the reference fails does not fail the learner") {
  const Reply reply = check_with_mock("auto", test_lesson().solution(), {});
  INFO(reply.out << reply.err);
  CHECK(reply.status == 0);
  CHECK(contains(reply.out, "the reference does not work on the Mock Card"));
  CHECK(contains(reply.out, "runtime-error"));
}

TEST_CASE("with a GPU, run shows one run's output and gives both the same input") {
  const Project project;
  const std::string log = project.add("log", "");
  const std::string file = project.add("a.c", R"(#include <stdio.h>
int main(int count, char** words) {
  int letter = getchar();
  putchar(letter);
  fputc(letter, fopen(words[1], "a"));
  if (letter != 'x') return 1;
})");
  const Reply reply = warpschool({"run", file, "--device", "gpu", "--", log}, "x",
                                 {{"LD_LIBRARY_PATH", mock_driver_folder()}});
  INFO(reply.err);
  CHECK(reply.status == 0);
  CHECK(reply.out == "x");
  CHECK(read_file(log) == "x");
  CHECK(contains(reply.err, "Mock Card"));
  CHECK(!contains(reply.err, "warning"));
}

TEST_CASE("counters come from the one run, for any kind of kernel") {
  const Project project;
  const std::string log = project.add("log", "");
  const std::string file = project.add("a.cu", R"(#include <cstdio>
namespace {
__global__ void count_up(int* cells) { cells[threadIdx.x] += 1; }
}
static __global__ void spread(int* cells) { cells[threadIdx.x * 8] += 1; }
int main(int, char** words) {
  int* cells = nullptr;
  cudaMallocManaged(&cells, 1024);
  cudaMemset(cells, 0, 1024);
  count_up<<<1, 32>>>(cells);
  spread<<<1, 32>>>(cells);
  cudaDeviceSynchronize();
  fprintf(fopen(words[1], "a"), "%d\n", cells[0]);
  cudaFree(cells);
})");
  const Reply reply = project.run({file, "--counters", "--", log});
  INFO(reply.err);
  CHECK(reply.status == 0);
  CHECK(read_file(log) == "2\n");
  const nlohmann::json kernels = project.report()["kernels"];
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0]["counters"]["global_store_sectors"] == 4);
  CHECK(kernels[1]["counters"]["global_store_sectors"] == 32);
  CHECK(kernels[1]["lines"][0]["line"] == 5);
  CHECK(kernels[1]["lines"][0]["file"] == file);
}

TEST_CASE("a copy to memory that cannot be written is a crash at its line") {
  const Project project;
  const Reply reply = project.run({project.add("a.cu", R"(const char text[] = "constant";
int main() {
  void* bytes = nullptr;
  cudaMalloc(&bytes, sizeof text);
  cudaMemset(bytes, 0, sizeof text);
  cudaMemcpy((void*)text, bytes, sizeof text, cudaMemcpyDeviceToHost);
})")});
  INFO(reply.err);
  CHECK(reply.status == 1);
  CHECK(project.report()["findings"][0]["id"] == "host-crash");
  CHECK(project.report()["findings"][0]["locations"][0]["line"] == 6);
}

TEST_CASE("with a GPU, a program starts another once, and keeps its findings until then") {
  const Project project;
  const std::string log = project.add("log", "");
  const std::string file = project.add("a.cu", R"(#include <cstdlib>
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main(int, char** words) {
  int* out = nullptr;
  cudaMalloc(&out, 4);
  fill<<<1, 2>>>(out);
  cudaDeviceSynchronize();
  return system(words[1]);
})");
  const Reply reply = warpschool({"run", file, "--device", "gpu", "--", "echo x >>" + log}, "",
                                 {{"LD_LIBRARY_PATH", mock_driver_folder()}});
  INFO(reply.err);
  CHECK(read_file(log) == "x\n");
  CHECK(contains(reply.err, "error[out-of-bounds]"));
  CHECK(contains(reply.err, "warning[unsupported]"));
  CHECK(!contains(reply.err, "leak"));
}

TEST_CASE("bad usage is exit 2 with the cause") {
  const std::string course = tests_folder() / "course";
  const std::map<std::string, Strings> calls = {
      {"nearest is `check`", {"chek"}},
      {"nearest is 01-brighten", {"check", "99", "--course", course}},
      {"cannot read", {"check", "1", "--course", course, "--file", "absent.cu"}},
      {"not both", {"check", "1", "--course", course, "--file", "a.cu", "--solution"}},
      {"--seed needs", {"check", "1", "--course", course, "--solution", "--seed", "-1"}},
      {"not `tpu`", {"check", "1", "--device", "tpu"}},
      {"no file absent.cu", {"run", "--flags=", "absent.cu", "--device", "sim"}},
      {"--max-memory needs", {"run", "a.cu", "--max-memory", "lots"}},
      {"would overwrite", {"run", "a.cu", "--report", "a.cu"}},
      {"nearest is `wrong-result`", {"explain", "wrong-results"}}};
  for (const auto& [cause, arguments] : calls) {
    const Reply reply = warpschool(arguments);
    INFO(cause << " / " << reply.err);
    CHECK(reply.status == 2);
    CHECK(contains(reply.err, cause));
  }
}

TEST_CASE("the guide lists exactly the findings that have a page") {
  const std::string guide = read_file(toolchain().checkout / "docs/checking.md");
  const std::size_t start = offset_of_only(guide, "## Findings\n");
  Strings listed;
  for (const std::string& line :
       split(guide.substr(start, guide.find("\n## ", start) - start), '\n')) {
    const Strings pieces = split(line, '`');
    for (std::size_t i = 1; line.starts_with('|') && i < pieces.size(); i += 2) {
      listed.push_back(pieces[i]);
    }
  }
  std::sort(listed.begin(), listed.end());
  CHECK(split(warpschool({"explain"}).out, '\n') == listed);
  for (const std::string& id : listed) CHECK(contains(warpschool({"explain", id}).out, id));
}

}  // namespace
}  // namespace warpschool::testing
