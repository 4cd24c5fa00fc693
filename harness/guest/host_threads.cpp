// The runtime's side of guest/hooks/threads.cpp and atomics.cpp.
#include "guest/host_threads.h"

#include <pthread.h>

#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "guest/hooks/hooks.h"
#include "guest/host_functions.h"
#include "schema/processes.h"

namespace warpschool::guest {
namespace {

struct Threads {
  // Recursive, as a program's own allocator may take a lock while this one is held.
  std::recursive_mutex mutex;
  bool can_follow = false;
  StreamClock everything;
  std::map<pthread_t, StreamClock> live;  // until they are joined; empty before the first start
  std::uint64_t starts = 0;
  std::map<pthread_t, std::uint64_t> started_as;  // which of those each was
  // By a hash of the object's address. Two that share a clock may hide a race, and invent none.
  std::array<StreamClock, 1021> objects;

  StreamClock& object_at(const void* address) {
    return objects[reinterpret_cast<std::uintptr_t>(address) % objects.size()];
  }

  // Null once threads are not followed. One that a library has started, as OpenMP's are, meets the
  // others inside that library.
  StreamClock* own_clock() {
    if (!can_follow || live.empty()) return nullptr;
    if (is_service_thread()) return &everything;
    const auto found = live.find(pthread_self());
    can_follow = found != live.end();
    return can_follow ? &found->second : nullptr;
  }
};

Threads& threads() {
  static Threads& instance = *new Threads;
  return instance;
}

}  // namespace

void expect_hooked_atomics() {
  threads().can_follow |=
      threads().live.empty() && std::getenv(kThreadsMeetUnseenVariable) == nullptr;
}

void note_wait(const StreamClock& waited_for) {
  const std::scoped_lock lock(threads().mutex);
  join(threads().everything, waited_for);
  if (StreamClock* own = threads().own_clock()) join(*own, waited_for);
}

std::optional<ThreadClocks> clocks_of_this_thread() {
  if (!warpschoolHostWatch.has_threads) return std::nullopt;
  const std::scoped_lock lock(threads().mutex);
  const StreamClock* own = threads().own_clock();
  if (own == nullptr) return std::nullopt;
  ThreadClocks clocks{*own, *own};
  for (const auto& [thread, clock] : threads().live) meet(clocks.common, clock);
  if (threads().live.size() == 1 && is_within(threads().everything, *own)) return std::nullopt;
  return clocks;
}

void forget_threads_after_fork() {
  std::construct_at(&threads().mutex);
  threads().can_follow = false;
}

}  // namespace warpschool::guest

using namespace warpschool;
using namespace warpschool::guest;

// The new thread cannot ask for its clock until the lock is let go.
void warpschoolHostStartsThread(pthread_t (*start)(void*), void* argument) {
  Threads& all = threads();
  const std::scoped_lock lock(all.mutex);
  warpschoolHostWatch.has_threads = all.can_follow;
  if (all.live.empty()) all.live[pthread_self()] = all.everything;
  const pthread_t started = start(argument);
  const StreamClock* own = all.own_clock();
  if (own == nullptr || started == pthread_t{}) return;
  all.live[started] = *own;
  all.started_as[started] = ++all.starts;
}

std::uint64_t warpschoolHostWillJoin() {
  const std::scoped_lock lock(threads().mutex);
  return threads().starts;
}

void warpschoolHostJoined(pthread_t thread, std::uint64_t starts_before) {
  Threads& all = threads();
  const std::scoped_lock lock(all.mutex);
  StreamClock* own = all.own_clock();
  if (own == nullptr) return;
  // A library may have started it. Or its number may have gone to a new thread since it ended.
  if (!all.live.contains(thread) || all.started_as[thread] > starts_before)
    return join(*own, all.everything);
  join(*own, all.live.extract(thread).mapped());
  all.started_as.erase(thread);
}

void warpschoolHostReleases(const void* object) {
  const std::scoped_lock lock(threads().mutex);
  if (const StreamClock* own = threads().own_clock()) join(threads().object_at(object), *own);
}

void warpschoolHostAcquired(const void* object) {
  const std::scoped_lock lock(threads().mutex);
  if (StreamClock* own = threads().own_clock()) join(*own, threads().object_at(object));
}
