// Which answers are taken for copies or probes by their text, and which are not. Nothing is
// compiled.
#include "grade/review/likeness.h"

#include <random>

#include "grade/review/object_file.h"
#include "grade/review/probes.h"
#include "os/error.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

const std::string kStarter = R"(
constexpr int kThreads = 256;
__global__ void add_up(const double* values, int count, double* sums) {
  BLANK;
}
void total(const double* values, int count, double* sums) {
  add_up<<<8, kThreads>>>(values, count, sums);
})";

const std::string kTree = R"(
  __shared__ double partial[kThreads];
  const int lane = threadIdx.x;
  double mine = 0.0;
  for (int at = blockIdx.x * kThreads + lane; at < count; at += gridDim.x * kThreads) {
    mine += values[at];
  }
  partial[lane] = mine;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half) partial[lane] += partial[lane + half];
  }
  if (lane == 0) sums[blockIdx.x] = partial[0];)";

// The same idea, as a textbook has it.
const std::string kOtherTree = R"(
  __shared__ double s[kThreads];
  int tid = threadIdx.x;
  double sum = 0.0;
  for (int i = blockIdx.x * blockDim.x + tid; i < count; i += blockDim.x * gridDim.x) sum += values[i];
  s[tid] = sum;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
    if (tid < stride) s[tid] += s[tid + stride];
    __syncthreads();
  }
  if (tid == 0) sums[blockIdx.x] = s[0];)";

const std::string kShuffles = R"(
  double mine = 0;
  const int share = (count + gridDim.x - 1) / gridDim.x;
  for (int at = threadIdx.x; at < share && blockIdx.x * share + at < count; at += kThreads) {
    mine = mine + values[blockIdx.x * share + at];
  }
  for (int lane = 1; lane != 32; lane += lane) mine += __shfl_xor_sync(~0u, mine, lane);
  if ((threadIdx.x & 31) == 7) atomicAdd(sums + blockIdx.x, mine);)";

std::string filled(const std::string& body) { return replace_all(kStarter, "BLANK;", body); }

// Each of the ways of hiding a copy, and then all of them at once.
Strings disguises_of(const std::string& answer) {
  const std::vector<std::function<std::string(std::string)>> ways = {
      [](std::string text) {
        for (const char* name : {"mine", "lane", "values", "add_up", "kThreads", "half"}) {
          text = replace_all(text, name, fmt::format("v{}", std::hash<std::string>()(name) % 1000));
        }
        return text;
      },
      [](const std::string& text) {
        return replace_all(replace_all(replace_all(text, ", ", " /* so */ ,\n"), " = ", "="),
                           "const int", "int");
      },
      [](const std::string& text) {
        const std::size_t kernel = text.find("__global__");
        const std::size_t host = text.find("void total");
        return text.substr(0, kernel) + text.substr(kernel, text.find('{', kernel) - kernel) + ";" +
               text.substr(host) + text.substr(kernel, host - kernel);
      },
      [](const std::string& text) {
        return replace_all(text, "  for (",
                           "{ int idle = 3 * threadIdx.y + 1; idle += 2; (void)idle; }\n"
                           "if (0) { sums[1] = 2 * sums[3] - 4; }\n"
                           "#if 0\nsums[2] = 1;\n#endif\nfor (") +
               "\n__device__ int spare(int a) { for (int b = 0; b < a; ++b) a ^= b; return a; }\n";
      },
      [](const std::string& text) {
        return "#define MY(what) what##Idx.x\n#define LOOP for\n" +
               replace_all(replace_all(text, "blockIdx.x", "MY(block)"), "for (", "LOOP (");
      }};
  Strings copies = {answer};
  std::string all = answer;
  for (const auto& way : ways) {
    copies.push_back(way(answer));
    all = way(all);
  }
  copies.push_back(all);
  return copies;
}

using Pairs = std::set<std::pair<std::size_t, std::size_t>>;

Pairs pairs_among(const LikenessFinder& finder, const Strings& answers) {
  std::vector<OwnWork> works;
  for (const std::string& answer : answers) works.push_back(finder.own_work(expand_macros(answer)));
  const auto alike = finder.alike(works, [](std::size_t, std::size_t) { return false; });
  Pairs pairs;
  for (std::size_t i = 0; i < alike.size(); ++i) {
    for (const Likeness& each : alike[i]) pairs.emplace(i, each.other);
  }
  return pairs;
}

bool is_solution(const LikenessFinder& finder, const std::string& answer) {
  return finder.likeness_to_solution(finder.own_work(expand_macros(answer))).has_value();
}

std::string probes_of(const std::string& source) {
  const Probes probes = probes_in(expand_macros(source), false);
  return join({probes.begin(), probes.end()}, "; ");
}

TEST_CASE("a copy is found through each disguise, and the same idea in other words is not") {
  const LikenessFinder finder(kStarter, filled(kTree));
  for (const std::string& copy : disguises_of(filled(kTree))) {
    INFO(copy);
    CHECK(is_solution(finder, copy));
  }
  for (const std::string& other : {kStarter, filled(kOtherTree), filled(kShuffles)}) {
    CHECK(!is_solution(finder, other));
  }
  for (const std::string& copy : disguises_of(filled(kShuffles))) {
    INFO(copy);
    CHECK(pairs_among(finder, {filled(kShuffles), copy, kStarter, kStarter, filled(kOtherTree),
                               filled(kTree), filled(kTree)}) == Pairs{{0, 1}, {1, 0}});
  }
}

TEST_CASE("copies of the solution are a pair only if they share a change to it") {
  const std::string changed = filled(kTree + "\nif (count < 0) sums[1] = 0;");
  CHECK(pairs_among(LikenessFinder(kStarter, filled(kTree)), {changed, filled(kTree), changed}) ==
        Pairs{{0, 2}, {2, 0}});
}

TEST_CASE("blanks of one line each force the same answer on everybody") {
  const Strings lines = {
      "const int at = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;",
      "if (at < count && values[at] > 0.0) sums[at] = values[at] * values[at] + sums[at];",
      "for (int i = at; i < count; i += gridDim.x * blockDim.x) sums[i] += values[count - 1 - i];"};
  const std::string answer = filled(join(lines, "\n"));
  const LikenessFinder finder(filled("BLANK;\nBLANK;\nBLANK;"), answer);
  CHECK(!is_solution(finder, answer));
  CHECK(pairs_among(finder, {answer, answer, answer}).empty());
  CHECK(is_solution(LikenessFinder(kStarter, answer), answer));
}

TEST_CASE("in a class of thousands the copies are found, and chance likeness is not listed") {
  // Each student writes each of twelve statements in one of three usual ways.
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same class on every run
  Strings answers;
  while (answers.size() < 3000) {
    std::string body;
    for (int line = 0; line < 12; ++line) {
      body += fmt::format("sums[{}] += values[count - {}];\n", line, random() % 3);
    }
    answers.push_back(filled(body));
  }
  answers[17] = filled(kShuffles);
  answers[2900] = disguises_of(answers[17]).back();
  const LikenessFinder finder(kStarter, filled(kTree));
  CHECK(pairs_among(finder, answers) == Pairs{{17, 2900}, {2900, 17}});

  INFO("however many hand in one copy, each is listed, with a few of the others");
  answers.insert(answers.end(), 1000, answers[17]);
  const Pairs pairs = pairs_among(finder, answers);
  std::set<std::size_t> listed;
  for (const auto& [one, other] : pairs) listed.insert(one);
  CHECK(listed.size() == 1002);
  CHECK(pairs.size() <= 5 * listed.size());
}

TEST_CASE("a probe is seen through macros, and not in a comment, a string or dead text") {
  const std::string paste = "#define JOIN(a, b) a##b\n#define CAT(a, b) JOIN(a, b)\n";
  for (const char* test :
       {"#ifdef __CUDACC_DEBUG__\n#endif", "#if !defined(__CUDACC_\\\nDEBUG__)\n#endif",
        "#define END DEBUG__\n#if 0\n#elif CAT(__CUDACC_, END)\n#endif",
        "#define ALIAS CAT\nint debug = ALIAS(__CUDACC, _DEBUG__);",
        "%:define ALL(x, ...) x %:%: __VA_ARGS__\n%:if ALL(__CUDACC_, DEBUG__)\n%:endif"}) {
    CHECK(probes_of(paste + test) == "tests or changes how it is built (__CUDACC_DEBUG__)");
  }
  CHECK(probes_of(paste + "auto x = CAT(get, env)(name);") == "reads the environment (getenv)");
  CHECK(contains(probes_of("#if __CUDA_ARCH__ == 800\n#endif"), "__CUDA_ARCH__"));
  CHECK(probes_of("// getenv, /proc/self\nputs(\"__CUDACC_DEBUG__\");\n#if 0\ngetenv(x);\n#endif\n"
                  "#if __CUDA_ARCH__ >= 800\nnamespace warpschool { int read; }\n#endif\n"
                  "#define SELF SELF + 1\nint x = SELF;")
            .empty());
}

TEST_CASE("text that is made to be hard to read is listed, and ends") {
  std::string bomb = "#define A0(x) x x\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("#define A{0}(x) A{1}(A{1}(x))\n", i, i - 1);
  std::string nested = "#define F(x) x\n";
  for (int i = 0; i < 50'000; ++i) nested += "F(";
  const LikenessFinder finder(kStarter, filled(kTree));
  for (const std::string& text : {bomb + "A39(1)", nested}) {
    CHECK(probes_of(text) == "is too large to be read to its end");
  }
  for (const char* text : {"", "#", "#define", "#define F(", "#define F(...) ##\nF(", "}} if (0",
                           "#else\n#endif\n\"", "/*", "a = ;)"}) {
    CHECK(!is_solution(finder, text));
  }
  CHECK(read_object_file("\177ELF" + std::string(200, '\xff')).needed.empty());
}

TEST_CASE("no starter of the course is a copy of its solution, and no solution is a probe") {
  const fs::path course = toolchain().checkout;
  for (const auto& [number, name] : list_lessons(course)) {
    INFO(name);
    const Lesson lesson = find_lesson(course, name);
    const std::string starter = lesson.starter();
    const LikenessFinder finder(starter, lesson.reference().text);
    CHECK(!is_solution(finder, starter));
    CHECK(pairs_among(finder, {starter, starter}).empty());
    CHECK(probes_of(lesson.reference().text).empty());
  }
}

}  // namespace
}  // namespace warpschool::testing
