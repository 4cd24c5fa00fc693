// What an instruction's handler is given: the lanes that run it, and all that they can reach.
#pragma once

#include "gpu/vm/machine.h"

namespace warpschool::sim {

struct Step {
  Warp& warp;
  Frame& frame;
  // For a control instruction, `lanes` are all of this split's, and the handler moves it on.
  WarpSplit& split;
  Mask lanes;
  Producer address;  // of the last addresses that were worked out
  Row* registers = frame.banks[Operand::kRegisters];

  // The same as frame.row(instruction.operands[k]), and quicker.
  template <class T>
  [[nodiscard, gnu::always_inline]] Lanes<T>& row(const Instruction& instruction,
                                                  unsigned k) const {
    const auto locator = static_cast<std::intptr_t>(instruction.rows[k]);
    const std::intptr_t if_register = locator >> 63;
    return *reinterpret_cast<Lanes<T>*>((reinterpret_cast<std::intptr_t>(registers) & if_register) +
                                        (locator ^ if_register));
  }

  [[nodiscard]] Block& block() const { return *warp.block; }
  [[nodiscard]] Grid& grid() const { return *warp.block->grid; }
  [[nodiscard]] Machine& machine() const { return *warp.machine; }
  // Null unless data is followed.
  [[nodiscard]] DataFlow* data_flow() const { return machine().data_flow; }
  [[nodiscard]] Place place(const Instruction& instruction) const {
    return {&warp, &frame, &instruction, lanes};
  }

  void tally(const Instruction& instruction, Tally what, std::uint64_t amount = 1) const {
    machine().notify(&Observer::on_tally, place(instruction), what, amount);
  }

  [[nodiscard]] WarpAgents& agents() const { return block().agents().warps[warp.index]; }
  void note_failed_wait(const Instruction& instruction, Awaited awaited,
                        Address barrier = 0) const {
    warp.has_failed_wait = true;
    agents().failed_wait = {awaited, place(instruction).site(), frame.caller_site, barrier};
  }

  // Ends these threads, and the kernel with an error.
  void kill(Mask victims, DeviceError error) const {
    warp.killed |= victims;
    if (grid().error == DeviceError::kNone) grid().error = error;
  }
};

}  // namespace warpschool::sim
