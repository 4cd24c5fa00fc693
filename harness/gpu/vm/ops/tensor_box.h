// Works out which bytes a tensor copy moves, by the PTX ISA manual's "Tensors" and "Swizzling
// Modes".
#pragma once

#include <span>
#include <vector>

#include "gpu/vm/ops/ops.h"
#include "schema/tensor_map.h"

namespace warpschool::sim {

inline constexpr unsigned kPieceBytes = 16;

// Sixteen bytes of a box, which lie together at both ends of the copy.
struct BoxPiece {
  U64 in_tensor = 0;  // an address
  U64 in_shared = 0;
  unsigned inside = 0;  // how many of them, from the first on, the tensor has
};

// Whether cuTensorMapEncodeTiled could have made it, and its box could fit in shared memory.
bool is_usable(const TensorMap& map);

// `corner` has a coordinate for each dimension, and the first is on a piece's edge.
std::vector<BoxPiece> pieces_of_box(const TensorMap& map, std::span<const S64> corner, U64 shared);

}  // namespace warpschool::sim
