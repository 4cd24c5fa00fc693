// nvcc has the runtime's header preprocessed twice for every file. Here that is done once for all.
#pragma once

#include <optional>
#include <string>

#include "toolchain/plan.h"

namespace warpschool {

// One of nvcc's two preprocessing steps, cut down to the source's own text and includes.
struct ShortPreprocessing {
  std::string step;
  std::string header_text;
  Strings header_files;

  // Turns the step's `output` into what the whole step makes. False if its form is unexpected.
  // For `drops_unused`, see unused_declarations.h.
  bool complete(const fs::path& output, bool drops_unused = false) const;
};

// Empty if `step` must be taken whole.
std::optional<ShortPreprocessing> shorten_preprocessing(const Plan& plan, const std::string& step);

}  // namespace warpschool
