// Holds an answer to what its lesson says of Thrust and CUB.
//
// What counts is whose code worked on the inputs on their way to the results, and not what the
// source includes or calls. A functor of the learner's, in a library's kernel, is the library's.
#pragma once

#include <optional>

#include "course/manifest.h"
#include "judge/case_findings.h"

namespace warpschool {

bool uses_libraries(const Run& run);

// `reference` has the cases to be tested, and `policy` is not kAsReference.
std::optional<Diagnosis> find_wrong_library_use(Libraries policy, const Run& answer,
                                                const Run& reference);

}  // namespace warpschool
