// The manual leaves a tensor core's rounding open, so this follows an H100. That adds a group of
// exact products to the sum in one step. Each term is first cut to 25 bits below the largest
// exponent among them, and the total is then cut to a float. Fasi and others describe the method
// for earlier cards ("Numerical behavior of NVIDIA tensor cores", 2021).
#include "gpu/vm/ops/tensor_core.h"

#include <algorithm>
#include <cmath>

#include "gpu/vm/data_flow.h"
#include "gpu/vm/ops/floats.h"

namespace warpschool::sim {
namespace {

constexpr unsigned kColumnsAtOnce = 8;  // every shape has a multiple
constexpr U64 kExponentBits = 0x7ff0'0000'0000'0000;

double value_of_bits(U64 bits, Type type) {
  if (!type.is_float()) return static_cast<double>(static_cast<S64>(type.extend(bits)));
  if (type == kF64) return std::bit_cast<double>(bits);
  if (type == kF32) return std::bit_cast<float>(static_cast<U32>(bits));
  if (type.kind == Type::kTensorFloat)
    return std::bit_cast<float>(static_cast<U32>(bits & ~low_bits(13)));
  if (type.kind == Type::kBfloat) return std::bit_cast<float>(static_cast<U32>(bits << 16U));
  if ((bits & 0x7c00U) == 0x7c00U) return static_cast<double>(to_real(bits & 0xffffU, type));
  // With its fields in a double's places, a half is too small by the difference of the biases.
  return std::bit_cast<double>((bits & 0x8000U) << 48U | (bits & 0x7fffU) << 42U) * 0x1p1008;
}

// The power of two that a value's exponent field stands for; 0 for zero.
[[gnu::always_inline]] inline double scale_of(double value, double least) {
  const double scale =
      std::max(std::bit_cast<double>(std::bit_cast<U64>(value) & kExponentBits), least);
  return value == 0 ? 0 : scale;
}

double least_normal(Type type) { return type == kF16 ? 0x1p-14 : 0x1p-126; }

std::vector<double> scales_of(const Matrix& matrix) {
  std::vector<double> scales(matrix.values.size());
  const double least = least_normal(matrix.type);
  for (std::size_t i = 0; i < scales.size(); ++i) scales[i] = scale_of(matrix.values[i], least);
  return scales;
}

WARPSCHOOL_WIDE void add_cut_products(const Matrix& a, const Matrix& b, Matrix& sums,
                                      unsigned first, unsigned end) {
  constexpr double kKept = 0x1p25;
  using Some = std::array<double, kColumnsAtOnce>;
  const std::vector<double> a_scales = scales_of(a);
  const std::vector<double> b_scales = scales_of(b);
  const double least = least_normal(sums.type);
  for (unsigned row = 0; row < sums.rows; ++row) {
    for (unsigned column = 0; column < sums.columns; column += kColumnsAtOnce) {
      double* out = &sums.values[sums.at(row, column)];
      Some largest;
      for (unsigned i = 0; i < kColumnsAtOnce; ++i)
        largest[i] = std::max(scale_of(out[i], least), 0x1p-300);
      for (unsigned k = first; k < end; ++k) {
        const double factor = a_scales[a.at(row, k)];
        const double* scales = &b_scales[b.at(k, column)];
        for (unsigned i = 0; i < kColumnsAtOnce; ++i)
          largest[i] = largest[i] > factor * scales[i] ? largest[i] : factor * scales[i];
      }
      Some up;
      Some total;
      for (unsigned i = 0; i < kColumnsAtOnce; ++i) {
        up[i] = kKept / largest[i];
        total[i] = static_cast<S32>(out[i] * up[i]);
      }
      for (unsigned k = first; k < end; ++k) {
        const double factor = a.values[a.at(row, k)];
        const double* values = &b.values[b.at(k, column)];
        for (unsigned i = 0; i < kColumnsAtOnce; ++i)
          total[i] += static_cast<S32>(factor * values[i] * up[i]);
      }
      for (unsigned i = 0; i < kColumnsAtOnce; ++i) out[i] = total[i] / up[i];
    }
  }
}

// Doubles are defined as one fused step after another, and integers are exact either way.
void add_plain_products(I instruction, const Matrix& a, const Matrix& b, Matrix& sums) {
  for (unsigned row = 0; row < sums.rows; ++row) {
    for (unsigned k = 0; k < a.columns; ++k) {
      const double left = a.values[a.at(row, k)];
      for (unsigned column = 0; column < sums.columns; ++column) {
        const double right = b.values[b.at(k, column)];
        double& sum = sums.values[sums.at(row, column)];
        sum = instruction.opcode == Opcode::kMmaXor ? sum + (left != right ? 1 : 0)
                                                    : std::fma(left, right, sum);
      }
    }
  }
}

bool is_all_finite(const Matrix& matrix) {
  return std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); });
}

void spread_taints(const Step& step, I instruction, const Matrix& a, const Matrix& b,
                   Matrix& sums) {
  std::vector<Taint> by_row(a.rows);
  std::vector<Taint> by_column(b.columns);
  for (std::size_t i = a.taints.size(); i-- > 0;) {
    if (a.taints[i].bytes != 0) by_row[i / a.columns] = a.taints[i];
  }
  for (std::size_t i = b.taints.size(); i-- > 0;) {
    if (b.taints[i].bytes != 0) by_column[i % b.columns] = b.taints[i];
  }
  sums.taints.resize(sums.values.size());
  for (std::size_t i = 0; i < sums.taints.size(); ++i) {
    Taint& taint = sums.taints[i];
    if (taint.bytes == 0) taint = by_row[i / sums.columns];
    if (taint.bytes == 0) taint = by_column[i % sums.columns];
    if (taint.bytes == 0) continue;
    taint = {static_cast<std::uint16_t>(low_bits(instruction.type.bytes())),
             step.machine().origins.computed(taint.origin, step.place(instruction).site())};
  }
}

}  // namespace

bool has_whole_warp(Step& step, I instruction) {
  if (step.lanes == kAllLanes) return true;
  step.machine().notify(
      &Observer::on_mask_mistake,
      MaskMistake{step.place(instruction), MaskMistake::kSkipped, kAllLanes, ~step.lanes});
  return false;
}

void follow_across_lanes(const Step& step, I instruction, FlowNode::Kind kind,
                         std::span<const Producer> loaded) {
  DataFlow* flow = step.data_flow();
  if (flow == nullptr) return;
  for (const Producer& producer : loaded) flow->graph.depend_on_all(producer);
  for (std::size_t i = 0; i < instruction.inputs(); ++i)
    flow->graph.depend_on_all(step.frame.producer(instruction.input(i)));
  const Producer result = flow->add_node(step.place(instruction), {kind});
  for (std::size_t i = 0; i < instruction.results; ++i)
    step.frame.set_producer(instruction.operands[i], kAllLanes, result);
}

void Matrix::set(std::size_t i, U64 bits, Taint taint) {
  values[i] = value_of_bits(bits, type);
  if (taint.bytes == 0) return;
  taints.resize(values.size());
  taints[i] = taint;
}

Matrix read_fragment(const Slots& slots, const Fragment& fragment) {
  Matrix matrix(fragment.rows(), fragment.columns(), slots.type());
  for (unsigned slot = 0; slot < fragment.slots(); ++slot) {
    for (const unsigned lane : each(kAllLanes)) {
      const auto [row, column] = fragment.cell(lane, slot);
      matrix.set(matrix.at(row, column), slots.get(lane, slot), slots.taint(lane, slot));
    }
  }
  return matrix;
}

void multiply_accumulate(const Step& step, I instruction, const Matrix& a, const Matrix& b,
                         Matrix& sums) {
  const bool is_cut = a.type.is_float() && a.type != kF64 && is_all_finite(a) && is_all_finite(b) &&
                      is_all_finite(sums);
  // A wmma of tf32 is two steps, where mma and wgmma take the same depth in one.
  constexpr unsigned kWmmaColumns = 16;
  if (!is_cut) {
    add_plain_products(instruction, a, b, sums);
  } else if (instruction.opcode == Opcode::kMma && a.type.bits == 32 && b.columns == kWmmaColumns) {
    add_cut_products(a, b, sums, 0, a.columns / 2);
    for (double& sum : sums.values)
      sum = std::bit_cast<float>(static_cast<U32>(encode_sum(instruction, sum)));
    add_cut_products(a, b, sums, a.columns / 2, a.columns);
  } else {
    add_cut_products(a, b, sums, 0, a.columns);
  }
  if (!a.taints.empty() || !b.taints.empty() || !sums.taints.empty())
    spread_taints(step, instruction, a, b, sums);
}

U64 encode_sum(I instruction, double sum) {
  const Type type = instruction.type;
  if (!type.is_float())
    return static_cast<S64>(instruction.saturate ? std::clamp(sum, -0x1p31, 0x1p31 - 1) : sum);
  if (type != kF32 || !std::isfinite(static_cast<float>(sum))) return from_real(sum, type);
  const auto nearest = static_cast<float>(sum);
  return std::bit_cast<U32>(nearest) - (std::fabs(nearest) > std::fabs(sum) ? 1 : 0);
}

}  // namespace warpschool::sim
