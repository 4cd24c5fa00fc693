// An earlier lesson's reference, made fit to be linked with an answer.
#pragma once

#include <string>
#include <vector>

#include "schema/config.h"

namespace warpschool {

struct SuppliedObject {
  std::string bytes;
  std::vector<SuppliedModule> modules;  // what was taken out of those, for the device alone
};

// An answer can read all of its own program. So the PTX is taken out of an object that was compiled
// for the simulator.
SuppliedObject without_ptx(std::string object);

}  // namespace warpschool
