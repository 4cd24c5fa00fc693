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
    kChildLaunches,
    kLargestLaunchThreads,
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
    kStreams,
    kCopiedBytes,
    kPageableCopiedBytes,
    kOverlappableCopiedBytes,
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

struct MeasurePolicy {
  // What a check has to do to get it.
  enum Source : std::uint8_t { kCheckedRun, kOptimisedRun, kPtxas, kTimedGpuRun };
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
      {kLaunches, "launches"},
      {kGraphLaunches, "launches.from_graph"},
      {kOverlappableLaunches, "launches.overlappable"},
      {kTimedLaunches, "launches.timed"},
      {kChildLaunches, "child_launches"},
      {kLargestLaunchThreads, "largest_launch_threads"},
      {kDynamicSharedBytes, "dynamic_shared_bytes"},
      {kLargestBlockSharedBytes, "largest_block_shared_bytes"},
      {kCalls, "calls", kCheckedRun, kFunction},
      {kAllocations, "allocations", kCheckedRun, kMemoryKind},
      {kAllocatedBytes, "allocated_bytes"},
      {kBytesRead, "bytes_read", kCheckedRun, kMemoryKind},
      {kBytesWritten, "bytes_written", kCheckedRun, kMemoryKind},
      {kDynamicSharedBytesWritten, "bytes_written.dynamic_shared", kCheckedRun, kWidth},
      {kBarriers, "barriers"},
      {kGlobalAtomics, "atomics.global"},
      {kSharedAtomics, "atomics.shared"},
      {kShuffles, "shuffles"},
      {kVotes, "votes"},
      {kAsyncCopyBytes, "async_copy_bytes"},
      {kOverlappedAsyncCopyBytes, "async_copy_bytes.overlapped"},
      {kTensorOperations, "tensor_operations"},
      {kStreams, "streams"},
      {kCopiedBytes, "copied_bytes"},
      {kPageableCopiedBytes, "copied_bytes.pageable"},
      {kOverlappableCopiedBytes, "copied_bytes.overlappable"},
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
