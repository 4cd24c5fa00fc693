// Tensor cores: wmma, mma, ldmatrix and movmatrix.
//
// Each gathers the whole warp first. Products are summed exactly and rounded once; the manual
// leaves a GPU's order and rounding open, so results may differ from one's in the last bits.
#include <algorithm>
#include <cmath>

#include "gpu/ir/fragments.h"
#include "gpu/vm/access.h"
#include "gpu/vm/data_flow.h"
#include "gpu/vm/ops/floats.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

const MatrixForm& form_of(I instruction) { return std::get<MatrixForm>(instruction.form); }

bool has_whole_warp(Step& step, I instruction) {
  if (step.lanes == kAllLanes) return true;
  step.machine().notify(
      &Observer::on_mask_mistake,
      MaskMistake{step.place(instruction), MaskMistake::kSkipped, kAllLanes, ~step.lanes});
  return false;
}

// The registers of a fragment, as elements. Each operand's type is the element's.
class Slots {
 public:
  Slots(Frame& frame, std::span<const Operand> registers)
      : frame_(frame),
        registers_(registers),
        type_(registers[0].type),
        each_(Fragment::per_register(type_)) {}

  [[nodiscard]] unsigned count() const { return registers_.size() * each_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] U64 get(unsigned lane, unsigned slot) const {
    return type_.extend(frame_.get(whole(slot), lane) >> shift(slot));
  }
  [[nodiscard]] Taint taint(unsigned lane, unsigned slot) const {
    const Taint all = frame_.taint(whole(slot), lane);
    return {static_cast<std::uint16_t>(all.bytes >> shift(slot) / 8 & low_bits(type_.bytes())),
            all.origin};
  }

  [[nodiscard]] Producer producer(unsigned slot) const { return frame_.producer(whole(slot)); }
  void add_producer(unsigned slot, Producer made_by) const {
    if (frame_.graph == nullptr) return;
    const Producer before = shift(slot) == 0 ? Producer{} : producer(slot);
    frame_.set_producer(whole(slot), kAllLanes, frame_.graph->merge(before, made_by));
  }

  // Slots are set in rising order.
  void set(unsigned lane, unsigned slot, U64 value, Taint taint) const {
    const Operand reg = whole(slot);
    const U64 below = frame_.get(reg, lane) & low_bits(shift(slot));
    const Taint before = shift(slot) == 0 ? Taint{} : frame_.taint(reg, lane);
    frame_.set(reg, lane, below | (value & low_bits(type_.bits)) << shift(slot));
    frame_.set_taint(reg, lane,
                     {static_cast<std::uint16_t>(before.bytes | taint.bytes << shift(slot) / 8),
                      taint.bytes != 0 ? taint.origin : before.origin});
  }

 private:
  [[nodiscard]] unsigned shift(unsigned slot) const { return slot % each_ * type_.bits; }
  [[nodiscard]] Operand whole(unsigned slot) const {
    Operand reg = registers_[slot / each_];
    reg.type = type_.bits == 64 ? kB64 : kB32;
    return reg;
  }

  Frame& frame_;
  std::span<const Operand> registers_;
  Type type_;
  unsigned each_;
};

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

struct Matrix {
  Matrix(const Slots& slots, const Fragment& fragment)
      : columns(fragment.columns()),
        values(std::size_t{fragment.rows()} * columns),
        taints(values.size()) {
    for (const unsigned lane : each(kAllLanes)) {
      for (unsigned slot = 0; slot < fragment.slots(); ++slot) {
        const auto [row, column] = fragment.cell(lane, slot);
        const U64 bits = slots.get(lane, slot);
        values[at(row, column)] = slots.type().is_float()
                                      ? to_real(bits, slots.type())
                                      : static_cast<Real>(static_cast<std::int64_t>(bits));
        taints[at(row, column)] = slots.taint(lane, slot);
      }
    }
  }
  [[nodiscard]] std::size_t at(unsigned row, unsigned column) const {
    return std::size_t{row} * columns + column;
  }

  unsigned columns;
  std::vector<Real> values;
  std::vector<Taint> taints;
};

Real accumulate(I instruction, Real sum, Real a, Real b) {
  if (instruction.opcode == Opcode::kMmaXor) return sum + (a != b ? 1 : 0);
  // Double precision is the exception: it is defined as one fused step after another.
  if (instruction.type == kF64)
    return std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(sum));
  return sum + a * b;
}

U64 encode(I instruction, Real sum) {
  if (instruction.type.is_float()) return from_real(sum, instruction.type);
  return static_cast<std::int64_t>(
      instruction.saturate ? std::clamp<Real>(sum, -0x1p31L, 0x1p31L - 1) : sum);
}

// Each lane's results are taken to depend on every lane's inputs.
void follow_across_lanes(const Step& step, I instruction, FlowNode::Kind kind,
                         std::span<const Producer> loaded = {}) {
  DataFlow* flow = step.data_flow();
  if (flow == nullptr) return;
  for (const Producer& producer : loaded) flow->graph.depend_on_all(producer);
  for (std::size_t i = 0; i < instruction.inputs(); ++i)
    flow->graph.depend_on_all(step.frame.producer(instruction.input(i)));
  const Producer result = flow->add_node(step.place(instruction), {kind});
  for (std::size_t i = 0; i < instruction.results; ++i)
    step.frame.set_producer(instruction.operands[i], kAllLanes, result);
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
    return Matrix(Slots(step.frame, registers), fragment);
  };
  const Matrix a = next(Fragment::kA);
  const Matrix b = next(Fragment::kB);
  const Matrix c = next(Fragment::kAccumulator);
  const Slots results(step.frame, std::span(instruction.operands).first(instruction.results));
  const Fragment fragment(shape, Fragment::kAccumulator, instruction.type);
  for (const unsigned lane : each(kAllLanes)) {
    for (unsigned slot = 0; slot < results.count(); ++slot) {
      const auto [row, column] = fragment.cell(lane, slot);
      Real sum = c.values[c.at(row, column)];
      Taint taint = c.taints[c.at(row, column)];
      for (unsigned k = 0; k < shape.k; ++k) {
        sum = accumulate(instruction, sum, a.values[a.at(row, k)], b.values[b.at(k, column)]);
        if (taint.bytes == 0) taint = a.taints[a.at(row, k)];
        if (taint.bytes == 0) taint = b.taints[b.at(k, column)];
      }
      if (taint.bytes != 0) {
        taint = {static_cast<std::uint16_t>(low_bits(instruction.type.bytes())),
                 step.machine().origins.computed(taint.origin, step.place(instruction).site())};
      }
      results.set(lane, slot, encode(instruction, sum), taint);
    }
  }
}

// Each group of eight lanes gives the addresses of the rows of one 8 x 8 matrix.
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
  follow_across_lanes(step, instruction, FlowNode::kMerge, whole_rows.producers);
  for (const unsigned lane : each(kAllLanes)) {
    for (unsigned slot = 0; slot < slots.count(); ++slot) {
      unsigned row = lane / 4;
      unsigned column = lane % 4 * 2 + slot % 2;
      if (form_of(instruction).by_columns) std::swap(row, column);
      const unsigned giver = slot / 2 * 8 + row;
      U64 value = 0;
      copy_small(&value, whole_rows.of(giver) + std::size_t{2} * column, 2);
      const Taint taint = whole_rows.taint(giver);
      slots.set(lane, slot, value,
                {static_cast<std::uint16_t>(taint.bytes >> (2 * column) & 3U), taint.origin});
    }
  }
}

void run_movmatrix(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  const std::span<const Operand> operands = instruction.operands;
  follow_across_lanes(step, instruction, FlowNode::kMerge);
  const Fragment fragment({8, 8, 8}, Fragment::kA, operands[1].type);
  const Matrix source(Slots(step.frame, operands.last(1)), fragment);
  for (const unsigned lane : each(kAllLanes)) {
    for (const unsigned slot : {0, 1}) {
      const std::size_t at =
          source.at(fragment.cell(lane, slot).column, fragment.cell(lane, slot).row);
      Slots(step.frame, operands.first(1))
          .set(lane, slot, static_cast<U64>(source.values[at]), source.taints[at]);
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
          {kMovmatrix, run_movmatrix}};
}

}  // namespace warpschool::sim
