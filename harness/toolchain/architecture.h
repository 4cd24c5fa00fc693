// Chooses what to build a program for, among the architectures that its options name.
#pragma once

#include <string>

#include "toolchain/flags.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// The newest of those from sm_80 to sm_90a, which the simulator takes; failing that, the end of
// that range that is nearest to them. Without its "sm_".
std::string simulated_architecture(const Flags& flags);

// The card's own, such as "sm_90". That becomes "sm_90a" if the options name it.
std::string gpu_architecture(const Flags& flags, const std::string& of_card);

// For asking ptxas about `simulated`'s code on a card of this architecture. A card that is too old
// for that code, or newer than sm_90, is stood in for by the nearest.
Target as_on_card(Target simulated, unsigned architecture);

// The compute capability that the simulator says that it has, as in sm_90.
unsigned presented_architecture(const Target& simulated);

}  // namespace warpschool
