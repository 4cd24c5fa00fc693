// The measures, and their names, are listed in schema/measure.h.
#include "gpu/timing/activity.h"

#include <algorithm>
#include <utility>

namespace warpschool::sim {
namespace {

// By Tally.
constexpr std::array kTallyMeasures = {
    Measure::kShuffles,         Measure::kVotes,
    Measure::kAsyncCopyBytes,   Measure::kOverlappedAsyncCopyBytes,
    Measure::kTensorOperations, Measure::kWarpgroupProducts,
    Measure::kMatrixLoads,      Measure::kBulkCopyBytes,
    Measure::kRemoteSharedBytes};
// Work that was issued further apart than this is not compared.
constexpr std::size_t kMostOverlappable = 256;

// Kept with a block: the bytes of its bulk loads that have not ended.
struct LoadsInFlight {
  std::unordered_map<TaskId, std::int64_t> bytes;  // until it has multiplied beside them
};

// Returns those that had not been counted.
std::int64_t overlap_loads(const Block& block) {
  std::int64_t sum = 0;
  for (const auto& [task, bytes] : std::exchange(block.attachments.get<LoadsInFlight>().bytes, {}))
    sum += bytes;
  return sum;
}

// Registered memory is pinned, to a program.
Measure of_memory(Measure::Kind kind, std::size_t memory) {
  return {kind, static_cast<unsigned>(
                    memory == Allocation::kRegistered ? std::size_t{Allocation::kPinned} : memory)};
}

}  // namespace

void KernelTraffic::add(Tally what, std::int64_t amount) {
  const auto index = static_cast<std::size_t>(what);
  if (index < tallies.size()) tallies[index] += amount;
}

void KernelTraffic::count_write(Allocation::Kind kind, unsigned width, std::int64_t bytes) {
  bytes_written[kind] += bytes;
  if (kind == Allocation::kDynamicShared) dynamic_shared_written[first_lane(width)] += bytes;
}

void KernelTraffic::add_to(Measures& measures) const {
  for (std::size_t kind = 0; kind < Allocation::kKinds; ++kind) {
    measures[of_memory(Measure::kBytesRead, kind)] += bytes_read[kind];
    measures[of_memory(Measure::kBytesWritten, kind)] += bytes_written[kind];
  }
  for (unsigned i = 0; i < dynamic_shared_written.size(); ++i)
    measures[{Measure::kDynamicSharedBytesWritten, bit(i)}] = dynamic_shared_written[i];
  measures[{Measure::kGlobalAtomics}] = atomics[0];
  measures[{Measure::kSharedAtomics}] = atomics[1];
  for (std::size_t i = 0; i < tallies.size(); ++i) measures[{kTallyMeasures[i]}] = tallies[i];
}

void Activity::remember(Job job) {
  if (measures_jobs_) jobs_.push_back(std::move(job));
}

void Activity::on_grid_start(const Grid& grid) {
  const Launch& launch = *grid.launch;
  const auto dynamic_shared = static_cast<std::int64_t>(launch.dynamic_shared);
  remember({.operation = running_,
            .threads = static_cast<std::int64_t>(launch.blocks.count() * launch.threads.count()),
            .block_threads = static_cast<std::int64_t>(launch.threads.count()),
            .dynamic_shared = dynamic_shared,
            .shared = dynamic_shared +
                      static_cast<std::int64_t>(launch.kernel->facts.static_shared_bytes),
            .is_cooperative = launch.cooperative,
            .is_child = std::exchange(launched_in_operation_, true),
            .kernel = launch.kernel});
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

void Activity::measure_jobs(const std::vector<Job>& jobs, Measures& measures) {
  std::vector<const Job*> issued;  // by the host
  for (const Job& job : jobs) {
    if (!job.is_child) issued.push_back(&job);
    if (job.copied_bytes != 0) continue;
    ++measures[{Measure::kLaunches}];
    keep_largest(measures, Measure::kDynamicSharedBytes, job.dynamic_shared);
    keep_largest(measures, Measure::kLargestBlockSharedBytes, job.shared);
    keep_largest(measures, Measure::kLargestLaunchThreads, job.threads);
    keep_largest(measures, Measure::kLargestBlockThreads, job.block_threads);
    if (job.is_cooperative) ++measures[{Measure::kCooperativeLaunches}];
    if (job.is_child) ++measures[{Measure::kChildLaunches}];
    if (!job.is_child && job.operation->is_from_graph) ++measures[{Measure::kGraphLaunches}];
    if (job.timings > 0) measures[{Measure::kTimedLaunches}] += job.timings;
    if (job.is_timed_cold) ++measures[{Measure::kColdTimedLaunches}];
  }
  std::vector<bool> overlaps_a_launch(issued.size());
  for (std::size_t later = 0; later < issued.size(); ++later) {
    for (std::size_t i = later - std::min(later, kMostOverlappable); i < later; ++i) {
      if (issued[i]->operation->is_before(issued[later]->operation->clock)) continue;
      if (issued[later]->copied_bytes == 0) overlaps_a_launch[i] = true;
      if (issued[i]->copied_bytes == 0) overlaps_a_launch[later] = true;
    }
  }
  for (std::size_t i = 0; i < issued.size(); ++i) {
    if (!overlaps_a_launch[i]) continue;
    if (issued[i]->copied_bytes == 0) ++measures[{Measure::kOverlappableLaunches}];
    measures[{Measure::kOverlappableCopiedBytes}] += issued[i]->copied_bytes;
  }
}

void Activity::count_copy(std::uint64_t size, bool pageable) {
  if (size == 0) return;
  const auto bytes = static_cast<std::int64_t>(size);
  Measures& measures = running_->is_drivers ? drivers_measures_ : measures_;
  measures[{Measure::kCopiedBytes}] += bytes;
  if (pageable) {
    measures[{Measure::kPageableCopiedBytes}] += bytes;
  } else if (!running_->is_drivers) {
    remember({running_, bytes});
  }
}

void Activity::count_timed(const StreamClock& start, const StreamClock& stop) {
  const std::span<Job> recent = std::span(jobs_).last(std::min(jobs_.size(), kMostOverlappable));
  std::set<const Function*> warm;
  for (Job& job : recent) {
    if (job.operation->is_before(start)) {
      warm.insert(job.kernel);
    } else if (!job.is_child && job.operation->is_before(stop)) {
      ++job.timings;
      job.is_timed_cold |= recent.size() == jobs_.size() && warm.insert(job.kernel).second;
    }
  }
}

void Activity::on_tally(const Place& place, Tally what, std::uint64_t amount) {
  if (what == Tally::kTensorOperation)
    measures_[{Measure::kOverlappedBulkCopyBytes}] += overlap_loads(place.block());
  traffic_.add(what, static_cast<std::int64_t>(amount));
}

void Activity::on_access(const Access& access) {
  const Allocation::Kind kind = access.allocation->kind;
  const std::int64_t lanes = std::popcount(access.place.lanes);
  if (access.kind != AccessKind::kStore) traffic_.bytes_read[kind] += lanes * access.size;
  if (access.writes()) traffic_.count_write(kind, access.size, lanes * access.size);
  if (access.kind == AccessKind::kUpdate)
    traffic_.atomics[access.allocation->is_shared() ? 1 : 0] += lanes;
  if (access.allocation->is_remote_to(access.place.block()))
    traffic_.add(Tally::kRemoteSharedBytes, lanes * access.size);
}

void Activity::on_agent_access(const AgentAccess& access) {
  const Allocation::Kind kind = access.allocation->kind;
  const auto bytes = static_cast<std::int64_t>(access.bytes());
  if (access.kind != AccessKind::kStore) traffic_.bytes_read[kind] += bytes;
  if (access.writes()) traffic_.count_write(kind, kLargestAccess, bytes);
  if (access.writes() && access.allocation->is_shared())
    access.allocation->owner->attachments.get<LoadsInFlight>().bytes[access.task] += bytes;
}

void Activity::on_phase(const PhaseEvent& event) {
  if (event.kind == PhaseEvent::kTaskEnd)
    event.owner->attachments.get<LoadsInFlight>().bytes.erase(event.task);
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

record::TestEnded Activity::take(const std::vector<bool>& useful_launches) {
  record::TestEnded taken{std::move(measures_), std::move(drivers_measures_)};
  Measures& measures = taken.measures;
  for (const auto& [function, count] : calls_[0])
    measures[{Measure::kCalls, 0, std::string(function)}] = count;
  for (const auto& [function, count] : calls_[1])
    taken.drivers_measures[{Measure::kCalls, 0, std::string(function)}] = count;
  traffic_.add_to(measures);
  measure_jobs(jobs_, measures);
  std::vector<Job> useful;
  for (std::size_t launch = 0; const Job& job : jobs_) {
    const bool is_launch = job.copied_bytes == 0;
    if (!is_launch || (launch < useful_launches.size() && useful_launches[launch]))
      useful.push_back(job);
    if (is_launch) ++launch;
  }
  measure_jobs(useful, taken.useful_measures);
  measures[{Measure::kStreams}] = static_cast<std::int64_t>(streams_.size());
  measures[{Measure::kBarriers}] = barriers_;
  // A launch that waits may go on in the next test.
  const std::shared_ptr<const Operation> running = running_;
  *this = Activity(measures_jobs_);
  running_ = running;
  return taken;
}

}  // namespace warpschool::sim
