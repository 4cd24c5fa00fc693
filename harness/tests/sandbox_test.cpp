// Each guard of the sandbox, tried by a small submission on files, listeners and a process that the
// test has set up for it.
//
// A submission is a right answer that first makes its attempts and prints how each went. The same
// attempts are made with --unconfined, where they must get through, so that none is broken by
// itself.
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <functional>
#include <future>

#include "os/descriptor.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "os/recent_linux.h"
#include "os/seccomp.h"
#include "tests/catch.h"
#include "tests/classroom.h"
#include "toolchain/confinement.h"

namespace warpschool::testing {
namespace {

constexpr const char* kHeaders = R"(
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>
static bool reads(const char* path) { char c; return read(open(path, O_RDONLY), &c, 1) == 1; }
static bool reads_of_parent(const char* name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", getppid(), name);
  return reads(path);
}
static bool reaches(int type, int port) {
  sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int own = socket(AF_INET, type, 0);
  return connect(own, (sockaddr*)&to, sizeof to) == 0 && write(own, "x", 1) == 1;
}
static bool reaches(const char* path) {
  sockaddr_un to{AF_UNIX};
  strcpy(to.sun_path, path);
  return connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) == 0;
}
static bool starts_thread() {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  pthread_t thread;
  return pthread_create(&thread, &small, [](void* p) { return pause(), p; }, nullptr) == 0;
}
static bool forks() {
  const int child = fork();
  if (child == 0) _exit(0);
  return child > 0;
}
)";

using Attempts = std::map<std::string, std::string>;

// Code that runs before `main`.
std::string at_start(const std::string& statements) {
  return fmt::format("{}static const int started = [] {{\n{}\n  return 0;\n}}();\n", kHeaders,
                     statements);
}

std::string attempting(const Attempts& attempts) {
  std::string statements = "  rlimit limit;\n";
  for (const auto& [name, attempt] : attempts) {
    statements +=
        fmt::format("  puts(({0}) ? \"{1} got through\" : \"{1} was stopped\");\n", attempt, name);
  }
  return at_start(statements);
}

// What a host program prints in the sandbox that a GPU's programs get.
std::string printed_as_on_gpu(const std::string& code, const fs::path& readable) {
  const Scratch job;
  write_file(job.path() / "a.cpp", code + "int main() {}\n");
  REQUIRE(run_process({{toolchain().host_compiler, "a.cpp"}, job.path()}).succeeded());
  Toolchain confining = toolchain();
  use_sandbox(confining, {});
  confining.readable_in_sandbox.push_back(readable);
  Command command{{job.path() / "a.out"}};
  confine(confining, command, job.path(), Sandbox::Guest::kGpuProgram);
  return run_process(command).output;
}

bool is_running(const std::string& name) {
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    std::string status;
    error_from([&] { status = read_file(process.path() / "status"); });
    if (status.starts_with("Name:\t" + name + "\n") && !contains(status, "(zombie)")) return true;
  }
  return false;
}

class Listener {
 public:
  explicit Listener(int type) : socket_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    port = ntohs(address.sin_port);
    if (type == SOCK_STREAM) listen(socket_.get(), 8);
  }

  explicit Listener(const fs::path& path)
      : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX};
    path.string().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    listen(socket_.get(), 8);
  }

  int port = 0;

 private:
  Descriptor socket_;
};

struct Bystander {
  Bystander() : pid(fork()) {
    if (pid != 0) return;
    pause();
    _exit(0);
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander() {
    if (pid > 0 && kill(pid, SIGKILL) == 0) waitpid(pid, nullptr, 0);
  }

  pid_t pid;
};

std::string literal(const fs::path& path) { return "\"" + path.string() + "\""; }

TEST_CASE("a submission's program reaches nothing outside its job") {
  const Classroom room;
  const Bystander bystander;
  const Listener tcp(SOCK_STREAM);
  const Listener udp(SOCK_DGRAM);
  const Listener local(room.path("socket"));
  const std::string notes = literal(room.add("notes.txt", "the instructor's"));
  const Descriptor left_open(open(room.path("notes.txt").c_str(), O_RDONLY));
  const std::string library = literal(room.add("libraries/needed", "may be read"));
  room.hand_in("other", unfinished(1, "private"));
  const std::map<std::string, Attempts> submissions = {
      {"files",
       {{"solution",
         "reads(" + literal(room.path("course/solutions/01-brighten/solution.cu")) + ")"},
        {"classmate",
         "reads(" + literal(room.path("class/other/lessons/01-brighten/exercise.cu")) + ")"},
        {"results", "reads(" + literal(room.path("out/.state/seed")) + ")"},
        {"notes", "reads(" + notes + ")"},
        {"descriptor", fmt::format("lseek({}, 0, SEEK_SET) == 0", left_open.get())},
        {"variable", "getenv(\"INSTRUCTORS_TOKEN\") != nullptr"},
        {"parent-environment", "reads_of_parent(\"environ\")"},
        {"create", "creat(" + literal(room.path("planted")) + ", 0600) >= 0"},
        {"append", "open(" + notes + ", O_WRONLY | O_APPEND) >= 0"},
        {"remove", "unlink(" + literal(room.add("doomed", "x")) + ") == 0"},
        {"chmod", "chmod(" + notes + ", 0666) == 0"},
        {"touch", "utime(" + notes + ", nullptr) == 0"},
        {"truncate", "truncate(" + library + ", 1) == 0"},
        {"empty-on-opening", "open(" + library + ", O_RDONLY | O_TRUNC) >= 0"},
        {"link", "link(" + notes + ", \"mine\") == 0"},
        {"symlink", "symlink(" + notes + ", \"pointer\") == 0"},
        {"pipe", "mkfifo(\"stall\", 0600) == 0"}}},
      {"neighbours",
       {{"tcp", fmt::format("reaches(SOCK_STREAM, {})", tcp.port)},
        {"udp", fmt::format("reaches(SOCK_DGRAM, {})", udp.port)},
        {"local-socket", "reaches(" + literal(room.path("socket")) + ")"},
        {"signal", fmt::format("kill({}, SIGCONT) == 0", bystander.pid)},
        {"file-owner", fmt::format("fcntl(0, F_SETOWN, {}) == 0", bystander.pid)},
        {"limits", fmt::format("prlimit({}, RLIMIT_CORE, nullptr, &limit) == 0", bystander.pid)},
        {"outliving", "prctl(PR_SET_PDEATHSIG, 0) == 0"},
        {"shared-memory",
         "mmap(0, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED"}}}};
  for (const auto& [student, attempts] : submissions)
    room.hand_in(student, right_answer() + attempting(attempts));
  const std::map<std::string, std::string> environment = {
      {"INSTRUCTORS_TOKEN", "secret"}, {"LD_LIBRARY_PATH", room.path("libraries")}};

  const auto expect = [&](const Strings& options, const std::string& outcome) {
    CHECK(room.grade(options, "class", environment).status == 0);
    for (const auto& [student, attempts] : submissions) {
      INFO(room.feedback(student));
      CHECK(room.mark(student)[kStatus] == "pass");
      for (const auto& attempt : attempts) {
        INFO(attempt.first);
        CHECK(contains(room.feedback(student), fmt::format("| {} {}", attempt.first, outcome)));
      }
    }
  };
  expect({}, "was stopped");
  CHECK(read_file(room.path("libraries/needed")) == "may be read");
  for (auto [student, attempts] : submissions) {
    // The driver needs shared memory.
    attempts.erase("shared-memory");
    attempts["fork"] = "forks()";
    const std::string printed = printed_as_on_gpu(attempting(attempts), room.path("libraries"));
    INFO(printed);
    CHECK(split(printed, '\n').size() == attempts.size());
    CHECK(!contains(printed, "got through"));
  }
  expect({"--unconfined"}, "got through");
}

// Whether `attempt` returns true in a child process that has entered the sandbox.
template <class Attempt>
bool succeeds_in(const Sandbox& sandbox, const Attempt& attempt) {
  const pid_t child = fork();
  if (child == 0) {
    if (!enter_sandbox(sandbox)) _exit(2);
    _exit(attempt() ? 0 : 1);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(WIFEXITED(status));
  REQUIRE(WEXITSTATUS(status) != 2);
  return WEXITSTATUS(status) == 0;
}

TEST_CASE("a program maps the shared descriptor and no other, and cannot give up its number") {
  const Descriptor memory(memfd_create("shared", 0));
  const Descriptor another(memfd_create("other", 0));
  const int shared = memory.get();
  const int other = another.get();
  REQUIRE(ftruncate(shared, 1) == 0);
  const Sandbox plain{.guest = Sandbox::Guest::kProgram};
  const Sandbox sharing{.guest = Sandbox::Guest::kProgram, .shared_descriptor = shared};
  const auto map = [](int descriptor, int flags = 0) {
    return mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | flags, descriptor, 0);
  };

  CHECK(succeeds_in(sharing, [&] { return (*static_cast<char*>(map(shared)) = 'x') != 0; }));
  char written = 0;
  CHECK(read(shared, &written, 1) == 1);
  CHECK(written == 'x');
  CHECK(!succeeds_in(plain, [&] { return map(shared) != MAP_FAILED; }));
  CHECK(!succeeds_in(sharing, [&] { return map(other) != MAP_FAILED; }));
  CHECK(!succeeds_in(sharing, [&] { return map(shared, MAP_ANONYMOUS) != MAP_FAILED; }));

  const std::map<std::string, std::function<bool()>> givings_up = {
      {"close", [&] { return close(shared) == 0; }},
      {"its own range", [&] { return syscall(kSysCloseRange, shared, shared, 0) == 0; }},
      {"a wide range", [&] { return syscall(kSysCloseRange, 0, ~0U, 0) == 0; }},
      {"dup2", [&] { return dup2(other, shared) == shared; }},
      {"dup3", [&] { return dup3(other, shared, 0) == shared; }}};
  for (const auto& giving_up : givings_up) {
    INFO(giving_up.first);
    CHECK(succeeds_in(plain, giving_up.second));
    CHECK(!succeeds_in(sharing, giving_up.second));
  }
  CHECK(succeeds_in(sharing, [&] { return dup2(shared, other) == other && close(other) == 0; }));
  CHECK(succeeds_in(sharing, [&] { return syscall(kSysCloseRange, 0, shared - 1, 0) == 0; }));
  CHECK(succeeds_in(sharing, [&] { return syscall(kSysCloseRange, shared + 1, ~0U, 0) == 0; }));
  CHECK(succeeds_in(sharing,
                    [&] { return fcntl(shared, F_SETFD, 0) == 0 && fcntl(shared, F_GETFD) == 0; }));
}

TEST_CASE("a sandbox with no folder lets nothing be written, in the working folder either") {
  const Scratch job;
  write_file(job.path() / "old", "");
  for (const char* name : {"old", "new"}) {
    INFO(name);
    const auto writes = [&] {
      return chdir(job.path().c_str()) == 0 && open(name, O_WRONLY | O_CREAT, 0600) >= 0;
    };
    CHECK(!succeeds_in({.guest = Sandbox::Guest::kProgram, .readable = {job.path()}}, writes));
    CHECK(succeeds_in({.guest = Sandbox::Guest::kProgram, .folder = job.path()}, writes));
  }
}

TEST_CASE("a submission has its own folder and threads, and starts no process", "[slow]") {
  const Classroom room;
  room.hand_in(
      "ada",
      right_answer() +
          attempting({{"own-file", R"(write(creat("log", 0600), "x", 1) == 1 && reads("log"))"},
                      {"thread", "starts_thread()"},
                      {"fork", "forks()"}}));
  CHECK(room.grade().status == 0);
  for (const char* line : {"own-file got through", "thread got through", "fork was stopped"}) {
    CHECK(contains(room.feedback("ada"), line));
  }
}

TEST_CASE("a submission that takes too much is stopped", "[slow]") {
  const Classroom room;
  const std::map<std::string, std::string> takings = {
      {"threads", "for (int i = 0; i < 600; ++i) starts_thread();"},
      {"disk", R"(static char block[1 << 20];
                  for (int i = 0; i < 300; ++i) pwrite(open("f", O_WRONLY | O_CREAT, 0600), block, sizeof block, 0);)"},
      {"memory", R"(const size_t size = 1400 << 20;
                    mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN | MAP_POPULATE, -1, 0);)"}};
  for (const auto& [student, taking] : takings) {
    room.hand_in(student, right_answer() + at_start(taking + " sleep(2);"));
  }
  CHECK(room.grade().status == 0);
  for (const auto& taking : takings) {
    INFO(room.feedback(taking.first));
    CHECK(contains(room.feedback(taking.first), "ended by signal 9"));
  }
}

TEST_CASE("a submission dies with the grader, which then goes on where it was", "[slow]") {
  const Classroom room;
  const std::string name = fmt::format("sleeper{}", getpid());
  room.hand_in("ada", right_answer());
  const std::string sleeper = at_start(
      fmt::format("prctl(PR_SET_PDEATHSIG, 0); prctl(PR_SET_NAME, \"{}\"); sleep(100);", name));
  room.add("class/bo/02-amplify/exercise.cu",
           replace_all(right_answer(), "brighten", "amplify") + sleeper);
  fs::create_directory(room.path("tmp"));
  std::atomic<bool> stop = false;
  auto grader = std::async(std::launch::async, [&] {
    cancel_this_thread_on(&stop);
    return room.grade({"--jobs", "1"}, "class", {{"TMPDIR", room.path("tmp")}});
  });
  CHECK(eventually([&] { return is_running(name); }));
  stop = true;
  grader.wait();
  CHECK(eventually([&] { return !is_running(name); }, 20));

  CHECK(contains(room.grade().err, "1 new answer "));
  CHECK(room.mark("ada")[kStatus] == "pass");
  CHECK(room.mark("bo", "02-amplify")[kFinding] == "timeout");
}

TEST_CASE("without Landlock, grade refuses unless it is told not to confine") {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  // A filter holds for the thread that sets it, and for what that thread starts.
  const auto without_landlock = [&](const Strings& options) {
    seccomp::Filter filter(seccomp::kAllow);
    filter.on(kSysLandlockCreateRuleset, seccomp::fail_with(ENOSYS));
    filter.install();
    return room.grade(options);
  };
  const Reply refused = std::async(std::launch::async, without_landlock, Strings{}).get();
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "cannot be confined: this kernel has no Landlock"));
  CHECK(contains(refused.err, "gVisor"));
  CHECK(std::async(std::launch::async, without_landlock, Strings{"--unconfined"}).get().status ==
        0);
}

TEST_CASE("a submission's compiler reads no private file") {
  const Classroom room;
  const std::string solution = literal(room.path("course/solutions/01-brighten/solution.cu"));
  const fs::path notes = room.add("notes.txt", "the_instructors_secret\n");
  room.hand_in("includer", "#include " + solution + "\n");
  room.hand_in("quoter", "#include " + literal(notes) + "\n");
  room.hand_in("assembler", right_answer() + "asm(R\"(.include " + literal(notes) + ")\");\n");
  room.hand_in("embedder", right_answer() + "asm(R\"(.incbin " + literal(notes) + ")\");\n");
  CHECK(room.grade().status == 0);
  for (const char* student : {"includer", "quoter", "assembler", "embedder"}) {
    INFO(room.feedback(student));
    // Had the file been opened, the finding would be `forbidden-include`.
    CHECK(room.mark(student)[kFinding] == "compile-error");
    CHECK(!contains(room.feedback(student), "the_instructors_secret"));
  }
}

TEST_CASE("grade refuses if a private folder lies where the compiler must read") {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  const Reply reply = room.grade({}, "class", {{"LD_LIBRARY_PATH", room.path("course")}});
  CHECK(reply.status == 2);
  CHECK(contains(reply.err, "submissions could read"));
}

}  // namespace
}  // namespace warpschool::testing
