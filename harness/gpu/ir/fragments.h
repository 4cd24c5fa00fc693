// Which element of a matrix each lane holds, in each slot of a tensor-core fragment.
//
// Every layout is made of tiles eight lines deep, with four lanes to a line, each holding a short
// run of elements. The manual fixes this for mma. It leaves wmma's open, but programs rely on what
// GPUs do, so wmma follows a recording of one.
#pragma once

#include <cstdint>

#include "gpu/ptx/type.h"

namespace warpschool::sim {

struct MatrixShape {
  std::uint16_t m = 0;
  std::uint16_t n = 0;
  std::uint16_t k = 0;
};

class Fragment {
 public:
  enum Role : std::uint8_t { kA, kB, kAccumulator };

  struct Cell {
    unsigned row;
    unsigned column;
  };

  Fragment(const MatrixShape& shape, Role role, Type type)
      : rows_(role == kB ? shape.k : shape.m),
        columns_(role == kA ? shape.k : shape.n),
        run_(role == kAccumulator ? 2 : per_register(type)),
        // A product that is wider than it is tall is laid out as its own transpose.
        transposed_(role == kB || (role == kAccumulator && shape.n > shape.m)),
        pairs_lines_(lines() >= 16 && (role != kB || shape.n > shape.m)) {}

  static unsigned per_register(Type type) { return type.bits >= 32 ? 1 : 32 / type.bits; }

  [[nodiscard]] unsigned rows() const { return rows_; }
  [[nodiscard]] unsigned columns() const { return columns_; }
  // A half-precision wmma fragment has more slots than this, and repeats itself in them.
  [[nodiscard]] unsigned slots() const { return rows_ * columns_ / 32; }

  // Whether the shape and the type go together. If not, nothing else here has a meaning.
  [[nodiscard]] bool is_whole_tiles() const {
    return lines() % 8 == 0 && (transposed_ ? rows_ : columns_) % (4 * run_) == 0;
  }

  [[nodiscard]] Cell cell(unsigned lane, unsigned slot) const {
    const unsigned tile = slot % slots() / run_;
    const unsigned across = (transposed_ ? rows_ : columns_) / (4 * run_);
    const unsigned down = pairs_lines_ ? tile / (2 * across) * 2 + tile % 2 : tile / across;
    const unsigned along = (pairs_lines_ ? tile / 2 : tile) % across;
    const unsigned line = down * 8 + lane / 4;
    const unsigned position = (along * 4 + lane % 4) * run_ + slot % run_;
    return transposed_ ? Cell{position, line} : Cell{line, position};
  }

 private:
  [[nodiscard]] unsigned lines() const { return transposed_ ? columns_ : rows_; }

  unsigned rows_;
  unsigned columns_;
  unsigned run_;
  bool transposed_;
  bool pairs_lines_;
};

}  // namespace warpschool::sim
