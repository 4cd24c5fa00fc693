// The measures, and their names, are listed in schema/measure.h.
#include "gpu/timing/activity.h"

#include <algorithm>
#include <utility>

namespace warpschool::sim {
namespace {

// By Tally.
constexpr std::array kTallyMeasures = {Measure::kShuffles, Measure::kVotes,
                                       Measure::kAsyncCopyBytes, Measure::kOverlappedAsyncCopyBytes,
                                       Measure::kTensorOperations};
// Work that was issued further apart than this is not compared.
constexpr std::size_t kMostOverlappable = 256;

// Registered memory is pinned, to a program.
Measure of_memory(Measure::Kind kind, std::size_t memory) {
  return {kind, static_cast<unsigned>(
                    memory == Allocation::kRegistered ? std::size_t{Allocation::kPinned} : memory)};
}

}  // namespace

void Activity::on_grid_start(const Grid& grid) {
  ++measures_[{Measure::kLaunches}];
  std::int64_t& largest = measures_[{Measure::kDynamicSharedBytes}];
  largest = std::max<std::int64_t>(largest, grid.launch->dynamic_shared);
  std::int64_t& shared = measures_[{Measure::kLargestBlockSharedBytes}];
  shared = std::max<std::int64_t>(
      shared, grid.launch->kernel->static_shared_bytes.value_or(0) + grid.launch->dynamic_shared);
  std::int64_t& threads = measures_[{Measure::kLargestLaunchThreads}];
  threads =
      std::max<std::int64_t>(threads, grid.launch->blocks.count() * grid.launch->threads.count());
  if (std::exchange(launched_in_operation_, true)) {
    ++measures_[{Measure::kChildLaunches}];
    return;
  }
  if (running_->is_from_graph) ++measures_[{Measure::kGraphLaunches}];
  count_overlap(0);
}

void Activity::on_operation_start(const Operation& operation) {
  running_ = operation.shared_from_this();
  launched_in_operation_ = false;
  if (!operation.is_drivers) streams_.insert(operation.stream);
}

void Activity::on_operation_resume(const Operation& operation) {
  running_ = operation.shared_from_this();
  launched_in_operation_ = true;
}

void Activity::count_overlap(std::int64_t bytes) {
  const auto count = [this](Overlappable& work) {
    if (std::exchange(work.counted, true)) return;
    if (work.bytes == 0) ++measures_[{Measure::kOverlappableLaunches}];
    measures_[{Measure::kOverlappableCopiedBytes}] += work.bytes;
  };
  Overlappable now{running_, bytes};
  for (Overlappable& earlier : recent_) {
    if (earlier.operation->is_before(running_->clock)) continue;
    if (now.bytes == 0) count(earlier);
    if (earlier.bytes == 0) count(now);
  }
  if (recent_.size() == kMostOverlappable) recent_.pop_front();
  recent_.push_back(std::move(now));
}

void Activity::count_copy(std::uint64_t size, bool pageable) {
  if (size == 0) return;
  const auto bytes = static_cast<std::int64_t>(size);
  Measures& measures = running_->is_drivers ? drivers_measures_ : measures_;
  measures[{Measure::kCopiedBytes}] += bytes;
  if (pageable) {
    measures[{Measure::kPageableCopiedBytes}] += bytes;
  } else if (!running_->is_drivers) {
    count_overlap(bytes);
  }
}

void Activity::count_timed(const StreamClock& start, const StreamClock& stop) {
  measures_[{Measure::kTimedLaunches}] +=
      std::ranges::count_if(recent_, [&](const Overlappable& work) {
        return work.bytes == 0 && !work.operation->is_before(start) &&
               work.operation->is_before(stop);
      });
}

void Activity::on_tally(const Place& /*place*/, Tally what, std::uint64_t amount) {
  const auto index = static_cast<std::size_t>(what);
  if (index < tallies_.size()) tallies_[index] += static_cast<std::int64_t>(amount);
}

void Activity::on_access(const Access& access) {
  const Allocation::Kind kind = access.allocation->kind;
  const std::int64_t lanes = std::popcount(access.place.lanes);
  if (access.kind != AccessKind::kStore) bytes_read_[kind] += lanes * access.size;
  if (!access.writes()) return;
  bytes_written_[kind] += lanes * access.size;
  if (kind == Allocation::kDynamicShared)
    dynamic_shared_written_[first_lane(access.size)] += lanes * access.size;
  if (access.kind == AccessKind::kUpdate) atomics_[access.allocation->is_shared() ? 1 : 0] += lanes;
}

void Activity::on_block_barrier(const Block& /*block*/, std::span<const Place> /*arrivals*/) {
  ++barriers_;
}

void Activity::count_call(std::string_view function) {
  ++calls_[is_driver_calling_ ? 1 : 0][function];
}

void Activity::count_allocation(Allocation::Kind kind, std::uint64_t size) {
  Measures& measures = is_driver_calling_ ? drivers_measures_ : measures_;
  ++measures[of_memory(Measure::kAllocations, kind)];
  measures[{Measure::kAllocatedBytes}] += static_cast<std::int64_t>(size);
}

record::TestEnded Activity::take() {
  record::TestEnded taken{std::move(measures_), std::move(drivers_measures_)};
  Measures& measures = taken.measures;
  for (const auto& [function, count] : calls_[0])
    measures[{Measure::kCalls, 0, std::string(function)}] = count;
  for (const auto& [function, count] : calls_[1])
    taken.drivers_measures[{Measure::kCalls, 0, std::string(function)}] = count;
  for (std::size_t kind = 0; kind < Allocation::kKinds; ++kind) {
    measures[of_memory(Measure::kBytesRead, kind)] += bytes_read_[kind];
    measures[of_memory(Measure::kBytesWritten, kind)] += bytes_written_[kind];
  }
  for (unsigned i = 0; i < dynamic_shared_written_.size(); ++i) {
    measures[{Measure::kDynamicSharedBytesWritten, bit(i)}] = dynamic_shared_written_[i];
  }
  measures[{Measure::kGlobalAtomics}] = atomics_[0];
  measures[{Measure::kSharedAtomics}] = atomics_[1];
  for (std::size_t i = 0; i < tallies_.size(); ++i) measures[{kTallyMeasures[i]}] = tallies_[i];
  measures[{Measure::kStreams}] = static_cast<std::int64_t>(streams_.size());
  measures[{Measure::kBarriers}] = barriers_;
  // A launch that waits may go on in the next test.
  const std::shared_ptr<const Operation> running = running_;
  *this = {};
  running_ = running;
  return taken;
}

}  // namespace warpschool::sim
