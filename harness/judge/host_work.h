// Finds an answer whose results are right, but were not made by its kernels.
//
// Counting launches cannot tell, since any kernel counts. So the program is run once more with
// its kernels skipped. An output that is right all the same, or that already lies in device memory
// when a kernel is launched, was computed by the host, unless that is true of the reference too.
#pragma once

#include <functional>
#include <optional>

#include "runner/run.h"

namespace warpschool {

// Each `*_skipped` is the same program's run with its kernels skipped. The reference's is only
// asked for if the answer looks suspect.
std::optional<Diagnosis> find_host_work(const Run& answer, const Run& answer_skipped,
                                        const Run& reference,
                                        const std::function<Run()>& reference_skipped);

}  // namespace warpschool
