// A quicker way to what `nvcc -c` makes: its own steps, taken side by side and with less to read.
#pragma once

#include <optional>

#include "toolchain/compile.h"

namespace warpschool {

struct Stepwise {
  // Empty where the short cuts do not apply or a step fails. Plain nvcc must then be called, so
  // every error that a user sees is nvcc's own.
  std::optional<Outcome> outcome;
  Strings header_files;       // that the runtime's header is made of, if they are known
  bool preprocessed = false;  // whether the source has met the limits of expansion.h
  std::optional<evidence::BuildLimit> limit;  // and which of them it passed, if any
};

Stepwise compile_in_steps(const Compilation& compilation);

}  // namespace warpschool
