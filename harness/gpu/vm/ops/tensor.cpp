// The tensor cores' instructions for one warp: wmma, mma, ldmatrix, stmatrix and movmatrix.
#include <algorithm>

#include "gpu/vm/data_flow.h"
#include "gpu/vm/ops/tensor_core.h"

namespace warpschool::sim {
namespace {

const MatrixForm& form_of(I instruction) { return std::get<MatrixForm>(instruction.form); }

void load_slot(Step& step, I instruction, const Addresses& addresses, const Slots& slots,
               unsigned slot) {
  Payload payload(slots.type().bytes());
  load(step, instruction, addresses, payload);
  slots.add_producer(slot, payload.producers[0]);
  for (const unsigned lane : each(kAllLanes)) {
    U64 value = 0;
    copy_small(&value, payload.of(lane), payload.size);
    slots.set(lane, slot, value, payload.taint(lane));
  }
}

// Each of a fragment's lines must start where a 16-byte access may.
bool is_aligned(const Step& step, I instruction, U64 base, U64 stride, AccessKind kind) {
  const U64 second_line = base + stride * instruction.type.bits / 8;
  const U64 address = base % Payload::kLargest != 0 ? base : second_line;
  if (address % Payload::kLargest == 0) return true;
  const Allocation* allocation = is_shared_address(address)
                                     ? step.block().shared_variable(shared_variable_at(address))
                                     : step.machine().memory.nearest(address);
  // What is no allocation's is refused when it is reached.
  if (allocation == nullptr) return true;
  step.machine().notify(&Observer::on_fault, Fault{step.place(instruction), Fault::kMisaligned,
                                                   kind, address, Payload::kLargest, allocation});
  step.kill(step.lanes, DeviceError::kMisalignedAddress);
  return false;
}

// A GPU moves a fragment in runs of 16 bytes, going down its lines.
void announce_requests(const Step& step, I instruction, const Fragment& fragment, U64 base,
                       U64 stride, AccessKind kind) {
  const bool by_columns = form_of(instruction).by_columns;
  const U64 lines = by_columns ? fragment.columns() : fragment.rows();
  const U64 runs =
      U64{fragment.rows()} * fragment.columns() * instruction.type.bits / 8 / Payload::kLargest;
  for (U64 first = 0; first < runs; first += kWarpSize) {
    Addresses addresses;
    for (const unsigned lane : each(kAllLanes)) {
      addresses[lane] = base + (first + lane) % lines * stride * instruction.type.bits / 8 +
                        (first + lane) / lines * Payload::kLargest;
    }
    const Place place = step.place(instruction).with(static_cast<Mask>(low_bits(runs - first)));
    step.machine().notify(&Observer::on_request,
                          Request{place, &addresses, Payload::kLargest, kind});
  }
}

// Operands: the fragment's registers, then the address, its offset and the stride in elements.
template <bool kLoads>
void run_fragment_access(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const MatrixForm form = form_of(instruction);
  const std::span<const Operand> operands = instruction.operands;
  const std::span<const Operand> where = operands.last(3);
  const Slots slots(step.frame, operands.first(operands.size() - 3));
  const Fragment fragment(form.shape, form.role, instruction.type);
  const Addresses bases =
      addresses_of(step, instruction, where[0], instruction.space, step.frame.get(where[1], 0));
  const AccessKind kind = kLoads ? AccessKind::kLoad : AccessKind::kStore;
  if (!is_aligned(step, instruction, bases[0], step.frame.get(where[2], 0), kind)) return;
  announce_requests(step, instruction, fragment, bases[0], step.frame.get(where[2], 0), kind);
  for (unsigned slot = 0; slot < slots.count(); ++slot) {
    Addresses addresses = bases;
    Payload payload(slots.type().bytes());
    for (const unsigned lane : each(kAllLanes)) {
      // Elements narrower than a byte move a register at a time.
      const auto [row, column] =
          fragment.cell(lane, slot * slots.type().bits / instruction.type.bits);
      const U64 stride = step.frame.get(where[2], lane);
      addresses[lane] += (form.by_columns ? column * stride + row : row * stride + column) *
                         instruction.type.bits / 8;
      if (kLoads) continue;
      const U64 value = slots.get(lane, slot);
      copy_small(payload.of(lane), &value, payload.size);
      payload.add_taint(lane, slots.taint(lane, slot));
    }
    if (!kLoads) payload.producers.fill(slots.producer(slot));
    if (kLoads) load_slot(step, instruction, addresses, slots, slot);
    if (!kLoads) store(step, instruction, addresses, payload);
  }
}

// Operands: D, then just the registers of A, B and C that are not repeats.
void run_product(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  step.tally(instruction, Tally::kTensorOperation);
  follow_across_lanes(step, instruction, FlowNode::kTensor);
  const MatrixShape shape = form_of(instruction).shape;
  std::span<const Operand> rest = std::span(instruction.operands).subspan(instruction.results);
  const auto next = [&](Fragment::Role role) {
    const Fragment fragment(shape, role, rest[0].type);
    const std::span<const Operand> registers =
        rest.first(fragment.slots() / Fragment::per_register(rest[0].type));
    rest = rest.subspan(registers.size());
    return read_fragment(Slots(step.frame, registers), fragment);
  };
  const Matrix a = next(Fragment::kA);
  const Matrix b = next(Fragment::kB);
  Matrix sums = next(Fragment::kAccumulator);
  multiply_accumulate(step, instruction, a, b, sums);
  const Slots results(step.frame, std::span(instruction.operands).first(instruction.results));
  const Fragment fragment(shape, Fragment::kAccumulator, instruction.type);
  for (const unsigned lane : each(kAllLanes)) {
    for (unsigned slot = 0; slot < results.count(); ++slot) {
      const auto [row, column] = fragment.cell(lane, slot);
      const std::size_t at = sums.at(row, column);
      results.set(lane, slot, encode_sum(instruction, sums.values[at]), sums.taint(at));
    }
  }
}

// Each group of eight lanes gives the addresses of the rows of one 8 x 8 matrix. Returns the lane
// that gives a slot's row, and the slot's column.
Fragment::Cell place_in_rows(I instruction, unsigned lane, unsigned slot) {
  unsigned row = lane / 4;
  unsigned column = lane % 4 * 2 + slot % 2;
  if (form_of(instruction).by_columns) std::swap(row, column);
  return {slot / 2 * 8 + row, column};
}

void run_ldmatrix(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const Addresses rows =
      addresses_of(step, instruction, instruction.input(0), instruction.space, instruction.offset);
  const Slots slots(step.frame, std::span(instruction.operands).first(instruction.results));
  // A row is one access of 16 bytes, and must be aligned as one.
  Payload whole_rows(Payload::kLargest);
  Step givers{step.warp, step.frame, step.split,
              static_cast<Mask>(low_bits(8ULL * instruction.results))};
  load(givers, instruction, rows, whole_rows);
  step.tally(instruction, Tally::kMatrixLoad);
  follow_across_lanes(step, instruction, FlowNode::kMerge, whole_rows.producers);
  for (const unsigned lane : each(kAllLanes)) {
    for (unsigned slot = 0; slot < slots.count(); ++slot) {
      const auto [giver, column] = place_in_rows(instruction, lane, slot);
      U64 value = 0;
      copy_small(&value, whole_rows.of(giver) + std::size_t{2} * column, 2);
      const Taint taint = whole_rows.taint(giver);
      slots.set(lane, slot, value,
                {static_cast<std::uint16_t>(taint.bytes >> (2 * column) & 3U), taint.origin});
    }
  }
}

void run_stmatrix(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const std::span<const Operand> registers =
      std::span(instruction.operands).first(instruction.inputs() - 1);
  const Slots slots(step.frame, registers);
  Payload whole_rows(Payload::kLargest);
  for (const unsigned lane : each(kAllLanes)) {
    for (unsigned slot = 0; slot < slots.count(); ++slot) {
      const auto [giver, column] = place_in_rows(instruction, lane, slot);
      const U64 value = slots.get(lane, slot);
      copy_small(whole_rows.of(giver) + std::size_t{2} * column, &value, 2);
      const Taint taint = slots.taint(lane, slot);
      whole_rows.add_taint(giver,
                           {static_cast<std::uint16_t>(taint.bytes << (2 * column)), taint.origin});
    }
  }
  if (DataFlow* flow = step.data_flow()) {
    for (const Operand& reg : registers) flow->graph.depend_on_all(step.frame.producer(reg));
    whole_rows.producers.fill(flow->add_node(step.place(instruction), {FlowNode::kMerge}));
  }
  const Addresses rows = addresses_of(step, instruction, instruction.operands.back(),
                                      instruction.space, instruction.offset);
  Step givers{step.warp, step.frame, step.split, static_cast<Mask>(low_bits(8 * registers.size()))};
  store(givers, instruction, rows, whole_rows);
}

void run_movmatrix(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const std::span<const Operand> operands = instruction.operands;
  follow_across_lanes(step, instruction, FlowNode::kMerge);
  const Fragment fragment({8, 8, 8}, Fragment::kA, operands[1].type);
  const Matrix source = read_fragment(Slots(step.frame, operands.last(1)), fragment);
  for (const unsigned lane : each(kAllLanes)) {
    for (const unsigned slot : {0, 1}) {
      const std::size_t at =
          source.at(fragment.cell(lane, slot).column, fragment.cell(lane, slot).row);
      Slots(step.frame, operands.first(1))
          .set(lane, slot, static_cast<U64>(source.values[at]), source.taint(at));
    }
  }
}

}  // namespace

Definitions tensor_definitions() {
  using enum Opcode;
  return {{kWmmaLoad, run_fragment_access<true>},
          {kWmmaStore, run_fragment_access<false>},
          {kMma, run_product},
          {kMmaAnd, run_product},
          {kMmaXor, run_product},
          {kLdmatrix, run_ldmatrix},
          {kStmatrix, run_stmatrix},
          {kMovmatrix, run_movmatrix}};
}

}  // namespace warpschool::sim
