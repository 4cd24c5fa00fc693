// What the device records of a mistake in host code, or in a call of the CUDA API.
#pragma once

#include "schema/call_fault.h"
#include "schema/kernel_evidence.h"

namespace warpschool::evidence {

enum class CopySide : std::uint8_t { kDestination, kSource };

// Most faults need none of the fields that follow `fault`.
struct CallRefused {
  CallFault fault = CallFault::kNullResult;
  std::uint64_t amount = 0;
  std::uint64_t bound = 0;
  std::string name;
  CopySide side = CopySide::kDestination;
  HostRegion region = HostRegion::kOther;
  std::string function;
  BadShape shape;
};

struct BadFree {
  std::string function;
  SiteRef first_freed_at;  // of a double free
  Memory memory;
  std::int64_t offset = 0;
};

struct FreedInCall {
  std::string function;  // empty for a node of a graph
  SiteRef freed_at;
  Memory memory;
};

// A side that has to be on the device is on the host.
struct WrongSide {
  enum Task : std::uint8_t { kSet, kHostToDevice, kDeviceToHost, kDeviceToDevice };

  std::string function;
  Task task = kSet;
  CopySide side = CopySide::kDestination;
  HostRegion region = HostRegion::kOther;
  std::string shadowed;  // the device variable whose host shadow that is, if any
};

struct CopyOverrun {
  std::string function;
  Memory memory;
  std::int64_t offset = 0;
  std::uint64_t span = 0;
  std::uint64_t rows = 0;
};

struct HostCopyOverrun {
  std::string function;
  CopySide side = CopySide::kDestination;
  std::uint64_t offset = 0;
  std::uint64_t span = 0;
  std::uint64_t block_size = 0;
  std::uint64_t rows = 0;
  std::uint64_t pitch = 0;
  std::string variable;  // unless it is a block of the heap
};

// A graph's copy names memory of the host's that has been freed, or whose function has returned.
struct HostMemoryGone {
  SiteRef node_at;
  CopySide side = CopySide::kDestination;
  std::string variable;  // as above
};

// An operand of a call of cuBLAS.
struct BadMatrix {
  enum Fault : std::uint8_t { kNotOnDevice, kFreed, kOutOfBounds, kUnwritten };

  Fault fault = kNotOnDevice;
  std::string function;
  std::string operand;
  std::optional<Memory> memory;
  std::int64_t offset = 0;  // of its first byte, or of one that is unwritten
  std::uint64_t span = 0;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

struct EarlyClock {
  SiteRef launch;
};

struct CaptureEscaped {
  SiteRef began_at;
};

struct WideMemsetValue {
  std::string function;
  std::int32_t value = 0;
};

struct RowsIgnored {
  std::string function;
  Memory memory;
  CopySide side = CopySide::kDestination;
  std::optional<std::uint64_t> flat_run;  // its length, if the call took the rows as one
  std::uint64_t step = 0;
};

// With work that a stream may still be doing: a `stream-race` or a `host-race`.
struct UnorderedAccess {
  std::string other_function;
  SiteRef other_at;
  bool other_writes = false;
  Memory memory;
  bool writes = false;
  std::uint64_t offset = 0;
};

struct EarlyElapsedTime {};

struct UndefinedOnHost {
  std::optional<SiteRef> copied_at;  // by a kernel
  Memory memory;
  std::uint64_t offset = 0;
};

// Seen only when the memory is freed.
struct PinnedOverrun {
  Memory memory;
  std::uint64_t offset = 0;
  SiteRef freed_at;
};

// The host touched what it cannot: device memory, freed memory, or bytes beside managed memory.
struct HostFault {
  Memory memory;
  std::int64_t offset = 0;
  SiteRef freed_at;
};

struct HostCrash {
  int signal = 0;
  std::optional<std::uint64_t> address;  // of a bad access; 0 for any in the null page
};

struct Leak {
  Memory memory;
  std::uint64_t times = 1;  // that one call allocated into one pointer
};

struct HostOutOfMemory {
  std::uint64_t bytes = 0;
};

struct HostTimeout {};

struct NotSimulated {
  std::string feature;
};

struct LimitPassed {
  enum What : std::uint8_t {
    kLaunch,      // `amount` blocks of `other` threads
    kNesting,     // of kernels
    kAllocation,  // with `other` bytes in use already
    kAlloca,
    kQueue,  // operations that wait their turn
    kGraph,  // nodes, with those of its child graphs
    kOwnMemory,
  };

  What what = kLaunch;
  std::uint64_t amount = 0;
  std::uint64_t other = 0;
};

}  // namespace warpschool::evidence
