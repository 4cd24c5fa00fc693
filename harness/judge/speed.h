// How fast an answer is: by counters, which rules judge, and by time, which is only shown.
#pragma once

#include <vector>

#include "course/manifest.h"
#include "judge/lesson_build.h"
#include "judge/verdict.h"
#include "toolchain/registers.h"

namespace warpschool {

// Whether a rule needs a run of optimised code, and whether it needs ptxas too.
bool needs_counters(const std::vector<Rule>& rules);
bool needs_registers(const std::vector<Rule>& rules);

// Gives each case of `run` the kernels of its twin in `optimised`, and their sums as measures.
void add_counters(Run& run, const Run& optimised);

// Puts both runs' counters in the verdict, for the last case that a rule on counters names.
void show_counters(const std::vector<Rule>& rules, const Run& answer, const Run& reference,
                   Verdict& verdict);

// The one that checks predict for.
ProfiledCard usual_card();

// Of optimised PTX, for that card.
Assembled assemble_for_prediction(const Toolchain& toolchain, const Strings& modules,
                                  const Target& target);

// Of the kernel that takes longest.
Limiter main_limiter(const std::vector<KernelCounters>& kernels);

// Of the lesson's medium case: see LessonBuild::predict. Nothing if there is no such case, or if
// the model could not be run. It depends on the program alone, and so is cached.
std::optional<PredictedCase> predict_medium_case(const Toolchain& toolchain, LessonBuild& build,
                                                 const Strings& optimised_ptx = {},
                                                 const ResourceFinder& find_resources = {});

std::vector<Timing> timings_of(const Run& answer, const Run& reference);

}  // namespace warpschool
