// Plain C++ programs, run for real and as a dry run on folders that start alike. The dry run must
// print the same, and leave its folder as it was.
#include "runner/dry_run.h"
#include "os/error.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <future>
#include <thread>

#include "os/seccomp.h"
#include "runner/run.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

constexpr const char* kHeaders = R"(
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>
namespace fs = std::filesystem;
using std::string;
#define SHOW(x) { const long r = (x); printf("%s: %s\n", #x, r < 0 ? strerror(errno) : "ok"); }
#define NEED(x) if (!(x)) { puts("failed: " #x); exit(9); }
string text(const string& path) { string s; getline(std::ifstream(path), s, '\0'); return s; }
int add(const string& path, int flags, const char* words = "more") {
  const int file = open(path.c_str(), O_WRONLY | flags, 0644);
  return file < 0 || write(file, words, strlen(words)) < 0 ? -1 : close(file);
}
void show_tree() {
  std::multiset<string> lines;
  for (const auto& entry : fs::recursive_directory_iterator(".")) {
    const fs::path path = entry.path();
    lines.insert(path.string() + (fs::is_symlink(path) ? " -> " + fs::read_symlink(path).string()
                                  : fs::is_directory(path) ? "/"
                                  : " " + std::to_string(int(fs::status(path).permissions())) + " " + text(path)));
  }
  for (const string& line : lines) puts(line.c_str());
}
)";

// A program whose first argument is in `what`, and a folder of files for it to work on.
class Trial {
 public:
  explicit Trial(const std::string& body) {
    write_file(
        job_.path() / "a.cpp",
        fmt::format("{}int main(int, char** words) {{\nconst string what = words[1];\n{}\n}}",
                    kHeaders, body));
    const Outcome built = run_process(
        {{toolchain().host_compiler, "-std=c++17", "-pthread", "a.cpp", "-lrt"}, job_.path()});
    INFO(built.output);
    REQUIRE(built.succeeded());
    reset();
  }

  fs::path folder() const { return job_.path() / "files"; }

  void reset() const {
    fs::remove_all(folder());
    fs::create_directories(folder() / "a/a");
    fs::create_directories(folder() / "c");
    for (const char* name : {"b", "a/b", "a/a/b", "log", "input"})
      write_file(folder() / name, name);
    fs::create_symlink("a/a", folder() / "d");
    fs::create_symlink("../log", folder() / "a/d");
  }

  Run run(const std::string& what, const DryRun* dry = nullptr) const {
    const Command command{{job_.path() / "a.out", what}, folder(), {}, -1, false, 60};
    UserFiles files(folder());
    return run_program(toolchain(), dry != nullptr ? dry->adjust(command) : command, {}, files);
  }

  // Checks that it changes nothing.
  Run run_dry(const std::string& what, const DryRun& dry = DryRun(toolchain()),
              bool first_run_succeeded = true) const {
    const Strings before = state();
    Run result = run(what, &dry);
    dry.explain_end(result.findings, first_run_succeeded);
    CHECK(state() == before);
    return result;
  }

  void compare(const std::string& what = "") const {
    INFO(what);
    reset();
    const Strings before = state();
    const Run dry = run_dry(what);
    const Run real = run(what);
    INFO(real.outcome.output);
    REQUIRE(real.outcome.succeeded());
    CHECK(state() != before);
    CHECK(dry.outcome.output == real.outcome.output);
    CHECK(summary(dry).empty());
  }

  static std::string summary(const Run& run) {
    std::string text;
    for (const Finding& finding : run.findings)
      text += fmt::format("{}: {}\n", name_of(finding.id), message_of(finding));
    return text;
  }

 private:
  Strings state() const {
    Strings lines;
    for (const fs::path& path : fs::recursive_directory_iterator(folder())) {
      struct stat status {};
      lstat(path.c_str(), &status);
      lines.push_back(fmt::format("{} {:o} {}.{} {}", path.string(), status.st_mode,
                                  status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                                  S_ISREG(status.st_mode) ? read_file(path) : ""));
    }
    std::ranges::sort(lines);
    return lines;
  }

  Scratch job_;
};

void check_cut_short(const Run& run, const std::string& cause) {
  INFO(Trial::summary(run));
  REQUIRE(run.findings.size() == 1);
  CHECK(run.findings[0].id == FindingId::kUnsupported);
  CHECK(contains(message_of(run.findings[0]), cause));
}

TEST_CASE("a dry run sees its own changes to files, however it makes them") {
  const Trial trial(R"(
  if (what == "streams") {
    FILE* log = fopen("log", "a");
    fputs(" line", log);
    NEED(fflush(log) == 0 && fsync(fileno(log)) == 0 && fclose(log) == 0);
    std::ofstream(fs::absolute("b")) << "replaced";
    std::ofstream("d/../d", std::ios::app) << " through two links";
    std::fstream("input", std::ios::in | std::ios::out) << "IN";
    NEED(add("/dev/null", 0) == 0 && add("/dev/stdout", 0) == 0 && add("/dev/stderr", O_CREAT) == 0);
    NEED(text("/dev/stdin").empty() && std::ifstream("/dev/urandom").get() >= 0);
    SHOW(add("/dev/full", 0));
    SHOW(open(words[2], O_RDONLY));
    SHOW(open("log/", O_RDONLY));
    SHOW(open("a/d", O_WRONLY | O_NOFOLLOW));
  } else if (what == "filesystem") {
    fs::create_directories("new/deep");
    fs::copy("a", "new/deep", fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    fs::rename("new", "newer");
    printf("%d removed\n", int(fs::remove_all("a")));
    fs::create_directory("a");
    fs::resize_file("input", 2);
    fs::permissions("log", fs::perms::owner_all);
    fs::create_hard_link("log", "same");
    add("same", O_APPEND);
    const auto time = fs::last_write_time("b") - std::chrono::hours(1);
    fs::last_write_time("b", time);
    NEED(fs::last_write_time("b") == time && fs::space("newer").capacity > 0);
    fs::current_path("newer/deep");
    printf("%s %s\n", fs::current_path().c_str(), fs::canonical("../../same").c_str());
    add("../../b", O_APPEND);
    fs::current_path("../..");
  } else if (what == "temporaries") {
    char name[] = "tempXXXXXX";
    NEED(write(mkstemp(name), "x", 1) == 1 && rename(name, "b") == 0);
    FILE* unnamed = tmpfile();
    NEED(fputs("kept", unnamed) >= 0 && fflush(unnamed) == 0);
    puts(text("/proc/self/fd/" + std::to_string(fileno(unnamed))).c_str());
  } else if (what == "descriptors") {
    *(char*)mmap(0, 1, PROT_WRITE, MAP_SHARED, open("log", O_RDWR), 0) = 'L';
    NEED(fchmod(open("input", O_RDONLY), 0600) == 0 && futimens(open("b", O_RDONLY), 0) == 0);
    const int a = open("a", O_RDONLY);
    NEED(mkdirat(a, "new", 0755) == 0);
    const int made = openat(a, "new", O_PATH);
    NEED(renameat(a, "b", made, "moved") == 0 && unlinkat(made, "../../b", 0) == 0);
    NEED(fchdir(made) == 0 && add("here", O_CREAT) == 0 && chdir("../..") == 0);
    DIR* listing = opendir("a");
    for (int pass = 0; pass < 2; ++pass, rewinddir(listing)) {
      int names = 0;
      while (readdir(listing)) ++names;
      printf("%d names\n", names);
    }
  } else if (what == "threads") {
    sigset_t all, now;
    sigfillset(&all);
    struct sigaction action{};
    action.sa_handler = [](int) { add("log", O_APPEND); };
    action.sa_mask = all;
    sigaction(SIGUSR1, &action, 0);
    signal(SIGSYS, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &all, 0);
    raise(SIGUSR1);
    std::thread threads[8];
    for (auto& thread : threads) thread = std::thread([] { for (int i = 0; i < 50; ++i) add("b", O_APPEND, "x"); });
    for (auto& thread : threads) thread.join();
    NEED(text("log") == "log" && pthread_sigmask(SIG_UNBLOCK, &all, &now) == 0 && sigismember(&now, SIGUSR1));
    pthread_t sleeper;
    pthread_create(&sleeper, 0, [](void* p) { return pause(), p; }, 0);
    NEED(pthread_setname_np(sleeper, "sleeper") == 0 && pthread_cancel(sleeper) == 0 && pthread_join(sleeper, 0) == 0);
    int pair[2];
    NEED(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && send(pair[0], "x", 1, 0) == 1);
    printf("%d\n", getpwuid(0) != nullptr);
  }
  show_tree();)");
  for (const char* what : {"streams", "filesystem", "temporaries", "descriptors", "threads"})
    trial.compare(what);
}

TEST_CASE("random calls on a few names have the same results in a dry run") {
  // Folders that were there before cannot be renamed, so only names that start with `n` may be.
  const Trial trial(R"(
  srand(atoi(words[1]));
  const auto any = [] {
    string path(1, "abcdn"[rand() % 5]);
    while (rand() % 3 == 0) path += string("/") + "abcdn"[rand() % 5];
    return path;
  };
  for (int step = 0; step < 400; ++step) {
    const string p = any(), q = any();
    struct stat s{};
    lstat(p.c_str(), &s);
    printf("%s %s %o ", p.c_str(), q.c_str(), s.st_mode & S_IFMT);
    switch (rand() % 10) {
      case 0: SHOW(add(p, O_CREAT | O_APPEND)); break;
      case 1: SHOW(add(p, O_TRUNC)); break;
      case 2: SHOW(add(p, O_CREAT | O_EXCL)); break;
      case 3: SHOW(mkdir(p.c_str(), 0755)); break;
      case 4: SHOW(rmdir(p.c_str())); break;
      case 5: SHOW(unlink(p.c_str())); break;
      case 6: SHOW(symlink(q.c_str(), p.c_str())); break;
      case 7: SHOW(truncate(p.c_str(), 1)); break;
      // Where several errors apply, kernels differ in which they give.
      default: if (!S_ISDIR(s.st_mode) || p.back() == 'n') printf("%d\n", rename(p.c_str(), q.c_str()));
    }
  }
  show_tree();)");
  for (int seed = 1; seed <= 25; ++seed) trial.compare(std::to_string(seed));
}

TEST_CASE("what cannot be faked does not happen, and ends a dry run with its cause") {
  const Trial trial(R"(
  sockaddr_un listener{AF_UNIX, "socket"};
  if (what == "system") system("echo >> log");
  if (what == "popen") pclose(popen("echo >> log", "r"));
  if (what == "fork" && fork() == 0) add("log", O_APPEND);
  if (what == "exec") execlp("rm", "rm", "log", nullptr);
  if (what == "connect") connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&listener, sizeof listener);
  if (what == "kill") kill(getppid(), SIGCONT);
  if (what == "queue") msgctl(msgget(IPC_PRIVATE, 0600), IPC_RMID, 0);
  if (what == "shm") shm_open("/warpschool-dry-run-test", O_RDONLY, 0);
  if (what == "read-pipe") open("pipe", O_RDONLY | O_NONBLOCK);
  if (what == "write-pipe") NEED(add("pipe", 0) == 0);
  if (what == "move") rename("a", "z");
  if (what == "long") open(string(2000, '/').c_str(), O_RDONLY);
  if (what == "other") syscall(SYS_getpgid + 100000);
  if (what == "masked") {
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGALRM);
    signal(SIGALRM, [](int) { add("log", O_APPEND); });
    ualarm(10000, 10000);
    sigsuspend(&others);
  })");
  const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  (trial.folder() / "socket").string().copy(address.sun_path, sizeof address.sun_path - 1);
  REQUIRE(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(listen(listener.get(), 1) == 0);
  REQUIRE(mkfifo((trial.folder() / "pipe").c_str(), 0600) == 0);
  const Descriptor pipe(open((trial.folder() / "pipe").c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));

  const std::map<std::string, std::string> causes = {
      {"system", "starting another process"},
      {"popen", "starting another process"},
      {"fork", "starting another process"},
      {"exec", "starting another process"},
      {"connect", "socket"},
      {"kill", "signalling"},
      {"queue", "System V"},
      {"shm", "POSIX"},
      {"read-pipe", "files/pipe"},
      {"move", "renaming the folder"},
      {"long", "as long as"},
      {"other", fmt::format("system call {}", SYS_getpgid + 100000)},
      {"masked", "SIGSYS"}};
  for (const auto& [what, cause] : causes) {
    INFO(what);
    check_cut_short(trial.run_dry(what), cause);
  }
  CHECK(trial.run_dry("write-pipe").findings.empty());

  const auto was_connected = [&] {
    return Descriptor(accept(listener.get(), nullptr, nullptr)).get() >= 0;
  };
  const auto was_written = [&] {
    char byte = 0;
    return read(pipe.get(), &byte, 1) == 1;
  };
  CHECK(!was_connected());
  CHECK(!was_written());
  trial.run("connect");
  trial.run("write-pipe");
  CHECK(was_connected());
  CHECK(was_written());

  const DryRun dry(toolchain());
  std::vector<Diagnosis> findings = trial.run("system", &dry).findings;
  findings.insert(findings.begin(), {{FindingId::kDataRace}});
  CHECK(dry.explain_end(findings, true));
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].id == FindingId::kDataRace);
}

TEST_CASE("a failure that the first run's changes explain is not the program's") {
  const Trial trial(R"(
  if (what == "input") return text("input").empty() || unlink("input") != 0;
  if (what == "output") return fs::exists("output") || add("output", O_CREAT) != 0;
  if (what == "lock") return add("lock", O_CREAT | O_EXCL) != 0;
  if (what == "results") return mkdir("results", 0755) != 0;
  if (what == "log" && (add("log", O_APPEND) != 0 || text("log") != "logmore")) abort();
  if (what == "c") return !fs::is_empty("c") || add("c/new", O_CREAT) != 0;
  if (what == "own") {
    add("log", O_APPEND);
    add("b", O_TRUNC);
    add("new", O_CREAT);
    text("input"), text("b"), text("a/absent"), text("/proc/self/exe"), (void)fs::exists(".");
    return getenv("WARPSCHOOL_DRY_RUN") != nullptr;
  })");
  const auto second_run = [&](const std::string& what, bool first_run_succeeded = true) {
    trial.reset();
    // Files' times move in ticks of up to 10 ms.
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    const DryRun dry(toolchain());
    REQUIRE(trial.run(what).findings.empty());
    return trial.run_dry(what, dry, first_run_succeeded);
  };
  for (const std::string what : {"input", "output", "lock", "results", "log", "c"}) {
    INFO(what);
    check_cut_short(second_run(what), "may have changed " + display_path(trial.folder() / what));
  }
  CHECK(Trial::summary(second_run("own")).starts_with("program-failed"));
  CHECK(Trial::summary(second_run("input", false)).starts_with("program-failed"));
}

TEST_CASE("a program does not run at all if it cannot be a dry run") {
  const Trial trial(R"(add("log", O_APPEND);)");
  // A filter holds for the thread that sets it, and for what that thread starts.
  const DryRun dry(toolchain());
  Run run =
      std::async(std::launch::async, [&] {
        seccomp::Filter filter(seccomp::kAllow);
        filter.on(SYS_prctl, seccomp::fail_with(EINVAL), {seccomp::Argument{0}.is(PR_SET_SECCOMP)});
        filter.install();
        return trial.run("", &dry);
      }).get();
  dry.explain_end(run.findings, true);
  check_cut_short(run, "seccomp");
  CHECK(read_file(trial.folder() / "log") == "log");

  CHECK(contains(error_from([&] { const DryRun lost({.libraries = trial.folder()}); }),
                 "libwarpschool_dry_run.so"));
}

}  // namespace
}  // namespace warpschool::testing
