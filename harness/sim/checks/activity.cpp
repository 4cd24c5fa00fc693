// A new measure needs its name in protocol/measures.cpp, or no rule can use it.
#include "sim/checks/activity.h"

#include <algorithm>
#include <utility>

#include "protocol/measures.h"

namespace warpschool::sim {
namespace {

// By Allocation::Kind. Registered memory is pinned, to a program.
constexpr std::array kKindNames = {"linear",     "pitched",       "managed",       "pinned",
                                   "pinned",     "symbol",        "constant",      "heap",
                                   "parameters", "static_shared", "dynamic_shared"};
// By Tally.
constexpr std::array kTallyNames = {"shuffles", "votes", "async_copy_bytes",
                                    "async_copy_bytes.overlapped", "tensor_operations"};
// Work that was issued further apart than this is not compared.
constexpr std::size_t kMostOverlappable = 256;

}  // namespace

void Activity::on_grid_start(const Grid& grid) {
  ++measures_["launches"];
  std::int64_t& largest = measures_["dynamic_shared_bytes"];
  largest = std::max<std::int64_t>(largest, grid.launch->dynamic_shared);
  std::int64_t& shared = measures_[kBlockSharedMeasure];
  shared = std::max<std::int64_t>(
      shared, grid.launch->kernel->static_shared_bytes.value_or(0) + grid.launch->dynamic_shared);
  std::int64_t& threads = measures_["largest_launch_threads"];
  threads =
      std::max<std::int64_t>(threads, grid.launch->blocks.count() * grid.launch->threads.count());
  if (std::exchange(launched_in_operation_, true)) {
    ++measures_["child_launches"];
    return;
  }
  if (last_call_ == "cudaGraphLaunch") ++measures_["launches.from_graph"];
  count_overlap(0);
}

void Activity::on_operation_start(const Operation& operation) {
  running_ = {operation.stream, operation.clock};
  launched_in_operation_ = false;
  if (!paused_) streams_.insert(operation.stream);
}

void Activity::count_overlap(std::int64_t bytes) {
  const auto count = [this](Overlappable& work) {
    if (std::exchange(work.counted, true)) return;
    if (work.bytes == 0) ++measures_["launches.overlappable"];
    measures_["copied_bytes.overlappable"] += work.bytes;
  };
  Overlappable now{running_, bytes};
  for (Overlappable& earlier : recent_) {
    if (earlier.operation.is_before(running_.clock)) continue;
    if (now.bytes == 0) count(earlier);
    if (earlier.bytes == 0) count(now);
  }
  if (recent_.size() == kMostOverlappable) recent_.pop_front();
  recent_.push_back(std::move(now));
}

void Activity::count_copy(std::uint64_t size, bool pageable) {
  if (paused_ || size == 0) return;
  const auto bytes = static_cast<std::int64_t>(size);
  measures_["copied_bytes"] += bytes;
  if (pageable) {
    measures_["copied_bytes.pageable"] += bytes;
  } else {
    count_overlap(bytes);
  }
}

void Activity::count_timed(const StreamClock& start, const StreamClock& stop) {
  measures_["launches.timed"] += std::ranges::count_if(recent_, [&](const Overlappable& work) {
    return work.bytes == 0 && !work.operation.is_before(start) && work.operation.is_before(stop);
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
  last_call_ = function;
  if (!paused_) ++measures_[std::string(kCallsPrefix).append(function)];
}

void Activity::count_allocation(Allocation::Kind kind, std::uint64_t size) {
  if (paused_) return;
  ++measures_[std::string("allocations.") + kKindNames[kind]];
  measures_["allocated_bytes"] += static_cast<std::int64_t>(size);
}

Measures Activity::take() {
  Measures measures = std::move(measures_);
  for (std::size_t kind = 0; kind < Allocation::kKinds; ++kind) {
    measures[std::string("bytes_read.") + kKindNames[kind]] += bytes_read_[kind];
    measures[std::string("bytes_written.") + kKindNames[kind]] += bytes_written_[kind];
  }
  for (unsigned i = 0; i < dynamic_shared_written_.size(); ++i) {
    measures["bytes_written.dynamic_shared." + std::to_string(bit(i))] = dynamic_shared_written_[i];
  }
  measures["atomics.global"] = atomics_[0];
  measures["atomics.shared"] = atomics_[1];
  for (std::size_t i = 0; i < tallies_.size(); ++i) measures[kTallyNames[i]] = tallies_[i];
  measures["streams"] = static_cast<std::int64_t>(streams_.size());
  measures["barriers"] = barriers_;
  *this = {};
  return measures;
}

}  // namespace warpschool::sim
