// Each builtin is written for one thread, and run for one lane after another.
#include "sim/exec/ops/builtins.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/ptx/unsupported.h"
#include "sim/exec/access.h"

namespace warpschool::sim {
namespace {

using U = std::uint64_t;

constexpr U kTailLaunchStream = 3;
constexpr U kInvalidConfiguration = 9;
constexpr std::size_t kLongestString = 1U << 20U;

// Each thread has a last error of its own.
struct LastErrors {
  std::map<unsigned, U> by_thread;
};

U& last_error(const BuiltinCall& call) {
  const Place place = call.place();
  return place.block().attachments.get<LastErrors>().by_thread[place.warp->thread(
      first_lane(place.lanes))];
}

void report(const BuiltinCall& call, Abort::Reason reason, std::string detail,
            const Allocation* allocation = nullptr) {
  call.step().machine().tell(&Observer::on_abort,
                             Abort{call.place(), reason, std::move(detail), allocation});
}

U assert_fail(BuiltinCall& call) {
  report(call, Abort::kAssert, call.read_string(call.argument(0)));
  call.step().kill(call.step().lanes, DeviceError::kAssert);
  return 0;
}

U heap_allocate(BuiltinCall& call, U size) {
  Machine& machine = call.step().machine();
  if (size > machine.heap_limit - machine.heap_in_use) return 0;
  Allocation* block =
      machine.memory.allocate(Allocation::kHeap, size, {"malloc", {}, call.place().site()});
  if (block == nullptr) return 0;
  machine.heap_in_use += size;
  return block->base;
}

U device_malloc(BuiltinCall& call) { return heap_allocate(call, call.argument(0)); }

U device_free(BuiltinCall& call) {
  const U address = call.argument(0);
  if (address == 0) return 0;
  Machine& machine = call.step().machine();
  Allocation* block = machine.memory.nearest(address);
  if (block == nullptr || block->freed || block->base != address ||
      block->kind != Allocation::kHeap) {
    report(call, Abort::kBadFree, {}, block);
    return 0;
  }
  machine.heap_in_use -= block->size;
  machine.memory.free(*block, {"free", {}, call.place().site()});
  return 0;
}

U runtime_malloc(BuiltinCall& call) {
  constexpr U kOutOfMemory = 2;
  const U address = heap_allocate(call, call.argument(1));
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
U prepare_launch(BuiltinCall& call) {
  Machine& machine = call.step().machine();
  Launch launch{machine.program.function_at(call.argument(0)), shape(call, 1), shape(call, 2),
                call.argument(3)};
  if (launch.kernel == nullptr)
    throw Unsupported("a launch through a pointer that is not a kernel's");
  launch.call = {"a launch", {}, call.place().site()};
  Allocation* buffer = machine.memory.allocate(
      Allocation::kHeap, parameter_layout(*launch.kernel->syntax).size, launch.call);
  if (buffer == nullptr) throw std::bad_alloc();
  call.step().grid().prepared_children[buffer->base] = std::move(launch);
  return buffer->base;
}

// Stream 0 is the block's, the per-thread stream the thread's, and fire-and-forget nobody's.
U stream_of(const BuiltinCall& call, U handle, U child_number) {
  constexpr U kPerThreadStream = 2;
  constexpr U kFireAndForgetStream = 4;
  const Place place = call.place();
  const U block = U{place.block().serial} << 16U;
  if (handle == kFireAndForgetStream) return U{1} << 63U | child_number;
  if (handle == kPerThreadStream)
    return U{1} << 62U | block | place.warp->thread(first_lane(place.lanes));
  return handle < kPerThreadStream ? U{1} << 61U | block : handle;
}

void refuse_shared_arguments(const BuiltinCall& call, const std::vector<std::uint8_t>& arguments) {
  for (std::size_t at = 0; at + sizeof(U) <= arguments.size(); at += sizeof(U)) {
    U value = 0;
    std::memcpy(&value, &arguments[at], sizeof value);
    if (!is_shared_address(value)) continue;
    const Allocation* shared = call.step().block().shared_variable(shared_variable_at(value));
    if (shared != nullptr && shared->holds(value, 1))
      report(call, Abort::kSharedForChild, {}, shared);
  }
}

U launch_child(BuiltinCall& call) {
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
  U offset;
};

std::optional<Span> global_span(const BuiltinCall& call, U address, U size, AccessKind kind) {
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
U transfer(BuiltinCall& call) {
  constexpr U kInvalidValue = 1;
  const U size = call.argument(2);
  if (size == 0) return 0;
  const auto to = global_span(call, call.argument(0), size, AccessKind::kStore);
  const auto from = kCopies ? global_span(call, call.argument(1), size, AccessKind::kLoad) : to;
  if (!to || !from) return last_error(call) = kInvalidValue;
  Launch& work = call.step().grid().children.emplace_back();
  work.is_tail = call.argument(kCopies ? 4 : 3) == kTailLaunchStream;
  work.transfer = [to = *to, from = *from, size, value = static_cast<int>(call.argument(1))] {
    if (to.allocation->freed || from.allocation->freed) return;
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
U create_handle(BuiltinCall& call) {
  constexpr U kFirstHandle = 0x100;
  call.write(call.argument(0), sizeof(U), kFirstHandle + ++call.step().machine().child_launches);
  return 0;
}

U succeed(BuiltinCall& /*call*/) { return 0; }
U wait_for_event(BuiltinCall& call) {
  call.step().grid().orders_by_events = true;
  return 0;
}
U peek_at_last_error(BuiltinCall& call) { return last_error(call); }
U get_last_error(BuiltinCall& call) { return std::exchange(last_error(call), 0); }

U get_device(BuiltinCall& call) {
  call.write(call.argument(0), sizeof(int), 0);
  return 0;
}

template <U (*kBuiltin)(BuiltinCall&)>
void run_builtin(Step& step, const Instruction& instruction) {
  for (const unsigned lane : each(step.lanes)) {
    BuiltinCall call(step, instruction, lane);
    const U result = kBuiltin(call);
    if (instruction.results > 0) step.frame.set(instruction.operands[0], lane, result);
  }
  if (instruction.results > 0) step.frame.define(instruction.operands[0], step.lanes);
}

constexpr auto kBuiltins = std::to_array<std::pair<std::string_view, Handler>>({
    {"vprintf", run_builtin<device_printf>},
    {"__assertfail", run_builtin<assert_fail>},
    {"malloc", run_builtin<device_malloc>},
    {"__nv_aligned_device_malloc", run_builtin<device_malloc>},
    {"free", run_builtin<device_free>},
    {"__cudaCDP2Malloc", run_builtin<runtime_malloc>},
    {"__cudaCDP2Free", run_builtin<device_free>},
    {"__cudaCDP2GetParameterBufferV2", run_builtin<prepare_launch>},
    {"__cudaCDP2LaunchDeviceV2", run_builtin<launch_child>},
    {"__cudaCDP2LaunchDeviceV2_ptsz", run_builtin<launch_child>},
    {"__cudaCDP2StreamCreateWithFlags", run_builtin<create_handle>},
    {"__cudaCDP2EventCreateWithFlags", run_builtin<create_handle>},
    {"__cudaCDP2StreamDestroy", run_builtin<succeed>},
    {"__cudaCDP2EventDestroy", run_builtin<succeed>},
    {"__cudaCDP2EventRecord", run_builtin<succeed>},
    {"__cudaCDP2StreamWaitEvent", run_builtin<wait_for_event>},
    {"__cudaCDP2PeekAtLastError", run_builtin<peek_at_last_error>},
    {"__cudaCDP2GetLastError", run_builtin<get_last_error>},
    {"__cudaCDP2GetDevice", run_builtin<get_device>},
    {"__cudaCDP2MemcpyAsync", run_builtin<transfer<true>>},
    {"__cudaCDP2MemsetAsync", run_builtin<transfer<false>>},
});

}  // namespace

Handler find_builtin(std::string_view name) {
  for (const auto& [known, handler] : kBuiltins) {
    if (known == name) return handler;
  }
  throw Unsupported(fmt::format("the device function `{}`", plain_name(name)));
}

BuiltinCall::BuiltinCall(Step& step, const Instruction& instruction, unsigned lane)
    : step_{step.warp, step.frame, step.split, bit(lane)}, instruction_(instruction), lane_(lane) {}

U BuiltinCall::argument(std::size_t i, unsigned offset) const {
  const std::vector<Slot>& slots = step_.frame.code->calls[instruction_.variant].arguments;
  if (i >= slots.size() || offset >= slots[i].size)
    throw Unsupported("a builtin with other parameters than usual");
  if (slots[i].in_register) return step_.frame.get(slots[i].reg, lane_);
  U value = 0;
  std::memcpy(&value, &step_.frame.local[step_.frame.local_offset(lane_, slots[i].offset + offset)],
              std::min<std::size_t>(sizeof value, slots[i].size - offset));
  return value;
}

U BuiltinCall::read(U address, unsigned size) {
  Addresses addresses;
  addresses.fill(address);
  Payload payload(size);
  load(step_, instruction_, addresses, payload);
  if (payload.tainted != 0) {
    Machine& machine = step_.machine();
    machine.tell(&Observer::on_undefined_use, place(), Use::kPrinted,
                 machine.origins[payload.taint(lane_).origin]);
  }
  U value = 0;
  copy_small(&value, payload.of(lane_), size);
  return value;
}

void BuiltinCall::write(U address, unsigned size, U value) {
  Addresses addresses;
  addresses.fill(address);
  Payload payload(size);
  copy_small(payload.of(lane_), &value, size);
  store(step_, instruction_, addresses, payload);
}

std::string BuiltinCall::read_string(U address) {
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
