// Each builtin is written for one thread, and run for one lane after another.
#include "gpu/vm/ops/builtins.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/ptx/unsupported.h"
#include "gpu/vm/access.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

constexpr U64 kTailLaunchStream = 3;
constexpr U64 kInvalidConfiguration = 9;
constexpr std::size_t kLongestString = 1U << 20U;

// Each thread has a last error of its own.
struct LastErrors {
  std::map<unsigned, U64> by_thread;
};

U64& last_error(const BuiltinCall& call) {
  const Place place = call.place();
  return place.block().attachments.get<LastErrors>().by_thread[place.warp->thread(
      first_lane(place.lanes))];
}

void report(const BuiltinCall& call, Abort::Reason reason, std::string detail,
            const Allocation* allocation = nullptr) {
  call.step().machine().tell(&Observer::on_abort,
                             Abort{call.place(), reason, std::move(detail), allocation});
}

U64 assert_fail(BuiltinCall& call) {
  report(call, Abort::kAssert, call.read_string(call.argument(0)));
  call.step().kill(call.step().lanes, DeviceError::kAssert);
  return 0;
}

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

U64 device_malloc(BuiltinCall& call) { return heap_allocate(call, call.argument(0)); }

U64 device_free(BuiltinCall& call) {
  const U64 address = call.argument(0);
  if (address == 0) return 0;
  Machine& machine = call.step().machine();
  Allocation* block = machine.memory.nearest(address);
  if (block == nullptr || block->freed || block->base != address ||
      block->kind != Allocation::kHeap) {
    report(call, Abort::kBadFree, {}, block);
    return 0;
  }
  if (block->serial < machine.rehearsal_start) return 0;
  ++machine.side_effects;
  machine.heap_in_use -= std::min(block->size, machine.heap_in_use);
  machine.memory.free(*block, {"free", {}, call.place().site()});
  return 0;
}

U64 runtime_malloc(BuiltinCall& call) {
  constexpr U64 kOutOfMemory = 2;
  const U64 address = heap_allocate(call, call.argument(1));
  call.write(call.argument(0), sizeof address, address);
  return address == 0 ? last_error(call) = kOutOfMemory : 0;
}

Dim shape(const BuiltinCall& call, std::size_t i) {
  const auto part = [&](unsigned offset) {
    return static_cast<std::uint32_t>(call.argument(i, offset));
  };
  return {part(0), part(4), part(8)};
}

// A launch in a kernel asks for a buffer, stores its arguments there, and hands it back.
U64 prepare_launch(BuiltinCall& call) {
  Machine& machine = call.step().machine();
  Launch launch{machine.program.function_at(call.argument(0)), shape(call, 1), shape(call, 2),
                call.argument(3)};
  if (launch.kernel == nullptr || !launch.kernel->syntax->is_kernel)
    throw Unsupported("a launch through a pointer that is not a kernel's");
  launch.call = {"a launch", {}, call.place().site()};
  Allocation* buffer = machine.memory.allocate(
      Allocation::kHeap, parameter_layout(*launch.kernel->syntax).size, launch.call);
  if (buffer == nullptr) throw std::bad_alloc();
  call.step().grid().prepared_children[buffer->base] = std::move(launch);
  return buffer->base;
}

// Stream 0 is the block's, the per-thread stream the thread's, and fire-and-forget nobody's.
U64 stream_of(const BuiltinCall& call, U64 handle, U64 child_number) {
  constexpr U64 kPerThreadStream = 2;
  constexpr U64 kFireAndForgetStream = 4;
  const Place place = call.place();
  const U64 block = U64{place.block().serial} << 16U;
  if (handle == kFireAndForgetStream) return U64{1} << 63U | child_number;
  if (handle == kPerThreadStream)
    return U64{1} << 62U | block | place.warp->thread(first_lane(place.lanes));
  return handle < kPerThreadStream ? U64{1} << 61U | block : handle;
}

void refuse_shared_arguments(const BuiltinCall& call, const std::vector<std::uint8_t>& arguments) {
  for (std::size_t at = 0; at + sizeof(U64) <= arguments.size(); at += sizeof(U64)) {
    U64 value = 0;
    std::memcpy(&value, &arguments[at], sizeof value);
    if (!is_shared_address(value)) continue;
    const Allocation* shared = call.step().block().shared_variable(shared_variable_at(value));
    if (shared != nullptr && shared->holds(value, 1))
      report(call, Abort::kSharedForChild, {}, shared);
  }
}

U64 launch_child(BuiltinCall& call) {
  Machine& machine = call.step().machine();
  auto prepared = call.step().grid().prepared_children.extract(call.argument(0));
  if (!prepared) throw Unsupported("a launch whose arguments are not in a parameter buffer");
  Launch& launch = prepared.mapped();
  Allocation& buffer = *machine.memory.nearest(prepared.key());
  launch.arguments.assign(buffer.bytes, buffer.bytes + buffer.size);
  machine.memory.free(buffer, launch.call);
  if (const std::string reason = machine.refusal(launch); !reason.empty()) {
    report(call, Abort::kBadLaunch, reason);
    return last_error(call) = kInvalidConfiguration;
  }
  launch.is_tail = call.argument(1) == kTailLaunchStream;
  launch.child_number = ++machine.child_launches;
  launch.stream = stream_of(call, call.argument(1), launch.child_number);
  refuse_shared_arguments(call, launch.arguments);
  machine.tell(&Observer::on_child_launch, call.place(), launch);
  call.step().grid().children.push_back(std::move(launch));
  return 0;
}

struct Span {
  Allocation* allocation;
  U64 offset;
};

std::optional<Span> global_span(const BuiltinCall& call, U64 address, U64 size, AccessKind kind) {
  Machine& machine = call.step().machine();
  Allocation* allocation = machine.memory.nearest(address);
  if (allocation != nullptr && !allocation->freed && allocation->holds(address, size))
    return Span{allocation, address - allocation->base};
  Fault::Reason reason = Fault::kNowhere;
  if (allocation != nullptr) reason = allocation->freed ? Fault::kFreed : Fault::kOutOfBounds;
  machine.tell(&Observer::on_fault,
               Fault{call.place(), reason, kind, address, static_cast<unsigned>(size), allocation});
  return std::nullopt;
}

// Arguments: destination, source or value, size, and last the stream.
template <bool kCopies>
U64 transfer(BuiltinCall& call) {
  constexpr U64 kInvalidValue = 1;
  const U64 size = call.argument(2);
  if (size == 0) return 0;
  const auto to = global_span(call, call.argument(0), size, AccessKind::kStore);
  const auto from = kCopies ? global_span(call, call.argument(1), size, AccessKind::kLoad) : to;
  if (!to || !from) return last_error(call) = kInvalidValue;
  Launch& work = call.step().grid().children.emplace_back();
  work.is_tail = call.argument(kCopies ? 4 : 3) == kTailLaunchStream;
  work.transfer = [&machine = call.step().machine(), to = *to, from = *from, size,
                   value = static_cast<int>(call.argument(1))] {
    if (to.allocation->freed || from.allocation->freed) return;
    machine.prepare(*from.allocation, from.offset, size, false);
    machine.prepare(*to.allocation, to.offset, size, true);
    std::uint8_t* target = to.allocation->bytes + to.offset;
    if (kCopies) {
      std::memmove(target, from.allocation->bytes + from.offset, size);
      to.allocation->definedness.copy(to.offset, from.allocation->definedness, from.offset, size);
    } else {
      std::memset(target, value, size);
      to.allocation->definedness.define(to.offset, size);
    }
  };
  return 0;
}

// Children run in the order of their launches, which honours every stream and event.
U64 create_handle(BuiltinCall& call) {
  constexpr U64 kFirstHandle = 0x100;
  call.write(call.argument(0), sizeof(U64), kFirstHandle + ++call.step().machine().child_launches);
  return 0;
}

U64 succeed(BuiltinCall& /*call*/) { return 0; }
U64 wait_for_event(BuiltinCall& call) {
  call.step().grid().orders_by_events = true;
  return 0;
}
U64 peek_at_last_error(BuiltinCall& call) { return last_error(call); }
U64 get_last_error(BuiltinCall& call) { return std::exchange(last_error(call), 0); }

U64 get_device(BuiltinCall& call) {
  call.write(call.argument(0), sizeof(int), 0);
  return 0;
}

constexpr auto kBuiltins = std::to_array<std::pair<std::string_view, U64 (*)(BuiltinCall&)>>({
    {"vprintf", device_printf},
    {"__assertfail", assert_fail},
    {"malloc", device_malloc},
    {"__nv_aligned_device_malloc", device_malloc},
    {"free", device_free},
    {"__cudaCDP2Malloc", runtime_malloc},
    {"__cudaCDP2Free", device_free},
    {"__cudaCDP2GetParameterBufferV2", prepare_launch},
    {"__cudaCDP2LaunchDeviceV2", launch_child},
    {"__cudaCDP2LaunchDeviceV2_ptsz", launch_child},
    {"__cudaCDP2StreamCreateWithFlags", create_handle},
    {"__cudaCDP2EventCreateWithFlags", create_handle},
    {"__cudaCDP2StreamDestroy", succeed},
    {"__cudaCDP2EventDestroy", succeed},
    {"__cudaCDP2EventRecord", succeed},
    {"__cudaCDP2StreamWaitEvent", wait_for_event},
    {"__cudaCDP2PeekAtLastError", peek_at_last_error},
    {"__cudaCDP2GetLastError", get_last_error},
    {"__cudaCDP2GetDevice", get_device},
    {"__cudaCDP2MemcpyAsync", transfer<true>},
    {"__cudaCDP2MemsetAsync", transfer<false>},
});

}  // namespace

std::uint32_t find_builtin(std::string_view name) {
  for (std::uint32_t number = 0; number < kBuiltins.size(); ++number) {
    if (kBuiltins[number].first == name) return number;
  }
  throw Unsupported(fmt::format("the device function `{}`", plain_name(name)));
}

void run_builtin(Step& step, I instruction) {
  const auto builtin = kBuiltins[step.frame.code->call_at(instruction).builtin].second;
  for (const unsigned lane : each(step.lanes)) {
    BuiltinCall call(step, instruction, lane);
    const U64 result = builtin(call);
    if (instruction.results > 0) step.frame.set(instruction.operands[0], lane, result);
  }
  if (instruction.results > 0) step.frame.define(instruction.operands[0], step.lanes);
}

BuiltinCall::BuiltinCall(Step& step, const Instruction& instruction, unsigned lane)
    : step_{step.warp, step.frame, step.split, bit(lane)}, instruction_(instruction), lane_(lane) {}

U64 BuiltinCall::argument(std::size_t i, unsigned offset) const {
  const std::vector<Slot>& slots = step_.frame.code->call_at(instruction_).arguments;
  if (i >= slots.size() || offset >= slots[i].size)
    throw Unsupported("a builtin with other parameters than usual");
  if (slots[i].in_register) return step_.frame.get(slots[i].reg, lane_);
  U64 value = 0;
  std::memcpy(&value, &step_.frame.local[step_.frame.local_offset(lane_, slots[i].offset + offset)],
              std::min<std::size_t>(sizeof value, slots[i].size - offset));
  return value;
}

U64 BuiltinCall::read(U64 address, unsigned size) {
  Addresses addresses;
  addresses.fill(address);
  Payload payload(size);
  load(step_, instruction_, addresses, payload);
  if (payload.tainted != 0) {
    Machine& machine = step_.machine();
    machine.tell(&Observer::on_undefined_use, place(), Use::kPrinted,
                 machine.origins[payload.taint(lane_).origin]);
  }
  U64 value = 0;
  copy_small(&value, payload.of(lane_), size);
  return value;
}

void BuiltinCall::write(U64 address, unsigned size, U64 value) {
  Addresses addresses;
  addresses.fill(address);
  Payload payload(size);
  copy_small(payload.of(lane_), &value, size);
  store(step_, instruction_, addresses, payload);
}

std::string BuiltinCall::read_string(U64 address) {
  if (address == 0) return "(null)";
  std::string text;
  while (text.size() < kLongestString) {
    const auto c = static_cast<char>(read(address + text.size(), 1));
    if (c == '\0') break;
    text += c;
  }
  return text;
}

}  // namespace warpschool::sim
