// Marks the volatile loads whose value goes straight into a comparison. The race checker takes such
// a load for a thread that tests a flag, and any other for one that reads data.
#include "gpu/ir/passes.h"

namespace warpschool::sim {

void mark_flag_tests(Code& code) {
  enum Fate : std::uint8_t { kUnused, kCompared, kData };
  std::vector<Fate> fates(code.register_rows, kUnused);
  for (auto step = code.instructions.rbegin(); step != code.instructions.rend(); ++step) {
    const Fate result = step->results == 1 ? fates[step->operands[0].row] : kData;
    if (step->ordering.is_volatile) step->ordering.tests_flag = result == kCompared;
    const bool compared = step->has(kCompares) || (step->has(kMovesBits) && result == kCompared);
    for_each_read(*step, [&](const Operand& reg) {
      if (fates[reg.row] != kCompared) fates[reg.row] = compared ? kCompared : kData;
    });
  }
}

}  // namespace warpschool::sim
