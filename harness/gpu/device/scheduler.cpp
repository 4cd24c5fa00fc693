// Streams take turns in the order of issue, except where a program with no race could tell: among
// kernels with atomics, flags or printf, the seed decides. So a race between streams is reported in
// the same way on every seed.
#include "gpu/device/scheduler.h"

#include <algorithm>
#include <utility>

#include "gpu/device/state.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kInstructionsPerTurn = 1U << 18U;
// Kernels that keep one another busy may be waiting for the host as well.
constexpr unsigned kMostPollingTurns = 64;
constexpr std::size_t kMostQueued = 1U << 20U;
// An H100 runs at most 128 grids at once.
constexpr std::size_t kMostOvertakers = 128;

// By DeviceError.
constexpr std::array kFaults = {Status::kSuccess,
                                Status::kIllegalAddress,
                                Status::kMisalignedAddress,
                                Status::kIllegalInstruction,
                                Status::kAssert,
                                Status::kLaunchFailure};

const work::HostFunction* host_function_of(const Work& work) {
  return std::get_if<work::HostFunction>(&work.given);
}

bool is_order_sensitive(const Work& work) {
  return work.kernel != nullptr && work.kernel->facts.is_order_sensitive;
}

}  // namespace

Scheduler::Scheduler(DeviceState& device)
    : device_(device),
      machine_(device.machine),
      shuffler_(machine_.config.order, machine_.config.seed) {}

void Scheduler::enqueue(std::size_t timeline, const StreamClock& clock,
                        std::shared_ptr<const Work> work,
                        std::shared_ptr<const Call> graph_launch) {
  if (backlog_ == kMostQueued) throw LimitReached({evidence::LimitPassed::kQueue, backlog_});
  auto operation = std::make_shared<Operation>();
  operation->stream = timeline;
  operation->clock = clock;
  operation->call = work->call;
  operation->is_from_graph = graph_launch != nullptr;
  operation->is_drivers = device_.activity.is_driver_calling();
  const bool kernel_signals = work->kernel != nullptr && work->kernel->facts.signals_host &&
                              machine_.memory.has_host_visible();
  const bool signals = kernel_signals || host_function_of(*work) != nullptr;
  if (queues_.size() < clock.size()) queues_.resize(clock.size());
  Queue& queue = queues_[timeline];
  queue.order_sensitive += is_order_sensitive(*work) ? 1 : 0;
  Task& task =
      queue.tasks.emplace_back(Task{std::move(operation), std::move(work), std::move(graph_launch),
                                    ++issued_, host_time_, signals});
  if (queue.tasks.size() == 1) heads_[task.number] = &task;
  ++backlog_;
  has_settled_ = false;
  signallers_ += signals ? 1 : 0;
  has_new_signalling_kernel_ |= kernel_signals;
}

bool Scheduler::has_finished(const StreamClock& clock) const {
  for (std::size_t t = 0; t < std::min(clock.size(), queues_.size()); ++t) {
    if (queues_[t].end_times.size() < clock[t]) return false;
  }
  return true;
}

bool Scheduler::is_ready(const Task& task) const {
  const Operation& operation = *task.operation;
  for (std::size_t t = 0; t < operation.clock.size(); ++t) {
    if (t != operation.stream && queues_[t].end_times.size() < operation.clock[t]) return false;
  }
  return true;
}

// After a fault all work is dropped, but a stream's callbacks are still called.
bool Scheduler::can_run(const Task& task) const {
  if (const work::HostFunction* function = host_function_of(*task.work)) {
    return device_.fault != Status::kSuccess && !function->callback_stream && !task.has_started &&
           is_ready(task);
  }
  if (!task.has_started) return is_ready(task);
  return task.state == RunState::kPaused || task.changes_seen != changes_;
}

// A kernel that was only paused goes on. Then comes work that has not started, and then the polling
// kernel that has waited longest.
Scheduler::Task* Scheduler::choose() {
  Task* oldest_new = nullptr;
  Task* longest_waiting = nullptr;
  for (const auto& [number, task] : heads_) {
    if ((oldest_new != nullptr && !task->has_started) || !can_run(*task)) continue;
    if (!task->has_started) {
      oldest_new = task;
      if (launches_running_ == 0) break;
    } else if (task->state == RunState::kPaused) {
      return task;
    } else if (longest_waiting == nullptr || task->last_turn < longest_waiting->last_turn) {
      longest_waiting = task;
    }
  }
  return oldest_new != nullptr ? choose_overtaker(*oldest_new) : longest_waiting;
}

Scheduler::Task* Scheduler::choose_overtaker(Task& oldest) {
  if (heads_.size() == 1 || !is_order_sensitive(*oldest.work)) return &oldest;
  std::vector<Task*> rivals;
  for (const auto& [number, task] : heads_) {
    if (rivals.size() == kMostOvertakers) break;
    if (queues_[task->operation->stream].order_sensitive > 0 && !task->has_started &&
        can_run(*task))
      rivals.push_back(task);
  }
  shuffler_.derive(~rivals.back()->number * issued_ + oldest.number).arrange(std::span(rivals));
  return rivals.front();
}

void Scheduler::run(std::uint64_t budget) {
  ++changes_;
  has_new_signalling_kernel_ = false;
  for (unsigned polling_turns = 0; budget > 0 && polling_turns < kMostPollingTurns;) {
    Task* task = choose();
    if (task == nullptr) break;
    const std::uint64_t instructions = machine_.instructions;
    take_turn(*task, std::min(budget, kInstructionsPerTurn));
    budget -= std::min(budget, machine_.instructions - instructions);
    if (task->state == RunState::kEnded) {
      finish(*task);
      polling_turns = 0;
    } else if (task->state != RunState::kPaused) {
      ++polling_turns;
    }
  }
  has_settled_ |= budget > 0;
}

void Scheduler::start(Task& task) const {
  task.has_started = true;
  StreamClock before = task.operation->clock;
  --before[task.operation->stream];
  // With the model, a launch's own overhead is part of its time.
  const std::uint64_t on_its_way = device_.predictor.is_on() ? 0 : kNanosecondsToStart;
  task.time = std::max(task.time + on_its_way, end_time(before));
}

void Scheduler::take_turn(Task& task, std::uint64_t budget) {
  const bool is_new = !task.has_started;
  if (is_new) start(task);
  const bool is_dropped = device_.fault != Status::kSuccess || !task.work->has_effect;
  const bool was_polling = task.state != RunState::kPaused;
  task.state = RunState::kEnded;
  if (is_new && is_dropped) return;
  running_call_ = task.graph_launch ? task.graph_launch.get() : &task.work->call;
  if (std::exchange(observed_, task.number) != task.number) {
    machine_.notify(is_new ? &Observer::on_operation_start : &Observer::on_operation_resume,
                    *task.operation);
  }
  if (is_new) perform(task);
  // What it waits for cannot have come before the host's last call.
  if (was_polling) {
    task.time = std::max(task.time, host_time_);
    task.predicted_end.reset();
  }
  if (task.launch && !is_dropped) run_kernel(task, budget);
  if (task.state == RunState::kEnded) machine_.notify(&Observer::on_operation_end, *task.operation);
  running_call_ = nullptr;
}

void Scheduler::perform(Task& task) {
  const Work& work = *task.work;
  const Booking booking = durations_.book(work, *task.operation, task.time);
  task.time = work.kernel != nullptr && booking.is_run ? booking.start : *booking.end;
  if (!booking.is_run) return;
  if (work.kernel != nullptr) {
    machine_.clock = task.time;
    task.predicted_end = booking.end;
    task.launch = start_kernel(device_, work, booking.pace, shuffler_.derive(task.number));
    ++launches_running_;
  } else if (std::holds_alternative<work::Copy>(work.given)) {
    perform_copy(device_, work);
  } else if (std::holds_alternative<work::Fill>(work.given)) {
    perform_fill(device_, work);
  } else if (const auto* product = std::get_if<work::Product>(&work.given)) {
    perform_product(device_, *product, work.call);
  } else if (std::holds_alternative<work::Allocate>(work.given)) {
    perform_allocation(device_, work);
  } else {
    perform_free(device_, work);
  }
}

void Scheduler::run_kernel(Task& task, std::uint64_t budget) {
  LaunchRun& launch = *task.launch;
  const std::uint64_t stores = launch.changes();
  machine_.clock = task.time;
  task.state = launch.advance(budget);
  task.time = machine_.clock;
  task.last_turn = ++turns_;
  if (task.state == RunState::kEnded) {
    task.time = task.predicted_end.value_or(task.time);
    device_.fault = kFaults[static_cast<std::size_t>(launch.error())];
    device_.findings.flush(!launch.was_cut_short());
    return;
  }
  if (launch.changes() != stores) ++changes_;
  task.changes_seen = changes_;
}

void Scheduler::finish(Task& task) {
  Queue& queue = queues_[task.operation->stream];
  task.operation->attachments.clear();
  queue.end_times.push_back(task.time);
  queue.order_sensitive -= is_order_sensitive(*task.work) ? 1 : 0;
  signallers_ -= task.signals_host ? 1 : 0;
  // A launch that was cut short, or rehearsed, leaves frames behind.
  const bool may_leave_frames = device_.fault != Status::kSuccess ||
                                device_.counts_optimised_build || device_.predictor.is_on();
  if (task.launch) --launches_running_;
  if (launches_running_ == 0 && may_leave_frames) machine_.frames.give_back_all();
  heads_.erase(task.number);
  queue.tasks.pop_front();
  if (!queue.tasks.empty()) heads_[queue.tasks.front().number] = &queue.tasks.front();
  --backlog_;
  has_settled_ = false;
  ++changes_;
}

Progress Scheduler::progress() const {
  Progress progress = polls_host() ? Progress::kSpinsOnHostMemory : Progress::kSpinsOnDeviceMemory;
  for (const auto& [number, task] : heads_) {
    if (can_run(*task) || (task->launch && task->state != RunState::kSpinning))
      return Progress::kBusy;
    if (host_function_of(*task->work) != nullptr && is_ready(*task))
      progress = Progress::kWaitsForHostFunction;
  }
  return progress;
}

bool Scheduler::polls_host() const {
  return std::ranges::any_of(heads_, [](const auto& head) {
    return head.second->launch && head.second->launch->running().grid().polls_host;
  });
}

void Scheduler::give_up() {
  for (const auto& [number, task] : heads_) {
    if (!task->launch) continue;
    machine_.notify(&Observer::on_operation_resume, *task->operation);
    task->launch->running().give_up();
  }
}

// A host function may wake the host's other threads, which then rightly use what came before it.
bool Scheduler::release_host_functions(const StreamClock& needed) {
  bool is_any_due = false;
  for (const auto& [number, task] : heads_) {
    const work::HostFunction* function = host_function_of(*task->work);
    if (function == nullptr || !task->operation->is_before(needed) || !is_ready(*task)) continue;
    is_any_due = true;
    if (task->has_started || can_run(*task)) continue;
    start(*task);
    machine_.flush_printed();
    device_.stream_checker.forget(task->operation->clock);
    due_.push_back({number, *function, device_.fault});
  }
  return is_any_due;
}

void Scheduler::end_host_function(std::uint64_t number, std::span<const Transfer> accesses) {
  const auto head = heads_.find(number);
  if (head == heads_.end()) return;
  Task& task = *head->second;
  if (host_function_of(*task.work) == nullptr || !task.has_started) return;
  observed_ = number;
  machine_.notify(&Observer::on_operation_start, *task.operation);
  for (const Transfer& access : accesses) machine_.notify(&Observer::on_transfer, access);
  machine_.notify(&Observer::on_operation_end, *task.operation);
  device_.stream_checker.forget(task.operation->clock);
  finish(task);
}

std::uint64_t Scheduler::end_time(const StreamClock& clock) const {
  std::uint64_t latest = 0;
  for (std::size_t t = 0; t < clock.size(); ++t) {
    if (clock[t] > 0) latest = std::max(latest, queues_[t].end_times[clock[t] - 1]);
  }
  return latest;
}

void Scheduler::let_host_wait_for(const StreamClock& clock) {
  host_time_ = std::max(host_time_, end_time(clock));
}

}  // namespace warpschool::sim
