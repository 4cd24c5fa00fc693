// Decodes branches, calls, returns, and the instructions on the stack.
#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

// Also lists the registers among them, so that the passes see them read or written.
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

}  // namespace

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
  Opcode opcode = Opcode::kCall;
  if (pointer != nullptr && pointer->kind == Binding::kRegister) {
    inputs.push_back(d.in(target, kB64));
  } else {
    call.name = target.name;
    call.callee = d.linkage().find_function(target.name);
    if (call.callee == nullptr) {
      call.builtin = d.linkage().builtin(target.name);
      opcode = Opcode::kCallBuiltin;
    }
  }
  if (call.callee != nullptr && inline_call(d, call)) return;
  d.emit(opcode, results, inputs).form = static_cast<CallIndex>(d.code().calls.size());
  d.code().calls.push_back(std::move(call));
}

void decode_bra(Decoder& d) {
  d.take("uni");
  d.emit(Opcode::kBra, {}, {}).targets = {d.label(0)};
}

void decode_brx(Decoder& d) {
  d.take("uni");
  d.emit(Opcode::kBrxIdx, {}, {d.in(0, kB32)}).targets = d.branch_table(1);
}

void decode_end(Decoder& d) {
  d.take("uni");
  decode_bare(d);
}

void decode_nanosleep(Decoder& d) {
  d.need_type();
  decode_bare(d);
}

void decode_pmevent(Decoder& d) { d.take("mask"); }

void decode_alloca(Decoder& d) {
  const Type type = d.need_type();
  d.emit(Opcode::kAlloca, {d.out(0, type)}, {d.in(1, type)});
}

// What alloca gives lasts until the function returns, so there is no stack pointer to keep.
void decode_stack_pointer(Decoder& d) {
  const Type type = d.need_type();
  if (d.opcode() == Opcode::kStacksave) d.copy(d.out(0, type), d.names().constant(0, type));
}

}  // namespace warpschool::sim
