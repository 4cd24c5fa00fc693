// The C library as a kernel calls it: assert, malloc and free. printf.cpp has the fourth function.
// The PTX Writer's Guide to Interoperability lists them, under "System calls".
#include <algorithm>

#include "gpu/vm/ops/builtins.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

U64 assert_fail(BuiltinCall& call) {
  call.report({.reason = Abort::kAssert, .assertion = call.read_string(call.argument(0))});
  call.step().kill(call.step().lanes, DeviceError::kAssert);
  return 0;
}

U64 device_malloc(BuiltinCall& call) { return heap_allocate(call, call.argument(0)); }

constexpr auto kLibraryFunctions = std::to_array<Builtin>({
    {"vprintf", device_printf},
    {"__assertfail", assert_fail},
    {"malloc", device_malloc},
    {"__nv_aligned_device_malloc", device_malloc},
    {"free", device_free},
});

}  // namespace

std::span<const Builtin> device_library() { return kLibraryFunctions; }

U64 heap_allocate(BuiltinCall& call, U64 size) {
  Machine& machine = call.step().machine();
  if (size > machine.heap_limit - machine.heap_in_use) return 0;
  Allocation* block =
      machine.memory.allocate(Allocation::kHeap, size, {"malloc", {}, call.place().site()});
  if (block == nullptr) return 0;
  ++machine.side_effects;
  machine.heap_in_use += size;
  return block->base;
}

U64 device_free(BuiltinCall& call) {
  const U64 address = call.argument(0);
  if (address == 0) return 0;
  Machine& machine = call.step().machine();
  Allocation* block = machine.memory.nearest(address);
  if (block == nullptr || block->freed || block->base != address ||
      block->kind != Allocation::kHeap) {
    call.report({.reason = Abort::kBadFree, .allocation = block});
    return 0;
  }
  if (block->serial < machine.rehearsal_start) return 0;
  ++machine.side_effects;
  machine.heap_in_use -= std::min(block->size, machine.heap_in_use);
  machine.memory.free(*block, {"free", {}, call.place().site()});
  return 0;
}

}  // namespace warpschool::sim
