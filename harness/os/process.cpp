// fork and exec, then one poll loop over the child's output, its end, and our interrupts.
#include "os/process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>

#include "os/descriptor.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "os/recent_linux.h"

namespace warpschool {
namespace {

constexpr int kTickMilliseconds = 20;
constexpr double kGraceSeconds = 1;
// However busy the machine, a limit stretches no further than this.
constexpr double kMaxStretch = 20;
// Above any number that a child is given a descriptor by.
constexpr int kSpareDescriptors = 128;

Strings environment_for(const Command& command) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (command.confinement.sandbox && !enters_sandbox(name)) continue;
    if (!name.starts_with("WARPSCHOOL_") && !command.environment.contains(name)) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : command.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor spare_copy(int descriptor) {
  return Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, kSpareDescriptors));
}

// Other threads may hold locks at the fork, so this allocates nothing. It returns only on failure.
void exec_child(const Command& command, char** arguments, char** environment, int output,
                const std::map<int, Descriptor>& passed) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(command.input >= 0 ? command.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (!command.attached) {
    setpgid(0, 0);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) return;
  for (const auto& [number, descriptor] : passed) {
    if (dup2(descriptor.get(), number) < 0) return;
  }
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : command.blocked_signals) sigaddset(&blocked, signal);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  if (!confine(command.confinement)) return;
  // A sandbox has marked all descriptors to be closed.
  for (const auto& [number, descriptor] : passed) fcntl(number, F_SETFD, 0);
  execvpe(arguments[0], arguments, environment);
}

pid_t start(const Command& command, int output) {
  Strings arguments = command.arguments;
  Strings environment = environment_for(command);
  std::vector<char*> argument_list = pointers_to(arguments);
  std::vector<char*> environment_list = pointers_to(environment);
  Pipe failure = make_pipe();
  // One of ours may have the very number that the child knows another by.
  std::map<int, Descriptor> passed;
  for (const auto& [number, ours] : command.descriptors) passed[number] = spare_copy(ours);
  if (!passed.empty()) failure.writer = spare_copy(failure.writer.get());
  const pid_t pid = fork();
  int error = errno;
  if (pid == 0) {
    exec_child(command, argument_list.data(), environment_list.data(), output, passed);
    error = errno;
    _exit(write(failure.writer.get(), &error, sizeof error) < 0 ? 126 : 127);
  }
  failure.writer.reset();
  if (pid > 0 && read(failure.reader.get(), &error, sizeof error) <= 0) return pid;
  if (pid > 0) waitpid(pid, nullptr, 0);
  throw Error("cannot start {}: {}", arguments[0], std::strerror(error));
}

double seconds_waiting_for_a_core(pid_t pid) {
  const std::string path = fmt::format("/proc/{}/schedstat", pid);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 128> text{};
  if (read(file.get(), text.data(), text.size() - 1) <= 0) return 0;
  const char* second_field = std::strchr(text.data(), ' ');
  return second_field == nullptr ? 0 : std::strtod(second_field, nullptr) * 1e-9;
}

class Child {
 public:
  Child(const Command& command, int output)
      : command_(command),
        pid_(start(command, output)),
        // Where the kernel has no pidfd this is -1, and the next tick notices the end.
        end_(static_cast<int>(syscall(kSysPidfdOpen, pid_, 0))) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) reap();
  }

  // Readable when it ends; -1 once that has been noticed.
  int end_descriptor() const { return end_.get(); }
  double seconds_waiting() const { return seconds_waiting_for_a_core(pid_); }
  void send(int signal) const { kill(pid_, signal); }

  // Leaves the child unreaped, so that its number cannot be reused before its group is killed.
  std::optional<Ending> ending() {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0)
      return std::nullopt;
    end_.reset();
    return info.si_code == CLD_EXITED ? Ending{info.si_status} : Ending{0, info.si_status};
  }

  Ending reap() {
    if (!command_.attached) kill(-pid_, SIGKILL);
    send(SIGKILL);
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 0,
            WIFSIGNALED(status) ? WTERMSIG(status) : 0};
  }

  void kill_if_overdrawn() const {
    const Confinement& limits = command_.confinement;
    if (limits.sandbox && is_overdrawn(pid_, limits.data_bytes, limits.file_bytes)) send(SIGKILL);
  }

 private:
  const Command& command_;
  pid_t pid_;
  Descriptor end_;
};

class Supervisor {
 public:
  Supervisor(const Command& command, const std::optional<Companion>& companion)
      : command_(command), child_(command, output_.writer.get()) {
    if (companion) {
      companion_.emplace(companion->command, output_.writer.get());
      end_signal_ = companion->end_signal;
    }
    output_.writer.reset();
    fcntl(output_.reader.get(), F_SETFL, O_NONBLOCK);
  }

  Outcome wait() {
    while (!have_ended() && !outcome_.flooded) {
      std::array<pollfd, 4> watched{{{output_.reader.get(), POLLIN},
                                     {child_.end_descriptor(), POLLIN},
                                     {companion_ ? companion_->end_descriptor() : -1, POLLIN},
                                     {interrupt_descriptor(), POLLIN}}};
      poll(watched.data(), watched.size(), kTickMilliseconds);
      throw_if_interrupted();
      read_output();
      watch_the_clock();
      watch_the_sandbox();
    }
    outcome_.seconds = seconds_used();
    const Ending ending = child_.reap();
    outcome_.status = ending.status;
    outcome_.signal = ending.signal;
    companion_.reset();
    throw_if_interrupted();
    while (!outcome_.flooded && read_output()) {
    }
    return std::move(outcome_);
  }

 private:
  bool have_ended() {
    const std::optional<Ending> companions = companion_ ? companion_->ending() : std::nullopt;
    if (companions && !outcome_.timed_out &&
        (!companion_was_told_ || companions->status != 0 || companions->signal != 0)) {
      outcome_.companion_failure = companions;
    }
    if (companions) return true;
    const std::optional<Ending> childs = child_.ending();
    if (!childs) return false;
    if (!companion_ || childs->signal != 0) return true;
    if (!std::exchange(companion_was_told_, true)) companion_->send(end_signal_);
    return false;
  }

  void send_to_both(int signal) const {
    if (companion_) companion_->send(signal);
    child_.send(signal);
  }

  bool read_output() {
    const ssize_t count = read(output_.reader.get(), block_.data(), block_.size());
    if (count == 0) output_.reader.reset();
    if (count <= 0) return false;
    const std::string_view bytes(block_.data(), static_cast<std::size_t>(count));
    outcome_.output += bytes.substr(0, command_.kept_bytes - outcome_.output.size());
    outcome_.output_bytes += bytes.size();
    lines_ += static_cast<std::size_t>(std::count(bytes.begin(), bytes.end(), '\n'));
    outcome_.flooded =
        outcome_.output_bytes > command_.flood_bytes || lines_ > command_.flood_lines;
    return true;
  }

  double wall_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

  double seconds_used() const {
    const double wall = wall_seconds();
    const double waiting =
        child_.seconds_waiting() + (companion_ ? companion_->seconds_waiting() : 0);
    return std::max(wall - waiting, wall / kMaxStretch);
  }

  void watch_the_clock() {
    if (command_.seconds == 0 || wall_seconds() < command_.seconds) return;
    const double overtime = seconds_used() - command_.seconds;
    if (overtime > 0 && !std::exchange(outcome_.timed_out, true)) {
      send_to_both(command_.time_is_up_signal);
    } else if (overtime > kGraceSeconds) {
      send_to_both(SIGKILL);
    }
  }

  void watch_the_sandbox() {
    if (wall_seconds() < next_look_) return;
    next_look_ = wall_seconds() + kTickMilliseconds * 1e-3;
    child_.kill_if_overdrawn();
    if (companion_) companion_->kill_if_overdrawn();
  }

  const Command& command_;
  Pipe output_ = make_pipe();
  Child child_;
  std::optional<Child> companion_;
  int end_signal_ = SIGKILL;
  bool companion_was_told_ = false;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::array<char, 65536> block_{};
  std::size_t lines_ = 0;
  double next_look_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run_process(const Command& command, const std::optional<Companion>& companion) {
  throw_if_interrupted();
  return Supervisor(command, companion).wait();
}

}  // namespace warpschool
