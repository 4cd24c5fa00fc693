// The frame in which each function of cuBLAS runs, and what they share.
//
// Not every toolkit has cuBLAS's headers, so its enumerations are ints here, with the numbers that
// cublas_api.h gives them.
#pragma once

#include <functional>

#include "guest/api/api.h"

namespace warpschool::guest {

using BlasStatus = int;

struct BlasHandle {
  cudaStream_t stream = nullptr;
  int has_scalars_on_device = 0;  // its pointer mode
  int math_mode = 0;              // which is only remembered: all sums are made in double
};

// One call in progress, whose handle has been found good.
struct BlasCall {
  Caller& caller;
  BlasHandle& handle;

  void require(bool is_valid, const char* argument) const;
  // Of a matrix that is stored with so many rows.
  void require_leading_dimension(int given, int rows, const char* argument) const;
  work::Product::Scalar scalar(const void* pointer, work::Product::Number type,
                               const char* argument) const;
};

BlasStatus blas_api(std::string_view function, BlasHandle* handle,
                    const std::function<void(const BlasCall&)>& body);

}  // namespace warpschool::guest
