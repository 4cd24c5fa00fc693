// Tells when a GPU lacks something that the simulated one has. Code that passes with no GPU must
// not fail for that, so the simulator then judges it alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.h"
#include "toolchain/gpu.h"

namespace warpschool {

// For code that builds for `simulated`, and gives `failure` when built for the card. The reason, if
// the card lacks some of that architecture's instructions; otherwise empty.
std::string why_card_cannot_build(const Gpu& gpu, const Target& simulated, const Finding& failure);

// Why the card cannot judge an answer that the simulator has run on `cases`; empty if it can.
std::string what_card_lacks(const Gpu& gpu, const std::string& answer,
                            const std::optional<Diagnosis>& build_failure,
                            const std::vector<CaseVerdict>& cases);

}  // namespace warpschool
