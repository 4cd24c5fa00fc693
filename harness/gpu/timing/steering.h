// Finds what steers a function: what, besides its arguments and its threads' indices, decides where
// it branches and which memory it touches. Only that can make two launches of one shape differ.
#pragma once

#include <vector>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

struct Steering {
  bool by_data = false;
  bool by_clock = false;
  bool reads_clock = false;
  std::vector<bool> holds_data;  // by register row
};

Steering find_steering(const Code& code);

}  // namespace warpschool::sim
