// What the instructions of the tensor cores share: matrices, the fragments of registers that hold
// them, and the arithmetic.
#pragma once

#include <span>
#include <vector>

#include "gpu/vm/access.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {

// Reports the mistake if not.
bool has_whole_warp(Step& step, I instruction);

// Each lane's results are taken to depend on every lane's inputs, and on all that was `loaded`.
void follow_across_lanes(const Step& step, I instruction, FlowNode::Kind kind,
                         std::span<const Producer> loaded = {});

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

// A double holds every element exactly.
struct Matrix {
  Matrix(unsigned its_rows, unsigned its_columns, Type its_type)
      : rows(its_rows), columns(its_columns), type(its_type), values(std::size_t{rows} * columns) {}

  [[nodiscard]] std::size_t at(unsigned row, unsigned column) const {
    return std::size_t{row} * columns + column;
  }
  [[nodiscard]] Taint taint(std::size_t i) const { return taints.empty() ? Taint{} : taints[i]; }
  void set(std::size_t i, U64 bits, Taint taint);

  unsigned rows;
  unsigned columns;
  Type type;
  std::vector<double> values;  // row after row
  std::vector<Taint> taints;   // empty while all are defined
};

Matrix read_fragment(const Slots& slots, const Fragment& fragment);

// Adds a times b to `sums`, as `instruction` does.
void multiply_accumulate(const Step& step, I instruction, const Matrix& a, const Matrix& b,
                         Matrix& sums);
// A sum's bits, in the instruction's type.
U64 encode_sum(I instruction, double sum);

}  // namespace warpschool::sim
