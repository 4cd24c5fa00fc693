// A worker's exit status tells an error, which stops the grading, from a crash, which does not.
#include "grade/workers.h"

#include <poll.h>
#include <sys/time.h>

#include <cstring>

#include "cli/ending.h"
#include "os/error.h"
#include "os/interrupt.h"

namespace warpschool {
namespace {

constexpr int kThrew = 2;

int run_worker(const std::function<void()>& work) try {
  // The inherited descriptor would wake the parent too.
  catch_interrupts();
  work();
  return 0;
} catch (const Interrupted&) {
  return 1;
} catch (const std::exception& error) {
  warn_on_standard_error(error.what());
  return kThrew;
}

}  // namespace

void Workers::start(const std::function<void()>& work) {
  if (!forked_.start([&] { return run_worker(work); }))
    throw Error("cannot start a worker: {}", std::strerror(errno));
}

std::size_t Workers::wait_briefly() {
  constexpr int kMilliseconds = 20;
  const std::vector<int> statuses = forked_.wait(kMilliseconds);
  throw_if_interrupted();
  std::size_t crashed = 0;
  for (const int status : statuses) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == kThrew)
      throw Error("grading has stopped; mend that, and the same command goes on from here");
    crashed += status == 0 ? 0 : 1;
  }
  return crashed;
}

void limit_own_time(int seconds) {
  const itimerval timer{{}, {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void pause_for(double seconds) {
  pollfd interrupt{interrupt_descriptor(), POLLIN};
  poll(&interrupt, 1, static_cast<int>(seconds * 1000));
  throw_if_interrupted();
}

}  // namespace warpschool
