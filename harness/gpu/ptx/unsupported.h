// The simulator never guesses. Whatever it cannot read or run, it throws as this, by name.
#pragma once

#include <stdexcept>

namespace warpschool::sim {

class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpschool::sim
