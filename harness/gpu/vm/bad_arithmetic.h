// Marks the results that arithmetic cannot give: a NaN or an infinity made from finite values, and
// an integer divided by zero. They are followed like undefined values, and so matter only if they
// have an effect.
#pragma once

#include "gpu/vm/step.h"

namespace warpschool::sim {

// `type` is a float type, and may be a pair.
bool is_finite(std::uint64_t bits, Type type);

bool can_make_not_finite(const Instruction& instruction);
// The maths library gives log(0) by selecting a constant.
bool selects_not_finite(const Code& code, const Instruction& instruction);

// Before the result, which is not finite, replaces any input.
void taint_not_finite(Step& step, const Instruction& instruction, unsigned lane,
                      std::uint64_t result);
// After the division has run.
void taint_quotients(Step& step, const Instruction& instruction, Mask lanes);

// Whether the instruction makes a sound value out of one with this origin, as 1 / (1 + exp(x)) does
// for a large x.
bool absorbs(const Instruction& instruction, const Origin& origin, const std::uint64_t* inputs);

}  // namespace warpschool::sim
