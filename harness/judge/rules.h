// Applies what a lesson's manifest asks of a run, and adds its advice to findings.
#pragma once

#include <vector>

#include "course/manifest.h"
#include "runner/run.h"

namespace warpschool {

// What the rule puts its bounds on.
double sum_of(const Rule& rule, const Measures& measures);
Strings measure_names(const Rule& rule);

// One `lesson-rule` for each rule and case in which it is broken, or one if it is met by idle work.
std::vector<Diagnosis> apply_rules(const std::vector<Rule>& rules, const Run& answer,
                                   const Run& reference);

void add_advice(const Manifest& manifest, std::vector<Diagnosis>& findings);

}  // namespace warpschool
