// Branches, calls and returns. A plain branch has no handler: the scheduler takes it itself.
#include <algorithm>
#include <string>

#include "gpu/ptx/unsupported.h"
#include "sim/exec/access.h"
#include "sim/exec/ops/builtins.h"
#include "sim/exec/ops/ops.h"
#include "sim/exec/scheduler.h"
#include "sim/exec/undefined.h"

namespace warpschool::sim {
namespace {

using I = const Instruction&;

constexpr std::uint64_t kDeepestFrame = 16'000;  // what a local address has room for

void decode_bra(Decoder& d) {
  d.take("uni");
  Instruction& instruction = d.emit(nullptr, {}, {});
  instruction.flow = Instruction::kBranch;
  instruction.ends_path = true;
  instruction.targets = {d.label(0)};
}

// Keeps in the split the lanes that agree with its first on `selector`. The others try again.
std::uint64_t split_by(Step& step, I instruction, const Operand& selector) {
  report_undefined(step, instruction, selector, Use::kBranch);
  const std::uint64_t chosen = step.frame.get(selector, first_lane(step.lanes));
  Mask others = 0;
  for (const unsigned lane : each(step.lanes)) {
    if (step.frame.get(selector, lane) != chosen) others |= bit(lane);
  }
  if (others != 0) step.warp.splits.push_back({&step.frame, step.split.pc, others});
  step.split.lanes = step.lanes &= ~others;
  return chosen;
}

void abort_split(Step& step, I instruction, Abort::Reason reason, DeviceError error) {
  step.machine().tell(&Observer::on_abort, Abort{step.place(instruction), reason});
  step.kill(0, error);
  retire(step.warp, step.split, step.lanes);
}

void run_indexed_branch(Step& step, I instruction) {
  const std::uint64_t index = split_by(step, instruction, instruction.input(0));
  if (index >= instruction.targets.size()) {
    return abort_split(step, instruction, Abort::kBadCall, DeviceError::kIllegalInstruction);
  }
  step.split.pc = instruction.targets[index];
}

void decode_brx(Decoder& d) {
  d.take("idx");
  d.take("uni");
  Instruction& instruction = d.emit_control(run_indexed_branch, {}, {d.in(0, kB32)});
  instruction.ends_path = true;
  instruction.targets = d.branch_table(1);
}

void pass(const Place& place, const Frame& from, const Slot& source, Frame& to,
          const Slot& target) {
  const std::uint32_t size = std::min(source.size, target.size);
  for (std::uint32_t done = 0; done < size;) {
    Payload payload(std::min(std::bit_floor(size - done), 8U));
    const Type bits{Type::kBits, static_cast<std::uint8_t>(8 * payload.size)};
    Operand reg = source.reg;
    reg.type = bits;
    if (source.in_register) {
      payload.gather(from, {&reg, 1}, place.lanes);
    } else {
      load_frame(place, from, source.offset + done, payload);
    }
    reg = target.reg;
    reg.type = bits;
    if (target.in_register) {
      payload.scatter(to, {&reg, 1}, place.lanes);
    } else {
      store_frame(to, place.lanes, target.offset + done, payload);
    }
    done += payload.size;
  }
}

Frame& frame_for_call(Step& step, I instruction, const Code& code) {
  for (Frame* callee : step.frame.callees) {
    if (callee->call_pc == step.split.pc && callee->code == &code) return *callee;
  }
  Frame& frame = step.machine().frames.take(code);
  frame.caller = &step.frame;
  frame.call_pc = step.split.pc;
  frame.depth = step.frame.depth + 1;
  frame.caller_site = step.place(instruction).site();
  frame.trusted = step.place(instruction).trusted();
  return *step.frame.callees.emplace_back(&frame);
}

// A call's variant is its index in the function's calls; a pointer, if any, is its last operand.
void run_call(Step& step, I instruction) {
  Machine& machine = step.machine();
  const CallSite& call = step.frame.code->calls[instruction.variant];
  Function* callee = call.callee;
  if (callee == nullptr) {
    callee = machine.program.function_at(split_by(step, instruction, instruction.operands.back()));
  }
  if (callee == nullptr || callee->syntax->is_kernel ||
      callee->syntax->parameters.size() != call.arguments.size() ||
      callee->syntax->results.size() < call.results.size()) {
    return abort_split(step, instruction, Abort::kBadCall, DeviceError::kIllegalAddress);
  }
  if (step.frame.depth >= std::min(machine.settings.max_call_depth, kDeepestFrame)) {
    return abort_split(step, instruction, Abort::kStackOverflow, DeviceError::kIllegalAddress);
  }
  const Code& code = machine.program.code_of(*callee);
  Frame& frame = frame_for_call(step, instruction, code);
  frame.live |= step.lanes;
  taint_unset_registers(machine, frame, step.lanes);
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    pass(step.place(instruction), step.frame, call.arguments[k], frame, code.parameters[k]);
  }
  step.split.frame = &frame;
  step.split.pc = 0;
}

void run_exit(Step& step, I /*instruction*/) {
  step.warp.returned_early |= step.lanes;
  retire(step.warp, step.split, step.lanes);
}

void run_return(Step& step, I instruction) {
  Frame& frame = step.frame;
  if (frame.caller == nullptr) return retire(step.warp, step.split, step.lanes);
  const Code& caller = *frame.caller->code;
  const CallSite& call = caller.calls[caller.instructions[frame.call_pc].variant];
  for (std::size_t k = 0; k < call.results.size(); ++k) {
    pass(step.place(instruction), frame, frame.code->results[k], *frame.caller, call.results[k]);
  }
  step.split.frame = frame.caller;
  step.split.pc = frame.call_pc + 1;
  leave_frame(step.machine(), frame, step.lanes);
}

// Also lists the registers among them, so that the flow analysis sees them read or written.
std::vector<Slot> slots_of(Decoder& d, std::size_t list, std::vector<Operand>& registers) {
  std::vector<Slot> slots;
  for (const ptx::Operand& item : d.items(list)) {
    const Binding* bound = d.binding(item.name);
    if (bound == nullptr || bound->kind == Binding::kAddress) d.refuse();
    slots.push_back(bound->slot);
    if (bound->slot.in_register) registers.push_back(bound->slot.reg);
  }
  return slots;
}

void decode_call(Decoder& d) {
  d.take("uni");
  CallSite call;
  std::vector<Operand> results;
  std::vector<Operand> inputs;
  std::size_t next = 0;
  if (d.syntax(0).kind == ptx::Operand::kList) call.results = slots_of(d, next++, results);
  const ptx::Operand& target = d.syntax(next++);
  if (next < d.count() && d.syntax(next).kind == ptx::Operand::kList) {
    call.arguments = slots_of(d, next, inputs);
  }
  const Binding* pointer = d.binding(target.name);
  Handler builtin = nullptr;
  if (pointer != nullptr && pointer->kind == Binding::kRegister) {
    inputs.push_back(d.in(target, kB64));
  } else {
    call.name = target.name;
    call.callee = d.find_function(target.name);
    if (call.callee == nullptr) builtin = find_builtin(target.name);
  }
  Instruction& instruction = builtin != nullptr ? d.emit(builtin, results, inputs)
                                                : d.emit_control(run_call, results, inputs);
  instruction.variant = d.code().calls.size();
  d.code().calls.push_back(std::move(call));
}

void run_trap(Step& step, I instruction) {
  abort_split(step, instruction, Abort::kTrap, DeviceError::kTrap);
}

template <Handler kHandler>
void decode_end(Decoder& d) {
  d.take("uni");
  d.emit_control(kHandler, {}, {}).ends_path = true;
}

void decode_nanosleep(Decoder& d) {
  d.need_type();
  d.emit([](Step& step, I /*instruction*/) { step.warp.polled = true; }, {}, {});
}

void run_alloca(Step& step, I instruction) {
  Machine& machine = step.machine();
  for (const unsigned lane : each(step.lanes)) {
    const std::uint64_t size = step.frame.get(instruction.input(0), lane);
    if (size > machine.settings.max_memory - machine.memory.bytes_in_use()) {
      throw LimitReached(kMemoryLimit, "an alloca of " + std::to_string(size) + " bytes");
    }
    Allocation* bytes = machine.memory.allocate(Allocation::kHeap, size,
                                                {"alloca", {}, step.place(instruction).site()});
    if (bytes == nullptr) throw std::bad_alloc();
    step.frame.set(instruction.operands[0], lane, step.frame.allocas.emplace_back(bytes)->base);
  }
}

void decode_alloca(Decoder& d) {
  const Type type = d.need_type();
  d.emit(run_alloca, {d.out(0, type)}, {d.in(1, type)});
}

// What alloca gives lasts until the function returns, so there is no stack pointer to keep.
void decode_stack_pointer(Decoder& d) {
  const Type type = d.need_type();
  if (d.opcode() == "stacksave") d.copy(d.out(0, type), d.names().constant(0, type));
}

}  // namespace

Opcodes control_opcodes() {
  return {{"bra", decode_bra},
          {"brx", decode_brx},
          {"call", decode_call},
          {"ret", decode_end<run_return>},
          {"exit", decode_end<run_exit>},
          {"trap", decode_end<run_trap>},
          {"brkpt", decode_end<run_trap>},
          {"nanosleep", decode_nanosleep},
          {"alloca", decode_alloca},
          {"stacksave", decode_stack_pointer},
          {"stackrestore", decode_stack_pointer}};
}

}  // namespace warpschool::sim
