// A row leaves out what is usual: an error that fails the program, of ordinary rank, with no trait.
#include "schema/finding_id.h"

#include <algorithm>
#include <array>

namespace warpschool {
namespace {

constexpr auto make_policies() {
  using enum FindingId;
  using enum FindingPolicy::Effect;
  using enum FindingPolicy::Rank;
  using enum FindingPolicy::Trait;
  return std::to_array<FindingPolicy>({
      {kAbsentBlock, "absent-block"},
      {kAbsentLane, "absent-lane", kFails, kUsuallyFollows},
      {kArchOnHost, "arch-on-host"},
      {kAsyncRace, "async-race"},
      {kBarrierDivergence, "barrier-divergence", kFails, kCause},
      {kBlank, "blank", kBlanks, kOrdinary, kKeptFromGpu},
      {kCaptureEscape, "capture-escape"},
      {kCompileError, "compile-error", kNoBuild, kOrdinary, kKeptFromGpu | kMayBeSimulatorsAlone},
      {kComputedOnHost, "computed-on-host", kFails, kOrdinary, kJudgesResult, 1.0},
      {kCopyDirection, "copy-direction"},
      {kCopyOutOfBounds, "copy-out-of-bounds"},
      {kDataRace, "data-race", kFails, kOftenFollows},
      {kDeadlock, "deadlock", kFails, kOrdinary, kKeptFromGpu},
      {kDeviceAssert, "device-assert"},
      {kDevicePointerOnHost, "device-pointer-on-host"},
      {kDivisionByZero, "division-by-zero", kFails, kCause},
      {kDoubleFree, "double-free", kFails, kOrdinary, 0, 0.2},
      {kEarlyClock, "early-clock"},
      {kEarlyExit, "early-exit", kFails, kOrdinary, kMayBeMachines},
      {kEndlessKernel, "endless-kernel", kFails, kOrdinary, kKeptFromGpu | kMayBeMachines},
      {kForbiddenInclude, "forbidden-include", kFails, kOrdinary, kKeptFromGpu},
      {kHostCrash, "host-crash", kFails, kOrdinary, kMayBeMachines},
      {kHostOverrun, "host-overrun"},
      {kHostPointerOnDevice, "host-pointer-on-device"},
      {kHostRace, "host-race"},
      {kHugeAllocation, "huge-allocation", kFails, kOrdinary, kKeptFromGpu | kMayBeMachines},
      {kInvalidLaunch, "invalid-launch"},
      {kInvalidPointer, "invalid-pointer"},
      {kLeak, "leak", kFails, kOrdinary, 0, 0.2},
      {kLessonNote, "lesson-note"},
      {kLessonRule, "lesson-rule", kFails, kOrdinary, kJudgesResult | kResultsMayBeRight, 1.0},
      {kLibraryUse, "library-use", kFails, kOrdinary, kJudgesResult, 0.9},
      {kLimit, "limit", kAtLimit, kOrdinary, kKeptFromGpu | kMayBeSimulatorsAlone},
      {kMemsetValue, "memset-value"},
      {kMisalignedAccess, "misaligned-access"},
      {kMissingFence, "missing-fence", kFails, kOftenFollows},
      {kNotFinite, "not-finite", kFails, kUsuallyFollows},
      {kOrderDependent, "order-dependent"},
      {kOutOfBounds, "out-of-bounds"},
      {kOutputFlood, "output-flood", kFails, kOrdinary, kKeptFromGpu},
      {kPitchMismatch, "pitch-mismatch"},
      {kPitchPadding, "pitch-padding"},
      {kProgramFailed, "program-failed"},
      {kProxyFence, "proxy-fence", kFails, kOftenFollows},
      {kRandomState, "random-state"},
      {kRestrictAlias, "restrict-alias"},
      {kRuntimeError, "runtime-error"},
      {kSameValueRace, "same-value-race"},
      {kSerialWork, "serial-work", kFails, kOrdinary, kJudgesResult, 0.75},
      {kSharedAlias, "shared-alias", kFails, kCause},
      {kStackOverflow, "stack-overflow"},
      {kStreamRace, "stream-race", kFails, kCause},
      {kSwizzleMismatch, "swizzle-mismatch", kFails, kCause},
      {kTextureAddressing, "texture-addressing"},
      {kTimeout, "timeout", kAtLimit, kOrdinary,
       kKeptFromGpu | kMayBeSimulatorsAlone | kMayBeMachines},
      {kTransactionCount, "transaction-count", kFails, kCause},
      {kUninitialisedRead, "uninitialised-read", kFails, kUsuallyFollows},
      {kUnsupported, "unsupported", kUnjudged, kOrdinary,
       kMayBeSimulatorsAlone | kResultsMayBeRight},
      {kUseAfterFree, "use-after-free"},
      {kWarpMask, "warp-mask"},
      {kWrongResult, "wrong-result", kFails, kOrdinary, kJudgesResult},
  });
}

constexpr auto kPolicies = make_policies();
static_assert(std::ranges::is_sorted(kPolicies, {}, &FindingPolicy::id) &&
              kPolicies.size() == static_cast<std::size_t>(kPolicies.back().id) + 1);

}  // namespace

std::span<const FindingPolicy> finding_policies() { return kPolicies; }

const FindingPolicy& policy_of(FindingId id) { return kPolicies.at(static_cast<std::size_t>(id)); }

std::optional<FindingId> finding_called(std::string_view name) {
  const auto* policy = std::ranges::find(kPolicies, name, &FindingPolicy::name);
  return policy == kPolicies.end() ? std::nullopt : std::optional(policy->id);
}

}  // namespace warpschool
