// The facts behind a finding, as one of many plain structs. report/wording/ has a function for
// each.
#pragma once

#include <variant>

#include "schema/host_evidence.h"
#include "schema/judge_evidence.h"
#include "schema/kernel_evidence.h"

namespace warpschool {
namespace evidence {

using Any = std::variant<
    // In a kernel
    OutOfBounds, Misaligned, FreedAccess, HostPointer, InvalidPointer, PaddingAccess, Race,
    SharedAlias, BarrierSplit, BarrierSkipped, EarlyReturn, WrongMask, UndefinedValue,
    KernelStopped, ThreadAborted, MissingFence, ReadOnlyWritten, BadArithmetic, StateNotStored,
    WrapIgnored,
    // On the host
    CallRefused, BadFree, FreedInCall, WrongSide, CopyOverrun, HostCopyOverrun, RowsIgnored,
    UnorderedAccess, EarlyElapsedTime, UndefinedOnHost, PinnedOverrun, HostFault, HostCrash, Leak,
    HostOutOfMemory, HostTimeout, NotSimulated, LimitPassed, HostMemoryGone, BadMatrix, EarlyClock,
    CaptureEscaped, WideMemsetValue,
    // From the parent process
    Blank, ZeroBytes, ForbiddenInclude, CompilerError, PtxasError, BuildLimit, UndefinedSymbols,
    MissingLibraryHeader, GuardOverwritten, GpuError, Killed, DeviceFailed, OutputFlood, Overtime,
    Exited, CaseUnfinished, OutputMissing, WrongResult, OrderDependent, ForgedCases, ComputedOnHost,
    TooMuchToFollow, SerialWork, IdleLanes, LibraryUse, RuleBroken, RuleMetIdly, LessonNote,
    ArchOnHost>;

// How many of them a device may send.
inline constexpr std::size_t kFromDevice = 43;
static_assert(std::is_same_v<std::variant_alternative_t<kFromDevice, Any>, Blank>);

}  // namespace evidence

// The special members are defined once, since copying so large a variant is slow to compile.
struct Evidence : evidence::Any {
  using evidence::Any::Any;
  Evidence();
  Evidence(const Evidence&);
  Evidence(Evidence&&) noexcept;
  Evidence& operator=(const Evidence&);
  Evidence& operator=(Evidence&&) noexcept;
  ~Evidence();
};

}  // namespace warpschool
