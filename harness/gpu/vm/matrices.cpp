// The innermost loop runs down a column, eight rows at a time, so that the compiler vectorises it.
#include "gpu/vm/matrices.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gpu/vm/ops/floats.h"

namespace warpschool::sim {
namespace {

using Number = work::Product::Number;

Type type_of(Number number) {
  constexpr auto kTypes =
      std::to_array<Type>({kF16, {Type::kBfloat, 16}, kF32, kF64, {Type::kSigned, 8}, kS32});
  return kTypes[number];
}

}  // namespace

double read_number(const std::uint8_t* bytes, Number type) {
  const Type format = type_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, format.bytes());
  return format.is_float() ? static_cast<double>(to_real(bits, format))
                           : static_cast<double>(static_cast<std::int64_t>(format.extend(bits)));
}

void write_number(std::uint8_t* bytes, Number type, double value) {
  const Type format = type_of(type);
  const std::uint64_t bits = format.is_float() ? from_real(value, format) : std::llrint(value);
  std::memcpy(bytes, &bits, format.bytes());
}

WARPSCHOOL_WIDE void add_product(std::span<double> sums, std::span<const double> a,
                                 std::span<const double> b) {
  constexpr std::size_t kAtOnce = 8;
  for (std::size_t k = 0; k < b.size(); ++k) {
    const double* column = a.data() + k * sums.size();
    const double factor = b[k];
    std::size_t row = 0;
    for (; row + kAtOnce <= sums.size(); row += kAtOnce) {
      std::array<double, kAtOnce> next;
      for (std::size_t i = 0; i < kAtOnce; ++i) next[i] = sums[row + i] + column[row + i] * factor;
      std::ranges::copy(next, &sums[row]);
    }
    for (; row < sums.size(); ++row) sums[row] += column[row] * factor;
  }
}

}  // namespace warpschool::sim
