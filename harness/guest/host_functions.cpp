// Host functions are run as late as the program lets them be, so that one which it forgets to wait
// for has not run by luck.
#include "guest/host_functions.h"

#include <cuda_runtime_api.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "guest/client.h"
#include "schema/processes.h"

namespace warpschool::guest {
namespace {

using ClientLock = std::unique_lock<std::recursive_mutex>;

constexpr std::chrono::microseconds kLongestPatience{50'000};
constexpr std::chrono::microseconds kShortestPatience{200};
// Further ones are dropped, which may hide a race but never invents one.
constexpr std::size_t kMostAccesses = 1U << 16U;
constexpr std::size_t kAccessesMerged = 8;

bool has_service_thread = false;
thread_local std::vector<command::HostAccess>* recorded_accesses = nullptr;

void call(const DueHostFunction& due) {
  const auto& [function, data, stream] = due.work;
  if (!stream) return reinterpret_cast<cudaHostFn_t>(function)(reinterpret_cast<void*>(data));
  reinterpret_cast<cudaStreamCallback_t>(function)(reinterpret_cast<cudaStream_t>(*stream),
                                                   static_cast<cudaError_t>(due.status),
                                                   reinterpret_cast<void*>(data));
}

void run_first_due(Client& link, ClientLock& lock) {
  const DueHostFunction due = link.due.front();
  lock.unlock();
  call(due);
  lock.lock();
  link.due.pop_front();
  link.notify(command::HostFunctionEnded{due.number, std::exchange(*recorded_accesses, {})});
  link.changed.notify_all();
}

[[noreturn]] void serve() {
  // A timeout should name the line at which the program's own thread is.
  sigset_t time_is_up;
  sigemptyset(&time_is_up);
  sigaddset(&time_is_up, kTimeIsUpSignal);
  pthread_sigmask(SIG_BLOCK, &time_is_up, nullptr);
  std::vector<command::HostAccess> accesses;
  recorded_accesses = &accesses;
  Client& link = client();
  ClientLock lock(link.mutex);
  const auto has_news = [&] {
    return !link.due.empty() || !link.may_signal_host || link.has_exited;
  };
  for (auto patience = kLongestPatience;;) {
    link.changed.wait(lock, [&] { return link.may_signal_host && !link.has_exited; });
    if (!link.due.empty()) {
      run_first_due(link, lock);
    } else if (!link.changed.wait_for(lock, patience, has_news)) {
      link.notify(command::HostSleeps{});
      // A program that has waited in this way once will do so again.
      patience = has_news() ? kShortestPatience : std::min(2 * patience, kLongestPatience);
    }
  }
}

}  // namespace

void start_service_thread() {
  if (!std::exchange(has_service_thread, true)) std::thread(serve).detach();
}

bool is_service_thread() { return recorded_accesses != nullptr; }

// The folder has a link for each thread, besides the usual two. A sandbox lets it be counted.
bool has_other_threads() {
  struct stat threads {};
  return stat("/proc/self/task", &threads) != 0 || threads.st_nlink > (has_service_thread ? 4 : 3);
}

void record_access(const command::HostAccess& access) {
  auto& accesses = *recorded_accesses;
  for (std::size_t back = 1; back <= std::min(kAccessesMerged, accesses.size()); ++back) {
    command::HostAccess& known = accesses[accesses.size() - back];
    if (known.writes != access.writes || access.address - known.address > known.size) continue;
    known.size = std::max(known.size, access.address + access.size - known.address);
    return;
  }
  if (accesses.size() < kMostAccesses) accesses.push_back(access);
}

}  // namespace warpschool::guest
