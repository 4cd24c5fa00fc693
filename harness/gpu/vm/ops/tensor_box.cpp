// The box is walked row by row, where a row is its extent in the innermost dimension.
#include "gpu/vm/ops/tensor_box.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

U64 taken_along(const TensorMap& map, unsigned axis) {
  return (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
}

U64 rows_in_box(const TensorMap& map) {
  U64 rows = 1;
  for (unsigned axis = 1; axis < map.dimensions; ++axis) rows *= taken_along(map, axis);
  return rows;
}

}  // namespace

bool is_usable(const TensorMap& map) {
  constexpr U64 kMostBytes = 256 * 1024;
  if (map.mark != TensorMap::kMark || map.dimensions - 1U >= TensorMap::kMostDimensions ||
      map.element > TensorMap::kBf16 ||
      (map.swizzle != 0 && map.swizzle != 32 && map.swizzle != 64 && map.swizzle != 128) ||
      map.base % kPieceBytes != 0)
    return false;
  for (unsigned axis = 0; axis < map.dimensions; ++axis) {
    if (map.box[axis] - 1U >= TensorMap::kLargestBox || map.steps[axis] == 0 ||
        map.sizes[axis] > U64{1} << 32U || (axis > 0 && map.strides[axis] % kPieceBytes != 0))
      return false;
  }
  const U64 row_bytes = U64{map.box[0]} * map.element_bytes();
  return row_bytes % kPieceBytes == 0 && rows_in_box(map) * row_bytes <= kMostBytes;
}

std::vector<BoxPiece> pieces_of_box(const TensorMap& map, std::span<const S64> corner, U64 shared) {
  const S64 element = map.element_bytes();
  const S64 row_bytes = map.box[0] * element;
  // A row that is narrower than the swizzle still takes its whole span.
  const U64 pitch = std::max<U64>(row_bytes, map.swizzle);
  const S64 tensor_row_bytes = static_cast<S64>(map.sizes[0]) * element;
  std::vector<BoxPiece> pieces;
  for (U64 row = 0, rows = rows_in_box(map); row < rows; ++row) {
    U64 start = map.base;
    bool is_inside = true;
    U64 rest = row;
    for (unsigned axis = 1; axis < map.dimensions; ++axis) {
      const U64 at = corner[axis] + rest % taken_along(map, axis) * map.steps[axis];
      rest /= taken_along(map, axis);
      is_inside &= at < map.sizes[axis];
      start += at * map.strides[axis];
    }
    for (S64 along = 0; along < row_bytes; along += kPieceBytes) {
      const S64 at = corner[0] * element + along;
      const S64 inside =
          is_inside && at >= 0 ? std::clamp<S64>(tensor_row_bytes - at, 0, kPieceBytes) : 0;
      pieces.push_back({start + at, swizzled(shared + row * pitch + along, map.swizzle),
                        static_cast<unsigned>(inside)});
    }
  }
  return pieces;
}

}  // namespace warpschool::sim
