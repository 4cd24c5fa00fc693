// Tells the device what the host's own code does: the runtime's side of guest/hooks/, and the exit.
#include <utility>

#include "guest/client.h"
#include "guest/hooks/hooks.h"
#include "guest/host_functions.h"
#include "guest/host_stack.h"
#include "guest/host_threads.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// This library is unloaded after the program's own static objects have been destroyed.
[[gnu::destructor]] void notify_of_exit() {
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  link.has_exited = true;
  if (link.connection.is_open()) link.notify(command::HostExits{});
}

}  // namespace

HostWatch warpschoolHostWatch;

// The checks for `is_exchanging` matter if the program has an allocator of its own, since the
// client's allocations then run code with hooks.

void warpschoolHostAccess(const void* bytes, std::uint64_t size, bool writes) {
  const command::HostAccess access{address_of(bytes), size, writes};
  if (size == 0) return;
  if (is_service_thread()) return record_access(access);
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  if (!link.is_exchanging && link.must_notify_of(access))
    link.note_quiet(std::get<answer::Range>(link.notify(access).answer), writes);
}

void warpschoolHostReadsPoison(const void* bytes) {
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  if (!link.is_exchanging) link.notify(command::HostReadsPoison{address_of(bytes), 1});
}

void warpschoolHostSleeps(std::uint64_t nanoseconds) {
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  if (link.connection.is_open() && !link.is_exchanging)
    link.notify(command::HostSleeps{nanoseconds});
}

void warpschoolHostAllocated(const void* bytes, std::uint64_t size, const void* return_address) {
  if (bytes != nullptr)
    return note_host_allocation({address_of(bytes), size, address_of(return_address)});
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  if (!link.is_forked) link.notify(command::HostOutOfMemory{size});
}

void warpschoolHostVariable(const void* bytes, std::uint64_t size, const char* name) {
  note_host_allocation(
      {.base = address_of(bytes), .size = size, .name = name, .region = HostRegion::kStatic});
}

// One set of options brings both.
void warpschoolHostDescribesFrames() {
  expect_described_frames();
  expect_hooked_atomics();
}

// Only a reading that ends a span with a launch in it can be a kernel's time. While the device may
// signal the host, it is more likely to be the deadline of a wait.
void warpschoolHostReadsClock() {
  static std::optional<std::uint64_t> launches_at_last_reading;
  Client& link = client();
  // A thread that waits for the device holds the lock, and this one may be what it waits for.
  const std::unique_lock lock(link.mutex, std::try_to_lock);
  if (!lock || link.is_exchanging) return;
  const auto before = std::exchange(launches_at_last_reading, link.launches_issued);
  if (before && *before != link.launches_issued && !link.may_signal_host &&
      link.connection.is_open())
    link.notify(command::HostReadsClock{});
}

void warpschoolHostFreed(const void* bytes) { note_host_free(address_of(bytes)); }
