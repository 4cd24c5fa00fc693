// Forked copies of this process, each running one function. The parent must have no other thread.
#pragma once

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <functional>
#include <map>
#include <new>
#include <vector>

#include "os/descriptor.h"

namespace warpschool {

// Zeroed memory that stays shared across a fork. Untouched pages cost nothing.
template <class T>
class ForkShared {
 public:
  explicit ForkShared(std::size_t count = 1)
      : bytes_(count * sizeof(T)),
        start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  ForkShared(const ForkShared&) = delete;
  ForkShared& operator=(const ForkShared&) = delete;
  ~ForkShared() { munmap(start_, bytes_); }

  T& operator*() const { return *static_cast<T*>(start_); }
  T& operator[](std::size_t index) const { return static_cast<T*>(start_)[index]; }

 private:
  std::size_t bytes_;
  void* start_;
};

class ForkedWorkers {
 public:
  // Those that are left at the end get `stop_signal`, and are waited for.
  explicit ForkedWorkers(int stop_signal) : stop_signal_(stop_signal) {}
  ForkedWorkers(const ForkedWorkers&) = delete;
  ForkedWorkers& operator=(const ForkedWorkers&) = delete;
  ~ForkedWorkers() {
    for (const auto& [pid, pipe] : running_) kill(pid, stop_signal_);
    for (const auto& [pid, pipe] : running_) status_of(pid);
  }

  // `work` returns the worker's exit status. If none can be started, errno says why.
  [[nodiscard]] bool start(const std::function<int()>& work) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return false;
    Descriptor reader(ends[0]);
    const Descriptor writer(ends[1]);
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      _exit(getppid() == parent ? work() : 1);
    }
    if (pid > 0) running_.emplace(pid, std::move(reader));
    return pid > 0;
  }

  [[nodiscard]] bool any_running() const { return !running_.empty(); }

  // Waits at most so long for a worker to end. Returns the waitpid statuses of those that have.
  std::vector<int> wait(int milliseconds) {
    std::vector<pollfd> pipes;
    pipes.reserve(running_.size());
    for (const auto& [pid, pipe] : running_) pipes.push_back({pipe.get(), POLLIN});
    poll(pipes.data(), pipes.size(), milliseconds);
    std::vector<int> statuses;
    auto worker = running_.begin();
    for (const pollfd& pipe : pipes) {
      if (pipe.revents != 0) statuses.push_back(status_of(worker->first));
      worker = pipe.revents != 0 ? running_.erase(worker) : std::next(worker);
    }
    return statuses;
  }

 private:
  static int status_of(pid_t pid) {
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

  int stop_signal_;
  std::map<pid_t, Descriptor> running_;  // each one's pipe hangs up when it ends
};

}  // namespace warpschool
