// What the checkers record of a mistake in a kernel. Sizes and offsets are in bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schema/card.h"
#include "schema/reasons.h"
#include "schema/site.h"

namespace warpschool::evidence {

struct Index3 {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t z = 0;
};

struct Thread {
  Index3 in_block;
  Index3 block;
};

// An allocation or a variable.
struct Memory {
  MemoryKind kind = MemoryKind::kLinear;
  std::uint64_t size = 0;
  std::uint64_t pitch = 0;  // these two only if it is pitched
  std::uint64_t row_bytes = 0;
  std::string name;  // empty if only the source at `made_at` can tell
  bool is_lent = false;
  std::string made_by;  // a function
  SiteRef made_at;
};

struct Access {
  bool writes = false;
  unsigned size = 0;
};

// A sum or a product of two ints that passed 2^31, and so made an index negative.
struct Overflow {
  SiteRef at;
  std::int64_t exact = 0;
};

struct OutOfBounds {
  // The thread is `factor` times as far into the memory as the row that is its own.
  struct RowOvershot {
    std::uint64_t row = 0;
    std::uint64_t factor = 0;
  };
  // The element's index is the thread's own.
  struct ThreadsElement {
    std::uint64_t grid_width = 0;
    bool sized_in_elements = false;  // there is about one byte for each thread
  };

  Access access;
  std::optional<Memory> memory;  // empty for a local variable
  std::int64_t offset = 0;
  std::uint64_t size = 0;
  std::optional<RowOvershot> overshot;
  std::optional<ThreadsElement> element;
  std::optional<SiteRef> sized_at;  // the launch, for dynamic shared memory
  std::optional<Overflow> overflow;
};

struct Misaligned {
  Access access;
  std::optional<Memory> memory;  // empty for a local variable
  std::int64_t offset = 0;
  std::uint64_t past_alignment = 0;
};

struct FreedAccess {
  Access access;
  SiteRef freed_at;
  Memory memory;
  std::string freed_by;
};

struct HostPointer {
  Access access;
  SiteRef launch;
  HostRegion region = HostRegion::kOther;
  std::uint64_t argument = 0;  // that held the address, from 1; 0 if none did
  bool by_reference = false;
};

struct InvalidPointer {
  enum Target : std::uint8_t { kNull, kNothing, kConstant, kForeignStack };

  Access access;
  Target target = kNothing;
  std::uint64_t address = 0;
  std::optional<Overflow> overflow;
};

struct PaddingAccess {
  Access access;
  Memory memory;
  std::uint64_t row = 0;
  std::uint64_t column = 0;
  std::optional<std::uint64_t>
      packed_row;  // the thread's own, if it would lie here without padding
};

struct Race {
  enum Action : std::uint8_t { kRead, kWrite, kAtomic };
  enum Grid : std::uint8_t { kSame, kParent, kSibling };
  // What lies between two threads of one grid.
  enum Gap : std::uint8_t {
    kSameWarp,
    kOtherWarp,
    kAtomicAndPlain,
    kOtherBlock,
    kBlockScope,
    kAsyncCopy,
    kOneInLock,
  };

  SiteRef other_at;
  Memory memory;
  Action action = kRead;
  unsigned size = 0;
  std::uint64_t offset = 0;
  bool is_volatile = false;
  Action other_action = kRead;
  Grid other_grid = kSame;
  Thread other_thread;  // not known in a sibling
  Gap gap = kSameWarp;
  std::optional<SiteRef> barrier_at;  // the block's last, if it is written between the two lines
};

// Two accesses that a flag or a lock orders, but for a fence after it was read.
struct MissingFence {
  SiteRef other_at;
  Memory memory;
  bool writes = false;
  bool is_in_lock = false;
  std::optional<SiteRef> cached_at;  // where the block had read that memory before it changed
};

// Memory that one kernel both writes, and reaches by a way that promises that it does not.
struct ReadOnlyWritten {
  SiteRef other_at;
  Memory memory;
  bool reads_after_write = false;
  // The rest is for two of a kernel's arguments, and else the way is __ldg or a texture. PTX does
  // not say which are __restrict__, so the parent drops the finding or fills in their names.
  std::string kernel;
  SiteRef declared_at;
  std::uint64_t written_argument = 0;  // from 1
  std::uint64_t other_argument = 0;
  std::string written_name;
  std::string other_name;
};

struct BadArithmetic {
  enum Kind : std::uint8_t { kInfinity, kNan, kDivisionByZero };

  Kind kind = kInfinity;
  bool is_half = false;
  Use use = Use::kResult;
  SiteRef effect_at;
};

// A launch reads a generator's state that an earlier launch drew from and left as it was.
struct StateNotStored {
  Memory memory;
};

struct WrapIgnored {
  SiteRef created_at;
  bool mirrors = false;
};

struct SharedAlias {
  std::string first;
  std::string second;
  SiteRef stored_at;
};

struct BarrierSplit {
  SiteRef other_at;
  Thread other_thread;
  bool by_other_call = false;
};

struct BarrierSkipped {
  std::uint64_t missing = 0;
  std::uint64_t block_threads = 0;
};

struct EarlyReturn {
  std::uint64_t threads = 0;
  SiteRef returned_at;
};

struct WrongMask {
  MaskReasons::Reason reason = MaskReasons::kOmitsCaller;
  std::uint32_t mask = 0;
  std::uint32_t culprits = 0;
  std::uint32_t other_mask = 0;
};

struct UndefinedValue {
  enum Source : std::uint8_t { kUnwritten, kAbsentLane, kPendingCopy, kUpload, kPendingProduct };

  Source source = kUnwritten;
  SiteRef read_at;               // or where it was uploaded
  std::optional<Memory> memory;  // of an unwritten value; empty for a local variable
  std::uint64_t position = 0;    // the offset in that, or the lane
  Use use = Use::kResult;
  SiteRef effect_at;
};

// Of an mbarrier's present phase.
struct PhaseCounts {
  std::uint64_t arrivals_needed = 0;
  std::uint64_t arrivals_missing = 0;
  std::uint64_t bytes_expected = 0;
  std::uint64_t bytes_copied = 0;  // by all the copies that name it
  SiteRef initialised_at;
  SiteRef expected_at;
};

struct UnmetWait {
  Awaited awaited = Awaited::kMbarrier;
  PhaseCounts counts;
};

// An mbarrier's phase has ended with a copy still on its way.
struct PhaseEndedEarly {
  PhaseCounts counts;
};

// An access that nothing orders with the work of the copy engine or the tensor cores.
struct AgentRace {
  enum Party : std::uint8_t { kThread, kCopy, kProduct };
  enum Gap : std::uint8_t {
    kThreadsAccess,  // the other party is a thread, and nothing says that it has finished
    kNeverAwaited,   // so far
    kAwaitedByOther,
    kOlderPhase,  // this warp has passed the mbarrier, but for an earlier phase
  };

  Party party = kThread;
  bool writes = false;
  Party other_party = kCopy;
  bool other_writes = false;
  bool other_has_mbarrier = false;
  SiteRef other_at;
  Memory memory;
  std::uint64_t offset = 0;
  Gap gap = kNeverAwaited;
  SiteRef waited_at;
};

struct NoProxyFence {
  AgentRace::Party party = AgentRace::kCopy;
  SiteRef written_at;
  Memory memory;
};

struct NoWarpgroupFence {};

// In bytes, with 0 for no swizzle.
struct SwizzleMismatch {
  unsigned written = 0;
  unsigned read = 0;
  SiteRef written_at;
  Memory memory;
};

// Shared memory is reached when its block need not be there.
struct AbsentBlock {
  enum When : std::uint8_t { kBeforeStart, kAfterExit, kOwnCopyAfterExit };

  When when = kAfterExit;
  unsigned rank = 0;
};

struct KernelStopped {
  Stall stall = Stall::kBlocked;
  std::string kernel;
  std::optional<SiteRef> others_at;
  std::optional<std::uint64_t> instructions;  // the limit; or, at a timeout, those of a long block
  std::uint64_t blocks = 0;
};

// Why a GPU would refuse a launch.
struct BadShape {
  enum Fault : std::uint8_t {
    kGrid,
    kBlock,
    kThreads,
    kLaunchBounds,
    kSharedMemory,
    kRegisters,
    kClusterTooLarge,
    kClusterUneven,
    kOtherCluster
  };

  Fault fault = kGrid;
  Dim shape;                // of the grid, the block or the cluster
  Dim largest;              // or what a cluster must fit
  std::uint64_t bound = 0;  // on threads, or on bytes of shared memory
  std::uint64_t static_bytes = 0;
  std::uint64_t dynamic_bytes = 0;
  std::uint64_t registers = 0;
};

struct ThreadAborted {
  AbortReasons::Reason reason = AbortReasons::kAssert;
  std::string assertion;
  std::optional<BadShape> shape;  // of a child launch
  std::uint64_t call_depth = 0;
  std::optional<Memory> memory;
  std::optional<SiteRef> freed_at;
  std::uint64_t stack_bytes = 0;
};

}  // namespace warpschool::evidence
