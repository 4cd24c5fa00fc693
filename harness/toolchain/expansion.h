// Stops a source whose macros expand without measure, before the compiler proper sees it.
//
// Thirty macros that each use the next twice make a gigabyte of code from a few lines. The
// compiler would work on that for hours, so the preprocessor gets tighter limits than it.
#pragma once

#include <optional>

#include "toolchain/compile.h"

namespace warpschool {

Command with_preprocessor_limits(Command command);

// Which limit a run of the preprocessor passed, if any.
std::optional<evidence::BuildLimit> expansion_limit_passed(const Compilation& compilation,
                                                           const Outcome& outcome,
                                                           const fs::path& preprocessed);

// Runs the preprocessor just for that answer.
std::optional<evidence::BuildLimit> try_expansion(const Compilation& compilation);

}  // namespace warpschool
