// Counts what a run did, for whoever judges it.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <unordered_map>

#include "gpu/vm/events.h"
#include "schema/record.h"

namespace warpschool::sim {

class Activity : public Observer {
 public:
  void on_grid_start(const Grid& grid) override;
  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return true; }
  void on_access(const Access& access) override;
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

  // Returns the measures so far, and starts them afresh.
  record::TestEnded take();

 private:
  // A launch or a copy of pinned memory, which a GPU may run beside others.
  struct Overlappable {
    std::shared_ptr<const Operation> operation;
    std::int64_t bytes = 0;  // 0 for a launch
    bool counted = false;
  };

  void count_overlap(std::int64_t bytes);

  Measures measures_;
  Measures drivers_measures_;
  std::array<std::unordered_map<std::string_view, std::int64_t>, 2> calls_;  // the driver's last
  bool is_driver_calling_ = false;
  std::shared_ptr<const Operation> running_;
  std::set<std::size_t> streams_;
  std::deque<Overlappable> recent_;
  bool launched_in_operation_ = false;
  // What is counted at every access stays out of the map until it is taken.
  std::array<std::int64_t, Allocation::kKinds> bytes_read_{};
  std::array<std::int64_t, Allocation::kKinds> bytes_written_{};
  std::array<std::int64_t, 5> dynamic_shared_written_{};  // by the logarithm of the width
  std::array<std::int64_t, 2> atomics_{};                 // global, shared
  std::array<std::int64_t, 5> tallies_{};                 // by Tally
  std::int64_t barriers_ = 0;
};

}  // namespace warpschool::sim
