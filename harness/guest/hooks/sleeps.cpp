// Lets the device's clock go on while the host sleeps. The linker sends the program's sleeps here.
#include <unistd.h>

#include <ctime>

#include "guest/hooks/hooks.h"

namespace {

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

}  // namespace

extern "C" {

unsigned __real_sleep(unsigned seconds);
int __real_usleep(useconds_t microseconds);
int __real_nanosleep(const timespec* time, timespec* left);

unsigned __wrap_sleep(unsigned seconds) {
  warpschoolHostSleeps(seconds * kNanosecondsPerSecond);
  return __real_sleep(seconds);
}

int __wrap_usleep(useconds_t microseconds) {
  warpschoolHostSleeps(std::uint64_t{microseconds} * 1000);
  return __real_usleep(microseconds);
}

int __wrap_nanosleep(const timespec* time, timespec* left) {
  if (time != nullptr) warpschoolHostSleeps(time->tv_sec * kNanosecondsPerSecond + time->tv_nsec);
  return __real_nanosleep(time, left);
}

}  // extern "C"
