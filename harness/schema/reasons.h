// The enumerations that both the simulated GPU and the reports know. Those inside a struct are
// brought into the simulator's own types with `using enum`.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpschool {

struct MemoryKinds {
  enum Kind : std::uint8_t {
    kLinear,
    kPitched,
    kManaged,
    kPinned,
    kRegistered,
    kSymbol,
    kConstant,
    kHeap,
    kParameters,
    kStaticShared,
    kDynamicShared,
  };
  static constexpr std::size_t kCount = kDynamicShared + 1;
};
using MemoryKind = MemoryKinds::Kind;

enum class HostRegion : std::uint8_t { kHeap, kStack, kStatic, kOther };

enum class AccessKind : std::uint8_t { kLoad, kStore, kUpdate };

// Why an access is refused.
struct FaultReasons {
  enum Reason : std::uint8_t {
    kOutOfBounds,
    kMisaligned,
    kFreed,
    kReadOnly,
    kNowhere,       // no allocation is anywhere near
    kForeignStack,  // another thread's local memory, or that of a call which has returned
  };
};

// How an undefined value came to matter.
enum class Use : std::uint8_t { kBranch, kAddress, kResult, kPrinted };

// Why a kernel was stopped. The first five are proofs that it would never end.
enum class Stall : std::uint8_t {
  kBlocked,    // every thread waits at a barrier or a collective
  kSpinning,   // threads poll memory that nobody will change
  kTrapped,    // a thread has no way to the end of the kernel
  kUnmet,      // every thread waits for an mbarrier, its cluster or its warpgroup
  kRepeating,  // threads go round the same states without polling
  kInstructionLimit,
  kTimeIsUp
};

// What a thread can wait for without leaving its cluster.
enum class Awaited : std::uint8_t { kMbarrier, kCluster, kWarpgroup };

struct MaskReasons {
  enum Reason : std::uint8_t { kOmitsCaller, kDisagrees, kNeverJoined, kSkipped };
};

struct AbortReasons {
  enum Reason : std::uint8_t {
    kAssert,
    kTrap,
    kStackOverflow,
    kBadCall,
    kBadFree,
    kBadLaunch,
    kSharedForChild,
    kStackFull,
    kBadTexture,
    kOutsideSurface,
    kNoTensorMap,
    kMisalignedBox,
    kBoxBeforeStart,
    kOddBulkSize,
    kTooManyRegisters,
  };
};

}  // namespace warpschool
