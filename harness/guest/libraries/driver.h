// The frame in which each function of the CUDA driver's API runs.
//
// This front end is thin: the driver's handles and error numbers are the runtime's, so most of its
// functions call their twin there. All contexts are the one device.
#pragma once

#include <cuda.h>

#include <functional>

#include "guest/api/api.h"

namespace warpschool::guest {

enum class Needs : std::uint8_t { kNothing, kInit, kContext };

// `twin` calls the runtime.
CUresult forward(std::string_view function, const std::function<cudaError_t()>& twin,
                 Needs needs = Needs::kContext);
// For a function that has no twin.
CUresult driver_api(std::string_view function, const std::function<void(Caller&)>& body,
                    Needs needs = Needs::kContext);

}  // namespace warpschool::guest
