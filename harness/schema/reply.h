// What a device says in return for a command, and what it may ask of the host before that.
#pragma once

#include <string>

#include "schema/reasons.h"
#include "schema/status.h"
#include "schema/stream_clock.h"
#include "schema/work.h"

namespace warpschool {
namespace answer {

struct Description {
  Card card;
  std::uint64_t memory_bytes = 0;
};

struct Memory {
  Address base = 0;
  std::uint64_t size = 0;
  MemoryKind kind = MemoryKind::kLinear;
  std::uint64_t pitch = 0;
  unsigned flags = 0;
};

struct Kernel {
  struct Parameter {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::vector<Parameter> parameters;
  std::uint64_t argument_bytes = 0;
  std::uint64_t static_shared = 0;
  std::uint64_t max_dynamic_shared = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t max_threads = 0;
  int carve_out = -1;
  unsigned registers = 0;  // 0 if they are not known
  Dim cluster;             // from __cluster_dims__
  unsigned largest_cluster = kLargestPortableCluster;
};

struct Stream {
  enum Capture : std::uint8_t { kNone, kActive, kInvalidated };

  bool is_blocking = true;
  int priority = 0;
  Capture capture = kNone;
  Handle graph = 0;  // which also identifies the capture
  std::vector<Handle> captured_tail;
};

struct Graph {
  std::vector<Handle> nodes;
  std::vector<Handle> edge_starts;
  std::vector<Handle> edge_ends;
};

struct NewNode {
  Handle node = 0;
  Address allocated = 0;
};

struct Node {
  Handle graph = 0;
  work::Any work;
  std::vector<Handle> dependencies;
  bool is_enabled = true;
};

enum class Update : std::uint8_t { kDone, kTopologyChanged, kNodeTypeChanged };

// Until more work is enqueued, the host may access these bytes in the same way without asking.
struct Range {
  Address start = 0;
  Address end = 0;
};

using Any = std::variant<std::uint64_t, Description, Memory, Kernel, Stream, Graph, NewNode, Node,
                         Update, Range>;

}  // namespace answer

// How far a command that waits has come.
enum class Progress : std::uint8_t {
  kDone,
  kBusy,  // a kernel is polling, and the host gets a turn
  kWaitsForHostFunction,
  kSpinsOnDeviceMemory,  // which only more work could change
  kSpinsOnHostMemory,    // which another of the host's threads could change
};

// A host function whose turn has come. It ends with command::HostFunctionEnded.
struct DueHostFunction {
  std::uint64_t number = 0;
  work::HostFunction work;
  Status status = Status::kSuccess;
};

struct DeviceReply {
  Status status = Status::kSuccess;
  answer::Any answer;
  Progress progress = Progress::kDone;
  std::vector<DueHostFunction> due;
  Status sticky_error = Status::kSuccess;  // of a kernel, once the host has waited for it
  bool has_work_in_flight = false;         // that the host's accesses must be checked against
  bool may_signal_host = false;            // some of that work could end a wait that makes no call
  bool host_has_undefined = false;         // the host can reach bytes that nothing has written
  bool has_halted = false;                 // the device cannot go on, and has recorded why
  StreamClock waited_for;  // all that the caller knows to have ended, if the command was a wait
};

// A block of the host's heap, or a variable of its own.
struct HostBlock {
  Address base = 0;
  std::uint64_t size = 0;
  Address return_address = 0;  // of the call that allocated a block
  std::uint64_t serial = 0;    // tells a block from an earlier one in the same place
  std::string name;            // of a variable
  HostRegion region = HostRegion::kHeap;

  bool operator==(const HostBlock&) const = default;
};

struct HostMemory {
  bool is_mapped = false;
  std::optional<HostBlock> block;
};

// Each stands for a function of gpu/vm/host.h. A comment names what the guest sends back.
namespace question {

struct Describe {  // HostMemory
  Address address = 0;
};
struct Region {  // HostRegion
  Address address = 0;
};
struct Trace {};  // HostTrace
struct Read {     // the bare bytes
  Address address = 0;
  std::uint64_t size = 0;
};
struct Write {  // nothing; the bare bytes follow the question
  Address address = 0;
  std::uint64_t size = 0;
};
struct Map {  // where it was mapped, or 0
  Address wanted = 0;
  std::uint64_t offset = 0;  // in the shared memory
  std::uint64_t size = 0;
};
struct Unmap {  // nothing
  Address address = 0;
  std::uint64_t size = 0;
};
struct Print {  // nothing
  std::string text;
};

}  // namespace question

using DeviceMessage =
    std::variant<DeviceReply, question::Describe, question::Region, question::Trace, question::Read,
                 question::Write, question::Map, question::Unmap, question::Print>;

}  // namespace warpschool
