// The kinds of finding, and the one table of how each is treated. Their names are promised to
// scripts, and each has a page in harness/explain/.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace warpschool {

enum class FindingId : std::uint8_t {
  kAbsentBlock,
  kAbsentLane,
  kArchOnHost,
  kAsyncRace,
  kBarrierDivergence,
  kBlank,
  kCaptureEscape,
  kCompileError,
  kComputedOnHost,
  kCopyDirection,
  kCopyOutOfBounds,
  kDataRace,
  kDeadlock,
  kDeviceAssert,
  kDevicePointerOnHost,
  kDivisionByZero,
  kDoubleFree,
  kEarlyClock,
  kEarlyExit,
  kEndlessKernel,
  kForbiddenInclude,
  kHostCrash,
  kHostOverrun,
  kHostPointerOnDevice,
  kHostRace,
  kHugeAllocation,
  kInvalidLaunch,
  kInvalidPointer,
  kLeak,
  kLessonNote,
  kLessonRule,
  kLibraryUse,
  kLimit,
  kMemsetValue,
  kMisalignedAccess,
  kMissingFence,
  kNotFinite,
  kOrderDependent,
  kOutOfBounds,
  kOutputFlood,
  kPitchMismatch,
  kPitchPadding,
  kProgramFailed,
  kProxyFence,
  kRandomState,
  kRestrictAlias,
  kRuntimeError,
  kSameValueRace,
  kSerialWork,
  kSharedAlias,
  kStackOverflow,
  kStreamRace,
  kSwizzleMismatch,
  kTextureAddressing,
  kTimeout,
  kTransactionCount,
  kUninitialisedRead,
  kUnsupported,
  kUseAfterFree,
  kWarpMask,
  kWrongResult,
};

struct FindingPolicy {
  // What it makes of the verdict, if it is the first error.
  enum Effect : std::uint8_t {
    kFails,
    kBlanks,
    kNoBuild,
    kUnjudged,
    kAtLimit,  // fails an answer to a lesson, and leaves any other program unjudged
  };
  // A kernel's findings are sent in this order, so that a cause comes before what follows from it.
  enum Rank : std::uint8_t { kCause, kOrdinary, kOftenFollows, kUsuallyFollows };
  enum Trait : std::uint8_t {
    kKeptFromGpu = 1U << 0U,           // code that never ends can freeze a desktop
    kMayBeSimulatorsAlone = 1U << 1U,  // only a warning, if a GPU has run the program
    kJudgesResult = 1U << 2U,          // it comes from the judge, so no GPU can have hidden it
    kResultsMayBeRight = 1U << 3U,     // so the large cases are still worth running
    kMayBeMachines = 1U << 4U,         // an overloaded machine can cause it, so `grade` tries again
  };

  FindingId id;
  std::string_view name;
  Effect effect = kFails;
  Rank rank = kOrdinary;
  unsigned traits = 0;
  // The share of partial credit that it takes, once. With none, the cases that have it earn
  // nothing.
  std::optional<double> cost;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

// In the order of FindingId.
std::span<const FindingPolicy> finding_policies();

const FindingPolicy& policy_of(FindingId id);
inline std::string_view name_of(FindingId id) { return policy_of(id).name; }
std::optional<FindingId> finding_called(std::string_view name);

}  // namespace warpschool
