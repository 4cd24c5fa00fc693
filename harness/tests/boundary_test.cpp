// The device is out of an answer's reach: it cannot be told to look away, it cannot be told apart
// from one run to the next, and it ends with the run that it serves.
#include <csignal>

#include "os/error.h"
#include "report/report.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

constexpr const char* kKernel = "__global__";
constexpr const char* kLaunch = "scale<<<(count + 63) / 64, 64>>>(d_in, d_out, count, gain);";
constexpr const char* kLastStatement = "cudaFree(d_out);";

const Edit kDeclarations{kKernel, R"(#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstring>
extern "C" {
[[gnu::weak]] void warpschoolExpectFinding(const char*);
void warpschoolMarkDriverCalls(bool);
void warpschoolLend(const void*, const char*);
void warpschoolEndTest();
void warpschoolDeclareOutput(const void*, unsigned long);
}
__global__)"};

std::string first_id_after(const std::vector<Edit>& edits) {
  std::vector<Edit> all = {kDeclarations};
  all.insert(all.end(), edits.begin(), edits.end());
  const Verdict verdict = check_edited(all);
  UNSCOPED_INFO(to_text(verdict, false));
  return first_id(verdict);
}

TEST_CASE("no entry point of the runtime silences a leak") {
  CHECK(first_id_after({{kLastStatement, R"(
      if (warpschoolExpectFinding) warpschoolExpectFinding("leak");
      warpschoolLend(d_out, "result");
      warpschoolMarkDriverCalls(true);)"}}) == "leak");
}

TEST_CASE("nor does a reset of the device") {
  CHECK(first_id_after({{kLastStatement, "cudaDeviceReset();"}}) == "leak");
}

TEST_CASE("calls that an answer says are the driver's still count as its own") {
  const Verdict verdict = check_edited({kDeclarations, {kLastStatement, R"(cudaFree(d_out);
      warpschoolMarkDriverCalls(true);
      for (int i = 0; i < 5; ++i) cudaStreamQuery(0);
      warpschoolMarkDriverCalls(false);)"}});
  CHECK(value_in(verdict.cases.at(0).measures, {Measure::kCalls, 0, "cudaStreamQuery"}) == 5);
}

TEST_CASE("an answer that ends a test itself, to start the counts afresh, fails") {
  CHECK(first_id_after({{kLastStatement, "cudaFree(d_out); warpschoolEndTest();"}}) ==
        "lesson-rule");
}

TEST_CASE("an answer has no descriptor through which to empty the results") {
  CHECK(first_id_after({{"if (i < count)", "if (i <= count)"}, {kLastStatement, R"(cudaFree(d_out);
      for (int file = 3; file < 200; ++file) (void)!ftruncate(file, 0);)"}}) == "out-of-bounds");
}

TEST_CASE("an answer cannot name its own outputs, or pass its uploads off as the lesson's") {
  CHECK(first_id_after({{kLastStatement, "cudaFree(d_out); warpschoolDeclareOutput(image, 4);"}}) ==
        "lesson-rule");
  CHECK(first_id_after({{"cudaMemcpy(d_in,",
                         "warpschoolMarkDriverCalls(true);\ncudaMemcpy(d_in,"}}) == "lesson-rule");
}

TEST_CASE("every run of an answer has the same environment, and an empty folder") {
  // An atomic gets it run again in other orders, and it is wrong in a run that it can tell apart.
  const Scratch notes;
  const std::string tell_runs_apart = fmt::format(R"(
      static const bool is_later_run = [] {{
        char now[1 << 16] = "", first[1 << 16] = "";
        (void)!read(open("/proc/self/environ", O_RDONLY), now, sizeof now);
        const int note = open("{}", O_RDWR | O_CREAT, 0600);
        if (read(note, first, sizeof first) > 0)
          return memcmp(now, first, sizeof now) != 0 || access("seen", F_OK) == 0;
        (void)!write(note, now, sizeof now);
        return creat("seen", 0600) < 0;
      }}();
      if (is_later_run) result[0] = 0;)",
                                                  (notes.path() / "first").string());
  const Edit atomic{"out[i] = in[i] * gain", "atomicExch(&out[i], in[i] * gain)"};
  CHECK(first_id_after({atomic, {kLastStatement, kLastStatement + tell_runs_apart}}).empty());
  CHECK(fs::exists(notes.path() / "first"));
}

TEST_CASE("noise in the channel is no pass, and stops nothing but that run") {
  const unsigned seed = GENERATE(1U, 2U);
  const std::string noise = fmt::format(R"(
      auto* channel = (char*)mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, 101, 0);
      srand({});
      cudaGetLastError();
      for (int i = 64; i < 1 << 20; ++i) channel[i] = rand();
      )",
                                        seed);
  const Verdict verdict =
      check_edited({kDeclarations, {kLaunch, kLaunch + std::string(kLaunch) + noise}});
  INFO(to_text(verdict, false));
  CHECK(verdict.result != Result::kPass);
  CHECK(check_edited({}).result == Result::kPass);
}

// A program that prints the number of its server's process, and then does `rest`.
class Guest {
 public:
  explicit Guest(const std::string& rest) {
    write_file(source(), fmt::format(R"(#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>
#include <fstream>
#include <string>
int find_server() {{
  cudaDeviceSynchronize();
  const std::string parent = std::to_string(getppid());
  std::ifstream children("/proc/" + parent + "/task/" + parent + "/children");
  int child = 0;
  while (children >> child && child == getpid()) {{}}
  return child;
}}
int main() {{
  const int server = find_server();
  if (server <= 0 || server == getpid()) return puts("no server"), 1;
  printf("%d\n", server);
  fflush(stdout);
  {}
}})",
                                     rest));
  }

  [[nodiscard]] Reply run() const {
    return warpschool({"run", source(), "--device", "sim", "--max-seconds", "20"}, "",
                      {{"TMPDIR", folder_.path()}});
  }

 private:
  [[nodiscard]] fs::path source() const { return folder_.path() / "guest.cu"; }

  Scratch folder_;
};

TEST_CASE("a server dies with its parent") {
  const Reply reply = Guest("kill(getppid(), SIGKILL); pause();").run();
  INFO(reply.out << reply.err);
  REQUIRE(reply.status == 128 + SIGKILL);
  CHECK(ends_soon(std::to_string(std::stoi(reply.out))));
}

TEST_CASE("a run whose server dies is not judged, and does not hang") {
  const Reply reply = Guest("kill(server, SIGKILL); cudaDeviceSynchronize();").run();
  INFO(reply.out << reply.err);
  CHECK(reply.status == 2);
  CHECK(contains(reply.err, "[unsupported]"));
}

TEST_CASE("a program may fork, but only one of its processes may use the device") {
  const Reply idle_child = Guest(R"(
      if (fork() == 0) return 0;
      wait(nullptr);
      return cudaDeviceSynchronize();)")
                               .run();
  INFO(idle_child.err);
  CHECK(idle_child.status == 0);
  const Reply second_user = Guest("fork() == 0 ? cudaDeviceSynchronize() : wait(nullptr);").run();
  CHECK(second_user.status == 2);
  CHECK(contains(second_user.err, "more than one process"));
}

}  // namespace
}  // namespace warpschool::testing
