// The commands that a device takes. They are plain data, and the device distrusts every field.
//
// A command that has an answer names its type in a comment; reply.h declares those. A command that
// must wait may come back unfinished, having changed nothing, and is then sent again.
#pragma once

#include <string>

#include "schema/host_evidence.h"
#include "schema/one_of.h"
#include "schema/status.h"
#include "schema/stream_clock.h"
#include "schema/texture.h"
#include "schema/work.h"

namespace warpschool {

// Return addresses in the host program, innermost first.
using HostTrace = std::vector<Address>;
inline constexpr int kDeepestTrace = 48;

enum class CaptureMode : std::uint8_t { kGlobal, kThreadLocal, kRelaxed };

namespace command {

// The device as a whole

struct Open {  // answer::Description
  int runtime_version = 0;
};
// A call that the guest has answered by itself, and that is only counted.
struct Note {};
// A call whose arguments the guest could not even put into a command.
struct Refuse {
  Status status = Status::kInvalidValue;
  CallFault fault = CallFault::kNullResult;
  // As in evidence::CallRefused.
  std::string name;
  std::uint64_t amount = 0;
  std::uint64_t bound = 0;
  std::string returned;  // the name of the error, for a library that has its own
};
struct ReportUnsupported {
  std::string feature;
};
struct SetHeapLimit {
  std::uint64_t bytes = 0;
};
struct SetStackLimit {
  std::uint64_t bytes = 0;
};
struct Reset {};

// Code

struct LoadModule {  // its number
  std::string ptx;
  bool is_relocatable = false;
};
// These two say which address in the host program stands for one of a module's names.
struct BindKernel {
  std::uint64_t module = 0;
  std::string name;
  Address function = 0;
};
struct BindVariable {
  std::uint64_t module = 0;
  std::string name;
  Address variable = 0;
  std::uint64_t size = 0;
};
struct FindVariable {  // answer::Memory
  Address variable = 0;
};
struct FindName {  // answer::Memory for a variable, with a base of 0 for a kernel
  std::uint64_t module = 0;
  std::string name;
  bool is_kernel = false;
};
struct DescribeKernel {  // answer::Kernel
  Address function = 0;
  bool wants_registers = false;  // which are slow to find out
};
struct SetKernelAttribute {
  enum Attribute : std::uint8_t { kMaxDynamicShared, kCarveOut, kLargeClusters };

  Address function = 0;
  Attribute attribute = kMaxDynamicShared;
  int value = 0;
};
struct CountResidentBlocks {  // on one multiprocessor
  Address function = 0;
  std::uint64_t threads = 0;
  std::uint64_t dynamic_shared = 0;
};

// Memory

struct Allocate {  // answer::Memory
  MemoryKind kind = MemoryKind::kLinear;
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;  // only pitched memory has more
  unsigned flags = 0;
  Address destination = 0;  // where the pointer will be stored, to tell a leak from untidiness
};
struct Free {
  Address address = 0;
  bool is_pinned = false;
};
struct Register {
  Address address = 0;
  std::uint64_t size = 0;
  unsigned flags = 0;
};
struct Unregister {
  Address address = 0;
};
struct FindMemory {  // answer::Memory, whose size is 0 if none holds the address
  Address address = 0;
};
struct CountBytesInUse {
  bool of_graphs = false;
};
struct CreateTexture {  // its handle
  Texture texture;
};
struct DestroyTexture {
  Handle texture = 0;
};

// Streams and events

struct CreateStream {  // its handle
  bool is_blocking = true;
  int priority = 0;
  bool is_threads_own = false;  // cudaStreamPerThread, which no program destroys
};
struct DestroyStream {
  Handle stream = 0;
};
struct DescribeStream {  // answer::Stream
  Handle stream = 0;
  bool asks_about_capture = false;
};
struct CreateEvent {  // its handle
  bool is_timed = true;
};
struct DestroyEvent {
  Handle event = 0;
};
struct Enqueue {  // the address, for work::Allocate
  Handle stream = kDefaultStream;
  work::Any work;
  bool is_asynchronous = true;  // as the names of the API's copies and memsets have it
};
struct Wait {
  enum Target : std::uint8_t { kDevice, kStream, kEvent };

  Target target = kDevice;
  Handle handle = 0;
  bool is_query = false;  // returns Status::kNotReady instead of waiting
};
struct TimeEvents {  // nanoseconds
  Handle start = 0;
  Handle end = 0;
};

// Graphs

struct BeginCapture {
  Handle stream = 0;
  CaptureMode mode = CaptureMode::kGlobal;
};
struct EndCapture {  // the graph's handle
  Handle stream = 0;
};
struct ChangeCapturedTail {
  Handle stream = 0;
  std::vector<Handle> nodes;
  bool replaces = false;
};
struct CreateGraph {  // its handle
  std::optional<Handle> original;
};
struct DestroyGraph {
  Handle graph = 0;
};
struct DescribeGraph {  // answer::Graph
  Handle graph = 0;
};
struct AddNode {  // answer::NewNode
  Handle graph = 0;
  std::vector<Handle> dependencies;
  work::Any work;
};
// With an executable, these two are about the node's copy in it.
struct ChangeNode {
  std::optional<Handle> executable;
  Handle node = 0;
  std::optional<work::Any> work;
  std::optional<bool> is_enabled;
};
struct DescribeNode {  // answer::Node
  std::optional<Handle> executable;
  Handle node = 0;
};
struct DestroyNode {
  Handle node = 0;
};
struct FindInClone {  // the handle of the node's copy
  Handle clone = 0;
  Handle node = 0;
};
struct ChangeEdge {
  Handle graph = 0;
  Handle from = 0;
  Handle to = 0;
  bool adds = true;
};
struct Instantiate {  // the executable's handle
  Handle graph = 0;
  bool frees_on_launch = false;  // what its last launch allocated
};
struct UpdateExecutable {  // answer::Update
  Handle executable = 0;
  Handle graph = 0;
};
struct LaunchGraph {
  Handle executable = 0;
  std::optional<Handle> stream;  // none: it is only uploaded
};
struct DestroyExecutable {
  Handle executable = 0;
};

// What the host's own code does. The device can only take the guest's word for these.

// It is about to touch pinned or managed memory while work is in flight.
struct HostAccess {  // answer::Range
  Address address = 0;
  std::uint64_t size = 0;
  bool writes = false;
};
// It uses bytes that look as if nothing had written them.
struct HostReadsPoison {  // 1 if there is no need to ask about other bytes of the same result
  Address address = 0;
  std::uint64_t size = 0;
  bool is_result = false;  // a test's, which no line of the program reads
};
struct HostFunctionEnded {
  std::uint64_t number = 0;
  std::vector<HostAccess> accesses;
};
// It lets time pass, in which the device gets on with its work.
struct HostSleeps {
  std::uint64_t nanoseconds = 0;
};
// It reads a clock, for the second time at least, and has not waited since its last launch.
struct HostReadsClock {};
struct HostOutOfMemory {
  std::uint64_t bytes = 0;
};
struct HostCrashed {
  int signal = 0;
  Address address = 0;
};
struct HostTimedOut {};
struct HostExits {};

// For a test driver that is linked into the program, and calls the code under test.

// While set, calls are the driver's own, and are measured apart.
struct MarkDriverCalls {
  bool are_drivers = false;
};
// The driver gives this allocation to the code under test, which must not free it.
struct Lend {
  Address address = 0;
  std::string name;
};
// These bytes, which lie at this address of the host's, are the running test's next output.
struct DeclareOutput {
  Address address = 0;
  Bytes bytes;
};
// Reports the leaks, measures and counters of one test, and starts them afresh.
struct EndTest {};
// Passes the driver's bytes on among the device's records, marked as the guest's.
struct Relay {
  Bytes bytes;
};

using Any =
    OneOf<Note, Open, Refuse, ReportUnsupported, SetHeapLimit, Reset, LoadModule, BindKernel,
          BindVariable, FindVariable, DescribeKernel, SetKernelAttribute, CountResidentBlocks,
          Allocate, Free, Register, Unregister, FindMemory, CountBytesInUse, CreateStream,
          DestroyStream, DescribeStream, CreateEvent, DestroyEvent, Enqueue, Wait, TimeEvents,
          BeginCapture, EndCapture, ChangeCapturedTail, CreateGraph, DestroyGraph, DescribeGraph,
          AddNode, ChangeNode, DescribeNode, DestroyNode, FindInClone, ChangeEdge, Instantiate,
          UpdateExecutable, LaunchGraph, DestroyExecutable, HostAccess, HostReadsPoison,
          HostFunctionEnded, HostSleeps, HostOutOfMemory, HostCrashed, HostTimedOut, HostExits,
          MarkDriverCalls, Lend, EndTest, Relay, DeclareOutput, SetStackLimit, FindName,
          CreateTexture, DestroyTexture, HostReadsClock>;

}  // namespace command

// The call of the CUDA API on whose behalf a command is sent.
struct ApiCall {
  std::string function;
  HostTrace trace;           // if it is empty and is needed, the device asks for it
  bool is_counted = true;    // false for a call's later commands
  std::uint64_t thread = 0;  // any number that tells the host's threads apart
  CaptureMode thread_mode = CaptureMode::kGlobal;
  // Nothing on the host can act while this waits, so work that waits for the host never ends.
  bool is_host_stuck = false;
  std::optional<ThreadClocks> clocks;  // without them, it knows of every wait so far
};

struct DeviceCommand {
  command::Any body;
  ApiCall call;
};

}  // namespace warpschool
