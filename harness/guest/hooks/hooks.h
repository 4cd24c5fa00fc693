// What the hooks, which are linked into the program, share with the stand-in runtime.
//
// Host code is compiled so that each load and store calls a hook. The hook looks at this watch,
// and calls into the runtime only for the rare access that may be a mistake.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace warpschool::guest {

struct HostWatch {
  // Spans the managed and pinned memory while work is in flight; otherwise empty.
  std::atomic<std::uint64_t> start;
  std::atomic<std::uint64_t> size;
  // Whether the host can reach bytes that the device never wrote.
  std::atomic<bool> has_undefined;
  // Whether the program has started a thread, and its threads are followed.
  std::atomic<bool> has_threads;
};

}  // namespace warpschool::guest

extern "C" {
extern warpschool::guest::HostWatch warpschoolHostWatch;
void warpschoolHostAccess(const void* bytes, std::uint64_t size, bool writes);
void warpschoolHostReadsPoison(const void* bytes);
void warpschoolHostSleeps(std::uint64_t nanoseconds);
void warpschoolHostAllocated(const void* bytes, std::uint64_t size, const void* return_address);
void warpschoolHostFreed(const void* bytes);
void warpschoolHostVariable(const void* bytes, std::uint64_t size, const char* name);
void warpschoolHostDescribesFrames();
void warpschoolHostReadsClock();
// `start` returns the new thread, or 0 if it failed.
void warpschoolHostStartsThread(pthread_t (*start)(void*), void* argument);
std::uint64_t warpschoolHostWillJoin();
void warpschoolHostJoined(pthread_t thread, std::uint64_t before);
void warpschoolHostReleases(const void* object);
void warpschoolHostAcquired(const void* object);
void warpschoolRegisterRelocatable(void (*register_entities)(void**), void* wrapper);
}

namespace warpschool::guest {

// Makes `call`, which may pass word of a wait to other threads through `object`, or take it.
template <class Call>
auto through(const volatile void* object, Call call) {
  if (warpschoolHostWatch.has_threads) warpschoolHostReleases(const_cast<const void*>(object));
  const auto result = call();
  if (warpschoolHostWatch.has_threads) warpschoolHostAcquired(const_cast<const void*>(object));
  return result;
}

}  // namespace warpschool::guest
