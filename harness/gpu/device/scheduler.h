// The queues of all timelines, the choice of what runs next, and virtual time.
//
// An operation runs to its end unless it waits for something: a kernel that polls memory lets the
// others have a turn, and a host function is handed to the host.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "gpu/device/durations.h"

namespace warpschool::sim {

// Like kNanosecondsPerInstruction, these only put events in a likely order.
inline constexpr std::uint64_t kNanosecondsPerCall = 1000;
inline constexpr std::uint64_t kNanosecondsToStart = 5000;
inline constexpr std::uint64_t kNanosecondsPerOperation = 1000;
inline constexpr std::uint64_t kNanosecondsPerEvent = 32;

class Scheduler {
 public:
  explicit Scheduler(DeviceState& device);

  void enqueue(std::size_t timeline, const StreamClock& clock, std::shared_ptr<const Work> work,
               std::shared_ptr<const Call> graph_launch = nullptr);

  // Runs until all that is left waits for something, or about `budget` instructions have run.
  void run(std::uint64_t budget = UINT64_MAX);
  [[nodiscard]] bool has_finished(const StreamClock& clock) const;
  [[nodiscard]] std::size_t backlog() const { return backlog_; }
  // Whether all that is queued has had its chance to run.
  [[nodiscard]] bool has_settled() const { return has_settled_; }
  // After run(): what the rest waits for.
  [[nodiscard]] Progress progress() const;
  // Whether a kernel that has yet to end has polled memory that the host can write.
  [[nodiscard]] bool polls_host() const;
  // Reports a spinning kernel as a deadlock, and throws Stalled.
  void give_up();
  // The call that issued the work which is running or has thrown, or null.
  [[nodiscard]] const Call* running_call() const { return running_call_; }

  // Makes the host functions within `needed` due, if their turn has come. Returns whether the host
  // has one of them to finish.
  bool release_host_functions(const StreamClock& needed);
  std::vector<DueHostFunction> take_due() { return std::exchange(due_, {}); }
  // `accesses` are what the function touched. Does nothing unless that function was due.
  void end_host_function(std::uint64_t number, std::span<const Transfer> accesses);
  [[nodiscard]] bool may_signal_host() const { return signallers_ > 0; }
  // Whether a kernel that may signal the host has been queued since run() was last called.
  [[nodiscard]] bool has_new_signalling_kernel() const { return has_new_signalling_kernel_; }

  [[nodiscard]] std::uint64_t host_time() const { return host_time_; }
  // When all up to `clock` had ended. It must have.
  [[nodiscard]] std::uint64_t end_time(const StreamClock& clock) const;
  void let_host_spend(std::uint64_t nanoseconds) { host_time_ += nanoseconds; }
  void let_host_wait_for(const StreamClock& clock);

 private:
  struct Task {
    std::shared_ptr<Operation> operation;
    std::shared_ptr<const Work> work;
    std::shared_ptr<const Call> graph_launch;
    std::uint64_t number = 0;  // in the order of issue
    std::uint64_t time = 0;    // that it has reached
    bool signals_host = false;
    std::optional<std::uint64_t> predicted_end;
    bool has_started = false;
    std::unique_ptr<LaunchRun> launch;
    RunState state = RunState::kPaused;
    std::uint64_t last_turn = 0;
    std::uint64_t changes_seen = 0;  // see changes_
  };

  struct Queue {
    std::deque<Task> tasks;
    std::vector<std::uint64_t> end_times;  // one for each operation that has ended
    std::size_t order_sensitive = 0;       // how many of the tasks are
  };

  [[nodiscard]] bool is_ready(const Task& task) const;
  [[nodiscard]] bool can_run(const Task& task) const;
  Task* choose();
  Task* choose_overtaker(Task& oldest);
  void start(Task& task) const;
  void take_turn(Task& task, std::uint64_t budget);
  void perform(Task& task);
  void run_kernel(Task& task, std::uint64_t budget);
  void finish(Task& task);

  DeviceState& device_;
  Machine& machine_;
  Shuffler shuffler_;
  Durations durations_{device_};
  std::deque<Queue> queues_;              // by timeline
  std::map<std::uint64_t, Task*> heads_;  // the first task of each queue, by number
  std::vector<DueHostFunction> due_;
  const Call* running_call_ = nullptr;
  std::uint64_t observed_ = 0;  // the number of the task that observers last heard of
  std::uint64_t issued_ = 0;
  std::uint64_t turns_ = 0;
  // Goes up whenever memory may have changed, which is when a polling kernel is worth a new turn.
  std::uint64_t changes_ = 0;
  std::size_t backlog_ = 0;
  std::size_t launches_running_ = 0;
  std::size_t signallers_ = 0;
  bool has_settled_ = true;
  bool has_new_signalling_kernel_ = false;
  std::uint64_t host_time_ = 0;
};

}  // namespace warpschool::sim
