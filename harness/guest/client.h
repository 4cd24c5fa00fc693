// The guest's one link to the device, which all its threads share, and what it remembers of the
// device's replies.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "guest/connection.h"
#include "guest/host_memory.h"

namespace warpschool::guest {

// All but `is_exchanging` and `is_time_up` needs the lock.
class Client {
 public:
  // Sends a command once. Ends the process if the device has halted.
  DeviceReply exchange(const DeviceCommand& command);
  // The same for what is no call of the API.
  DeviceReply notify(command::Any body, HostTrace trace = {});
  // For a command that cannot fail, and whose reply would say nothing new.
  void post(const DeviceCommand& command);
  // Posts a launch if one of its kind was accepted, and nothing has happened since that could
  // change that. This spares a loop of launches from waiting for each.
  bool try_to_post(const DeviceCommand& launch);
  // Sends it before the first command. So a process that never uses the device does not claim it.
  void defer(command::Any body) { deferred_.push_back(std::move(body)); }

  // Whether the device has to be told of an access of the host's own.
  [[nodiscard]] bool must_notify_of(const command::HostAccess& access) const;
  void note_quiet(const answer::Range& range, bool writes);

  void after_fork_in_child();

  std::recursive_mutex mutex;
  // Notified when host functions fall due or end, or when the device needs watching.
  std::condition_variable_any changed;
  Connection connection;
  Status sticky_error = Status::kSuccess;
  bool may_signal_host = false;
  std::deque<DueHostFunction> due;  // the first may be running
  std::uint64_t work_issued = 0;
  std::uint64_t launches_issued = 0;
  bool has_exited = false;
  bool is_forked = false;
  std::atomic<bool> is_exchanging = false;
  std::atomic<bool> is_time_up = false;

 private:
  struct AcceptedLaunch {
    Handle stream = 0;
    work::Kernel kernel;
    bool puts_work_in_flight = false;
  };

  void write_deferred();
  void forget_what_changes_with(const command::Any& body);
  void take_news(const DeviceCommand& command, const DeviceReply& reply);
  void watch_host_accesses(bool has_work_in_flight) const;

  std::vector<command::Any> deferred_;
  std::deque<AcceptedLaunch> accepted_;
  unsigned launches_posted_ = 0;
  std::array<std::map<Address, Address>, 2> quiet_;  // ends by starts, for reads and for writes
  pthread_t quiet_for_{};                            // the thread that was told so
};

// Made on first use and never destroyed: programs call CUDA from their static destructors.
Client& client();

}  // namespace warpschool::guest
