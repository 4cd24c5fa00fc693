// A profile's part of the JSON report.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/verdict.h"

namespace warpschool {

void add_prediction(nlohmann::ordered_json& json, const Verdict& verdict,
                    const KernelCounters& kernel);
void add_profile(nlohmann::ordered_json& json, const Verdict& verdict);

}  // namespace warpschool
