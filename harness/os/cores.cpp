// A count of the claims, and a condition on it.
#include "os/cores.h"

#include <sched.h>

#include <condition_variable>
#include <mutex>

namespace warpschool {
namespace {

std::mutex claims_mutex;
std::condition_variable claim_ended;
std::size_t claims = 0;

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores{};
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

CoreClaim::CoreClaim() {
  const std::lock_guard lock(claims_mutex);
  ++claims;
}

CoreClaim::~CoreClaim() {
  const std::lock_guard lock(claims_mutex);
  --claims;
  claim_ended.notify_all();
}

void wait_for_a_free_core() {
  std::unique_lock lock(claims_mutex);
  claim_ended.wait(lock, [] { return claims < usable_cores(); });
}

}  // namespace warpschool
