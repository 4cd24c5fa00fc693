// Dense matrices of any of cuBLAS's real types, as doubles. A double holds each of those exactly,
// so a product is rounded once, when it is stored.
#pragma once

#include <cstdint>
#include <span>

#include "schema/work.h"

namespace warpschool::sim {

// The type must exist.
double read_number(const std::uint8_t* bytes, work::Product::Number type);
void write_number(std::uint8_t* bytes, work::Product::Number type, double value);

// Adds `a` times the vector `b` to `sums`. `a` lies column after column.
void add_product(std::span<double> sums, std::span<const double> a, std::span<const double> b);

}  // namespace warpschool::sim
