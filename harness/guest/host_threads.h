// Which of the device's work each of the host's threads knows to have ended.
//
// One thread's wait orders another's later calls only if word of it has travelled: by a start or a
// join, a mutex, a barrier, a semaphore, an atomic or a pipe. So each thread has a clock, and each
// of those objects carries one from its releases to its acquires, as in FastTrack (Flanagan and
// Freund, 2009). Where such word could travel unseen, every thread is taken to know of every wait.
#pragma once

#include <optional>

#include "schema/stream_clock.h"

namespace warpschool::guest {

// Called before `main` in a program whose atomics call the hooks.
void expect_hooked_atomics();

void note_wait(const StreamClock& waited_for);
// Nothing while the calling thread knows of every wait.
std::optional<ThreadClocks> clocks_of_this_thread();
void forget_threads_after_fork();

}  // namespace warpschool::guest
