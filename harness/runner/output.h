// One output of a case: its bytes, and how they are to be read and compared.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "warpschool/cases.h"

namespace warpschool {

struct OutputField {
  std::string name;  // empty if the element is one number
  std::size_t offset = 0;
  std::size_t size = 0;
  NumberKind kind = NumberKind::kUnsigned;
  Tolerance tolerance;
};

struct Output {
  std::string name;
  std::vector<std::size_t> shape;
  std::size_t element_size = 1;
  std::vector<OutputField> fields;
  std::string bytes;
  std::string initial;  // before the call; empty if that was poison

  std::size_t count() const { return bytes.size() / element_size; }
};

}  // namespace warpschool
