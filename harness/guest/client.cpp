// Two caches spare the guest most round trips: of launches that were accepted, and of bytes that
// the host may touch unannounced. Each is emptied by any command that is not known to leave it
// true.
#include "guest/client.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "guest/hooks/hooks.h"
#include "guest/host_functions.h"
#include "guest/host_threads.h"

namespace warpschool::guest {
namespace {

constexpr std::size_t kMostAcceptedLaunches = 16;
// The device runs a long backlog only when it can reply.
constexpr unsigned kMostLaunchesPosted = 256;

template <class... Kinds>
bool is_one_of(const work::Any& work) {
  return (std::holds_alternative<Kinds>(work) || ...);
}

const work::Kernel* kernel_in(const command::Any& body) {
  const auto* enqueue = body.as<command::Enqueue>();
  return enqueue == nullptr ? nullptr : std::get_if<work::Kernel>(&enqueue->work);
}

bool is_same_kind(const work::Kernel& a, const work::Kernel& b) {
  return a.function == b.function && a.blocks == b.blocks && a.threads == b.threads &&
         a.dynamic_shared == b.dynamic_shared && a.is_cooperative == b.is_cooperative &&
         a.cluster == b.cluster;
}

bool holds(const std::map<Address, Address>& ranges, Address start, Address end) {
  const auto after = ranges.upper_bound(start);
  return after != ranges.begin() && end <= std::prev(after)->second;
}

}  // namespace

Client& client() {
  static Client& instance = []() -> Client& {
    pthread_atfork(nullptr, nullptr, [] { client().after_fork_in_child(); });
    return *new Client;
  }();
  return instance;
}

void Client::after_fork_in_child() {
  // Another thread may have held the lock, and has not come along.
  std::construct_at(&mutex);
  is_exchanging = false;
  is_forked = true;
  forget_threads_after_fork();
  connection.abandon();
  watch_host_accesses(false);
  warpschoolHostWatch.has_undefined = false;
  may_signal_host = false;
}

void Client::write_deferred() {
  for (command::Any& body : std::exchange(deferred_, {}))
    connection.post({std::move(body), {.is_counted = false}});
}

void Client::post(const DeviceCommand& command) {
  is_exchanging = true;
  if (!deferred_.empty()) write_deferred();
  connection.post(command);
  is_exchanging = false;
  if (is_time_up.exchange(false)) notify(command::HostTimedOut{}, capture_trace());
}

bool Client::try_to_post(const DeviceCommand& launch) {
  const work::Kernel* kernel = kernel_in(launch.body);
  if (kernel == nullptr || launches_posted_ == kMostLaunchesPosted) return false;
  const Handle stream = launch.body.as<command::Enqueue>()->stream;
  const auto known = std::ranges::find_if(accepted_, [&](const AcceptedLaunch& each) {
    return each.stream == stream && is_same_kind(each.kernel, *kernel);
  });
  if (known == accepted_.end()) return false;
  ++launches_posted_;
  if (known->puts_work_in_flight) watch_host_accesses(true);
  forget_what_changes_with(launch.body);
  post(launch);
  return true;
}

DeviceReply Client::exchange(const DeviceCommand& command) {
  is_exchanging = true;
  if (!deferred_.empty()) write_deferred();
  DeviceReply reply = connection.exchange(command);
  is_exchanging = false;
  if (reply.has_halted) {
    std::fflush(stdout);
    _exit(1);
  }
  if (connection.bad_copy) notify(*std::exchange(connection.bad_copy, {}), capture_trace());
  if (is_time_up.exchange(false)) notify(command::HostTimedOut{}, capture_trace());
  forget_what_changes_with(command.body);
  take_news(command, reply);
  return reply;
}

DeviceReply Client::notify(command::Any body, HostTrace trace) {
  return exchange(
      {std::move(body),
       {.trace = std::move(trace), .is_counted = false, .clocks = clocks_of_this_thread()}});
}

void Client::forget_what_changes_with(const command::Any& body) {
  using namespace command;
  if (body.is<HostAccess, HostReadsPoison, HostReadsClock>()) return;
  for (auto& ranges : quiet_) ranges.clear();
  const auto* enqueue = body.as<Enqueue>();
  if (enqueue != nullptr || body.is<LaunchGraph>()) ++work_issued;
  if (kernel_in(body) != nullptr || body.is<LaunchGraph>()) ++launches_issued;
  const bool is_plain_work =
      enqueue != nullptr &&
      is_one_of<work::Kernel, work::Copy, work::Fill, work::RecordEvent>(enqueue->work);
  if (!is_plain_work && !body.is<Wait, TimeEvents>()) accepted_.clear();
}

void Client::take_news(const DeviceCommand& command, const DeviceReply& reply) {
  launches_posted_ = 0;
  if (!reply.waited_for.empty()) note_wait(reply.waited_for);
  sticky_error = reply.sticky_error;
  watch_host_accesses(reply.has_work_in_flight);
  warpschoolHostWatch.has_undefined = reply.host_has_undefined;
  // While the host may be signalled, its accesses and its launches must reach the device in turn.
  if (reply.status != Status::kSuccess || reply.may_signal_host) {
    accepted_.clear();
  } else if (const work::Kernel* kernel = kernel_in(command.body)) {
    if (accepted_.size() == kMostAcceptedLaunches) accepted_.pop_front();
    accepted_.push_back(
        {command.body.as<command::Enqueue>()->stream, *kernel, reply.has_work_in_flight});
  }
  const bool starts_signalling = reply.may_signal_host && !may_signal_host;
  may_signal_host = reply.may_signal_host;
  due.insert(due.end(), reply.due.begin(), reply.due.end());
  if (!starts_signalling && reply.due.empty()) return;
  start_service_thread();
  changed.notify_all();
}

void Client::watch_host_accesses(bool has_work_in_flight) const {
  const auto& ranges = connection.shared_ranges;
  const Address start = ranges.empty() ? 0 : ranges.begin()->first;
  warpschoolHostWatch.start = start;
  warpschoolHostWatch.size =
      ranges.empty() || !has_work_in_flight ? 0 : ranges.rbegin()->second - start;
}

bool Client::must_notify_of(const command::HostAccess& access) const {
  return holds(connection.shared_ranges, access.address, access.address + 1) &&
         (quiet_for_ != pthread_self() ||
          !holds(quiet_[access.writes ? 1 : 0], access.address, access.address + access.size));
}

void Client::note_quiet(const answer::Range& range, bool writes) {
  if (range.start == range.end) return;
  if (std::exchange(quiet_for_, pthread_self()) != pthread_self()) quiet_ = {};
  auto& ranges = quiet_[writes ? 1 : 0];
  ranges.erase(ranges.lower_bound(range.start), ranges.lower_bound(range.end));
  ranges[range.start] = range.end;
}

}  // namespace warpschool::guest
