// Tells the runtime when the host reads a clock. The linker sends the program's readings here.
#include <sys/time.h>

#include <cstdint>
#include <ctime>

#include "guest/hooks/hooks.h"

extern "C" {

std::clock_t __real_clock();
int __real_clock_gettime(clockid_t clock, timespec* time);
int __real_gettimeofday(timeval* time, void* zone);
// The `now` of std::chrono's two clocks, which returns nanoseconds.
std::int64_t __real__ZNSt6chrono3_V212steady_clock3nowEv();
std::int64_t __real__ZNSt6chrono3_V212system_clock3nowEv();

std::clock_t __wrap_clock() {
  warpschoolHostReadsClock();
  return __real_clock();
}

int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  warpschoolHostReadsClock();
  return __real_clock_gettime(clock, time);
}

int __wrap_gettimeofday(timeval* time, void* zone) {
  warpschoolHostReadsClock();
  return __real_gettimeofday(time, zone);
}

std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  warpschoolHostReadsClock();
  return __real__ZNSt6chrono3_V212steady_clock3nowEv();
}

std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  warpschoolHostReadsClock();
  return __real__ZNSt6chrono3_V212system_clock3nowEv();
}

}  // extern "C"
