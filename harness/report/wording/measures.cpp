// Says in a learner's words what a measure counts. Their names are for lessons' authors.
#include <algorithm>

#include "report/wording/writer.h"
#include "schema/counters.h"
#include "schema/reasons.h"

namespace warpschool::wording {
namespace {

// By MemoryKind.
constexpr std::array<std::string_view, MemoryKinds::kCount> kMemoryWords = {
    "`cudaMalloc`", "pitched",     "managed",  "pinned",        "pinned",        "`__device__`",
    "constant",     "device heap", "argument", "static shared", "dynamic shared"};

// By Counter.
constexpr std::array<std::string_view, kCounterCount> kCounterWords = {
    "warps' loads from global memory",
    "warps' stores to global memory",
    "32-byte sectors loaded from global memory",
    "32-byte sectors stored to global memory",
    "warps' loads from shared memory",
    "warps' stores to shared memory",
    "bank conflicts in loads",
    "bank conflicts in stores",
    "atomics on global memory",
    "atomics on shared memory",
    "bytes loaded from local memory",
    "bytes stored to local memory",
    "branches at which a warp's lanes part",
    "waits by warps for global memory",
    "warps' loads from global memory that are on their way while the warp reads shared memory"};

// Measures of one kind share a phrase, and each puts its own word where it has `{}`.
std::string_view phrase_for(Measure::Kind kind) {
  using enum Measure::Kind;
  switch (kind) {
    case kLaunches:
      return "launches";
    case kGraphLaunches:
      return "launches made by a graph";
    case kOverlappableLaunches:
      return "launches that are free to run beside another";
    case kTimedLaunches:
      return "launches between the two timed events";
    case kColdTimedLaunches:
      return "timed launches of a kernel that had not run before the clock started";
    case kCooperativeLaunches:
      return "cooperative launches";
    case kChildLaunches:
      return "launches made by kernels";
    case kLargestLaunchThreads:
      return "threads in the largest launch";
    case kLargestBlockThreads:
      return "threads in the largest block";
    case kDynamicSharedBytes:
      return "bytes of dynamic shared memory in a block";
    case kLargestBlockSharedBytes:
      return "bytes of shared memory in a block";
    case kCalls:
      return "calls of {}";
    case kAllocations:
      return "allocations of {} memory";
    case kAllocatedBytes:
      return "bytes allocated";
    case kBytesRead:
      return "bytes that kernels read from {} memory";
    case kBytesWritten:
      return "bytes that kernels write to {} memory";
    case kDynamicSharedBytesWritten:
      return "bytes written to dynamic shared memory {} at a time";
    case kBarriers:
      return "barriers passed by blocks";
    case kGlobalAtomics:
      return "atomics on global memory";
    case kSharedAtomics:
      return "atomics on shared memory";
    case kShuffles:
      return "warps' shuffles";
    case kVotes:
      return "warps' votes";
    case kAsyncCopyBytes:
      return "bytes copied to shared memory asynchronously";
    case kOverlappedAsyncCopyBytes:
      return "bytes in flight while their warp works on shared memory";
    case kTensorOperations:
      return "products on tensor cores";
    case kWarpgroupProducts:
      return "warps' shares of `wgmma` products";
    case kMatrixLoads:
      return "warps' `ldmatrix` instructions";
    case kBulkCopyBytes:
      return "bytes moved by the tensor memory accelerator";
    case kOverlappedBulkCopyBytes:
      return "bytes of bulk copies that are on their way while their block multiplies";
    case kRemoteSharedBytes:
      return "bytes that threads reach in another block's shared memory";
    case kProducersBytes:
      return "bytes fetched for others by warps that multiply nothing";
    case kStreams:
      return "streams that run work";
    case kStreamsLeft:
      return "streams that are made and not destroyed";
    case kEventsLeft:
      return "events that are made and not destroyed";
    case kGraphsLeft:
      return "graphs and instances that are made and not destroyed";
    case kCopiedBytes:
      return "bytes copied between host and device";
    case kPageableCopiedBytes:
      return "bytes copied from or to pageable memory";
    case kOverlappableCopiedBytes:
      return "bytes copied while a kernel is free to run";
    case kWork:
      return "steps on the data, by all threads together";
    case kArithmetic:
      return "arithmetic steps on the data, outside tensor cores";
    case kLibraryWork:
      return "steps on the data in Thrust's or CUB's code";
    case kOwnWork:
      return "steps on the data outside Thrust's and CUB's code";
    case kBusiestLanesWork:
      return "steps by the busiest lane of each warp";
    case kSpan:
      return "steps in the longest chain, where each waits for the last";
    case kWarpSteps:
      return "steps by warps, however few of their lanes take part";
    case kWorkingThreads:
      return "threads of one launch whose work reaches a result";
    case kWorkingBlocks:
      return "blocks of one launch whose work reaches a result";
    case kExchangedBytes:
      return "bytes that reach another thread through shared memory, and then a result";
    case kCounter:
      return "{}";
    case kRegisters:
      return "registers for each thread";
    case kSpillBytes:
      return "bytes of registers spilled to memory";
    case kOccupancyPercent:
      return "occupancy, in per cent";
    case kNanoseconds:
    case kWorkloadBytes:
    case kWorkloadFlops:
    case kPeakBytesPerSecond:
    case kPeakFlopsPerSecond:
      break;  // no rule can name these
  }
  return policy_of(kind).name;
}

std::string word_for(const Measure& measure) {
  switch (policy_of(measure.kind).suffix) {
    case MeasurePolicy::kFunction:
      return "`" + measure.function + "`";
    case MeasurePolicy::kMemoryKind:
      return std::string(kMemoryWords.at(measure.variant));
    case MeasurePolicy::kWidth:
      return std::to_string(measure.variant);
    case MeasurePolicy::kCounterName:
      return std::string(kCounterWords.at(measure.variant));
    case MeasurePolicy::kNone:
      break;
  }
  return "";
}

// "a, b or c"
std::string listed(Strings words, std::string_view conjunction) {
  const std::string last = words.back();
  words.pop_back();
  return words.empty() ? last : fmt::format("{} {} {}", join(words, ", "), conjunction, last);
}

}  // namespace

std::string measures_text(const std::vector<Measure>& measures) {
  std::map<Measure::Kind, Strings> words;
  for (const Measure& measure : measures) words[measure.kind].push_back(word_for(measure));
  Strings phrases;
  for (const auto& [kind, each] : words) {
    const std::string list = listed(each, kind == Measure::kCounter ? "and" : "or");
    phrases.push_back(replace_all(std::string(phrase_for(kind)), "{}",
                                  replace_all(list, "static shared or dynamic shared", "shared")));
  }
  return phrases.empty() ? "" : listed(phrases, "and");
}

}  // namespace warpschool::wording
