// What is measured in a case, and the one table of each measure's name and source. Lessons' rules
// put bounds on measures by these names, and docs/writing-a-lesson.md says what each one counts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

struct Measure {
  enum Kind : std::uint8_t {
    kLaunches,
    kGraphLaunches,
    kOverlappableLaunches,
    kTimedLaunches,
    kColdTimedLaunches,
    kCooperativeLaunches,
    kChildLaunches,
    kLargestLaunchThreads,
    kLargestBlockThreads,
    kDynamicSharedBytes,
    kLargestBlockSharedBytes,
    kCalls,
    kAllocations,
    kAllocatedBytes,
    kBytesRead,
    kBytesWritten,
    kDynamicSharedBytesWritten,
    kBarriers,
    kGlobalAtomics,
    kSharedAtomics,
    kShuffles,
    kVotes,
    kAsyncCopyBytes,
    kOverlappedAsyncCopyBytes,
    kTensorOperations,
    kWarpgroupProducts,
    kMatrixLoads,
    kBulkCopyBytes,
    kOverlappedBulkCopyBytes,
    kRemoteSharedBytes,
    kStreams,
    kStreamsLeft,
    kEventsLeft,
    kGraphsLeft,
    kCopiedBytes,
    kPageableCopiedBytes,
    kOverlappableCopiedBytes,
    kWork,
    kArithmetic,
    kLibraryWork,
    kOwnWork,
    kBusiestLanesWork,
    kSpan,
    kWarpSteps,
    kWorkingThreads,
    kWorkingBlocks,
    kExchangedBytes,
    kProducersBytes,
    kCounter,
    kRegisters,
    kSpillBytes,
    kOccupancyPercent,
    kNanoseconds,
    kWorkloadBytes,
    kWorkloadFlops,
    kPeakBytesPerSecond,
    kPeakFlopsPerSecond,
  };

  Kind kind = kLaunches;
  unsigned variant = 0;  // a MemoryKind, a width in bytes or a Counter, as the table says
  std::string function;  // of kCalls

  auto operator<=>(const Measure&) const = default;
};

// One that is absent counts as zero.
using Measures = std::map<Measure, std::int64_t>;

std::int64_t value_in(const Measures& measures, const Measure& measure);
// For a measure that is the largest of its kind.
void keep_largest(Measures& measures, Measure::Kind kind, std::int64_t value);

struct MeasurePolicy {
  // What a check has to do to get it.
  enum Source : std::uint8_t {
    kCheckedRun,
    kFollowed,  // the same, and its useful part is counted too
    kSlice,     // the same, and it counts only what is useful
    kOptimisedRun,
    kPtxas,
    kTimedGpuRun,
  };
  // What follows its name, after a dot.
  enum Suffix : std::uint8_t { kNone, kFunction, kMemoryKind, kWidth, kCounterName };

  Measure::Kind kind;
  std::string_view name;
  Source source = kCheckedRun;
  Suffix suffix = kNone;
};

// In the order of Measure::Kind. It stands here so that a lesson's program need not link to it.
inline constexpr auto kMeasurePolicies = [] {
  using enum Measure::Kind;
  using enum MeasurePolicy::Source;
  using enum MeasurePolicy::Suffix;
  return std::to_array<MeasurePolicy>({
      {kLaunches, "launches", kFollowed},
      {kGraphLaunches, "launches.from_graph", kFollowed},
      {kOverlappableLaunches, "launches.overlappable", kFollowed},
      {kTimedLaunches, "launches.timed", kFollowed},
      {kColdTimedLaunches, "launches.timed_cold"},
      {kCooperativeLaunches, "launches.cooperative", kFollowed},
      {kChildLaunches, "child_launches", kFollowed},
      {kLargestLaunchThreads, "largest_launch_threads", kFollowed},
      {kLargestBlockThreads, "largest_block_threads", kFollowed},
      {kDynamicSharedBytes, "dynamic_shared_bytes", kFollowed},
      {kLargestBlockSharedBytes, "largest_block_shared_bytes", kFollowed},
      {kCalls, "calls", kCheckedRun, kFunction},
      {kAllocations, "allocations", kCheckedRun, kMemoryKind},
      {kAllocatedBytes, "allocated_bytes"},
      {kBytesRead, "bytes_read", kFollowed, kMemoryKind},
      {kBytesWritten, "bytes_written", kFollowed, kMemoryKind},
      {kDynamicSharedBytesWritten, "bytes_written.dynamic_shared", kFollowed, kWidth},
      {kBarriers, "barriers"},
      {kGlobalAtomics, "atomics.global", kFollowed},
      {kSharedAtomics, "atomics.shared", kFollowed},
      {kShuffles, "shuffles", kFollowed},
      {kVotes, "votes", kFollowed},
      {kAsyncCopyBytes, "async_copy_bytes", kFollowed},
      {kOverlappedAsyncCopyBytes, "async_copy_bytes.overlapped", kFollowed},
      {kTensorOperations, "tensor_operations", kFollowed},
      {kWarpgroupProducts, "tensor_operations.warpgroup", kFollowed},
      {kMatrixLoads, "matrix_loads", kFollowed},
      {kBulkCopyBytes, "bulk_copy_bytes", kFollowed},
      {kOverlappedBulkCopyBytes, "bulk_copy_bytes.overlapped"},
      {kRemoteSharedBytes, "remote_shared_bytes", kFollowed},
      {kStreams, "streams"},
      {kStreamsLeft, "undestroyed.streams"},
      {kEventsLeft, "undestroyed.events"},
      {kGraphsLeft, "undestroyed.graphs"},
      {kCopiedBytes, "copied_bytes"},
      {kPageableCopiedBytes, "copied_bytes.pageable"},
      {kOverlappableCopiedBytes, "copied_bytes.overlappable", kFollowed},
      {kWork, "work", kSlice},
      {kArithmetic, "work.arithmetic", kSlice},
      {kLibraryWork, "work.library", kSlice},
      {kOwnWork, "work.own", kSlice},
      {kBusiestLanesWork, "work.busiest_lanes", kSlice},
      {kSpan, "span", kSlice},
      {kWarpSteps, "warp_steps", kSlice},
      {kWorkingThreads, "working_threads", kSlice},
      {kWorkingBlocks, "working_blocks", kSlice},
      {kExchangedBytes, "bytes_exchanged", kSlice},
      {kProducersBytes, "bulk_copy_bytes.by_producers", kSlice},
      {kCounter, "", kOptimisedRun, kCounterName},
      {kRegisters, "registers", kPtxas},
      {kSpillBytes, "spill_bytes", kPtxas},
      {kOccupancyPercent, "occupancy_percent", kPtxas},
      {kNanoseconds, "nanoseconds", kTimedGpuRun},
      {kWorkloadBytes, "bytes", kTimedGpuRun},
      {kWorkloadFlops, "flops", kTimedGpuRun},
      {kPeakBytesPerSecond, "peak_bytes_per_second", kTimedGpuRun},
      {kPeakFlopsPerSecond, "peak_flops_per_second", kTimedGpuRun},
  });
}();

constexpr const MeasurePolicy& policy_of(Measure::Kind kind) { return kMeasurePolicies[kind]; }

std::string name_of(const Measure& measure);

// Any name after "calls." is taken, since which functions there are depends on the toolkit.
std::optional<Measure> measure_called(std::string_view name);

// All but those of calls.
std::vector<Measure> fixed_measures();

}  // namespace warpschool
