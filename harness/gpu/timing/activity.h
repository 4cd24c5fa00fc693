// Counts what a run did, for whoever judges it.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "gpu/vm/events.h"
#include "schema/record.h"

namespace warpschool::sim {

// What is counted at every access stays out of a map until it is taken.
struct KernelTraffic {
  void add(Tally what, std::int64_t amount);
  void count_write(Allocation::Kind kind, unsigned width, std::int64_t bytes);
  void add_to(Measures& measures) const;

  std::array<std::int64_t, Allocation::kKinds> bytes_read{};
  std::array<std::int64_t, Allocation::kKinds> bytes_written{};
  std::array<std::int64_t, 5> dynamic_shared_written{};  // by the logarithm of the width
  std::array<std::int64_t, 2> atomics{};                 // global, shared
  std::array<std::int64_t, 9> tallies{};                 // by Tally
};

class Activity : public Observer {
 public:
  // Jobs are kept until they are taken, so only a device that runs tests should measure them.
  explicit Activity(bool measures_jobs) : measures_jobs_(measures_jobs) {}

  void on_grid_start(const Grid& grid) override;
  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return is_listening; }
  void on_access(const Access& access) override;
  void on_agent_access(const AgentAccess& access) override;
  void on_phase(const PhaseEvent& event) override;
  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override;
  void on_tally(const Place& place, Tally what, std::uint64_t amount) override;
  void on_operation_start(const Operation& operation) override;
  void on_operation_resume(const Operation& operation) override;

  // The name must outlive this.
  void count_call(std::string_view function);
  void count_allocation(Allocation::Kind kind, std::uint64_t size);
  // The running operation copies between the host and the device.
  void count_copy(std::uint64_t size, bool pageable);
  // The program asks for the time between two events.
  void count_timed(const StreamClock& start, const StreamClock& stop);

  // See command::MarkDriverCalls.
  [[nodiscard]] bool is_driver_calling() const { return is_driver_calling_; }
  void mark_driver_calls(bool are_drivers) { is_driver_calling_ = are_drivers; }

  // Returns the measures so far, and starts them afresh. The launches that were useful, in the
  // order of their starts, are measured once more by themselves.
  record::TestEnded take(const std::vector<bool>& useful_launches);

 private:
  // A launch, or a copy of pinned memory, which a GPU may run beside others.
  struct Job {
    std::shared_ptr<const Operation> operation;
    std::int64_t copied_bytes = 0;  // 0 for a launch
    std::int64_t threads = 0;
    std::int64_t block_threads = 0;
    std::int64_t dynamic_shared = 0;
    std::int64_t shared = 0;
    bool is_cooperative = false;
    bool is_child = false;
    std::int64_t timings = 0;  // between whose two events it ran
    const Function* kernel = nullptr;
    bool is_timed_cold = false;  // its kernel had not run when such a timing began
  };

  void remember(Job job);
  static void measure_jobs(const std::vector<Job>& jobs, Measures& measures);

  bool measures_jobs_;
  Measures measures_;
  Measures drivers_measures_;
  std::array<std::unordered_map<std::string_view, std::int64_t>, 2> calls_;  // the driver's last
  bool is_driver_calling_ = false;
  std::shared_ptr<const Operation> running_;
  std::set<std::size_t> streams_;
  std::vector<Job> jobs_;
  bool launched_in_operation_ = false;
  KernelTraffic traffic_;
  std::int64_t barriers_ = 0;
};

}  // namespace warpschool::sim
