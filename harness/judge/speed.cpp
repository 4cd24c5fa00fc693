// Counters come from a second run, because debug code makes accesses that a GPU never would.
#include "judge/speed.h"

#include <algorithm>

#include "judge/case_findings.h"
#include "os/hash.h"
#include "toolchain/architecture.h"
#include "toolchain/file_cache.h"

namespace warpschool {
namespace {

bool uses_source(const std::vector<Rule>& rules, MeasurePolicy::Source source) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return std::ranges::any_of(
        rule.measures, [&](const Measure& each) { return policy_of(each.kind).source == source; });
  });
}

void add_kernel(Measures& measures, const KernelCounters& kernel) {
  const Counters total = kernel.total();
  for (unsigned i = 0; i < total.size(); ++i) measures[{Measure::kCounter, i}] += total[i];
  if (kernel.registers == 0) return;
  std::int64_t& registers = measures[{Measure::kRegisters}];
  registers = std::max(registers, kernel.registers);
  std::int64_t& spills = measures[{Measure::kSpillBytes}];
  spills = std::max(spills, kernel.spill_bytes);
  std::int64_t& occupancy = measures.try_emplace({Measure::kOccupancyPercent}, 100).first->second;
  occupancy = std::min(occupancy, kernel.occupancy_percent());
}

}  // namespace

ProfiledCard usual_card() { return find_card(card_names().front()); }

Limiter main_limiter(const std::vector<KernelCounters>& kernels) {
  Limiter limiter = Limiter::kLaunch;
  double longest = 0;
  for (const KernelCounters& kernel : kernels) {
    if (!kernel.prediction || kernel.prediction->seconds <= longest) continue;
    limiter = kernel.prediction->limiter;
    longest = kernel.prediction->seconds;
  }
  return limiter;
}

bool needs_registers(const std::vector<Rule>& rules) {
  return uses_source(rules, MeasurePolicy::kPtxas);
}

bool needs_counters(const std::vector<Rule>& rules) {
  return uses_source(rules, MeasurePolicy::kOptimisedRun) || needs_registers(rules);
}

void add_counters(Run& run, const Run& optimised) {
  for (CaseRun& current : run.cases) {
    const CaseRun* twin = optimised.completed(current.name);
    if (twin == nullptr) continue;
    current.kernels = twin->kernels;
    for (const KernelCounters& kernel : current.kernels) add_kernel(current.measures, kernel);
  }
}

void show_counters(const std::vector<Rule>& rules, const Run& answer, const Run& reference,
                   Verdict& verdict) {
  const CaseRun* shown = &reference.cases.back();
  for (const CaseRun& model : reference.cases) {
    const auto is_judged = [&](const Rule& rule) {
      return needs_counters({rule}) && !rule.case_prefix.empty() &&
             model.name.starts_with(rule.case_prefix);
    };
    if (std::ranges::any_of(rules, is_judged)) shown = &model;
  }
  const CaseRun* current = answer.completed(shown->name);
  if (current == nullptr || current->kernels.empty()) return;
  verdict.kernels = current->kernels;
  verdict.counted_case = shown->name;
  verdict.reference_kernels = shown->kernels;
}

Assembled assemble_for_prediction(const Toolchain& toolchain, const Strings& modules,
                                  const Target& target) {
  return assemble(toolchain, modules, as_on_card(target, usual_card().architecture));
}

std::optional<PredictedCase> predict_medium_case(const Toolchain& toolchain, LessonBuild& build,
                                                 const Strings& optimised_ptx,
                                                 const ResourceFinder& find_resources) {
  // A check must stay quick, so the sample is small and few launches are run.
  constexpr std::uint64_t kSample = 50'000;
  constexpr std::uint64_t kRunning = 100'000;
  constexpr double kSeconds = 5;
  if (!build.has_medium_case()) return std::nullopt;
  const FileCache cache = build_cache(toolchain.cache);
  const std::string key =
      "prediction-" + content_hash(state_of_tools(toolchain) + read_file(build.program()) +
                                   join(optimised_ptx, ""));
  if (const std::optional<std::string> stored = cache.read(key))
    return decode<PredictedCase>(*stored);
  const ProfiledCard card = usual_card();
  const Run run = build.predict(
      {.size = CasePrediction::kMedium,
       .timing = {.card = card.card, .sample_effort = kSample, .running_effort = kRunning},
       .find_resources = find_resources,
       .optimised_ptx = optimised_ptx},
      card.architecture, {.seconds = kSeconds});
  if (run.has_error() || run.cases.empty() || run.cases.back().kernels.empty()) return std::nullopt;
  const std::vector<KernelCounters>& kernels = run.cases.back().kernels;
  PredictedCase predicted{run.cases.back().name, predicted_seconds(kernels), main_limiter(kernels)};
  for (const KernelCounters& kernel : kernels)
    predicted.is_unsure |= kernel.prediction && !kernel.prediction->doubts.empty();
  cache.write(key, encode(predicted));
  return predicted;
}

std::vector<Timing> timings_of(const Run& answer, const Run& reference) {
  constexpr double kNanosecond = 1e-9;
  std::vector<Timing> timings;
  for (const CaseRun& model : reference.cases) {
    const CaseRun* current = answer.completed(model.name);
    const double seconds =
        current == nullptr ? 0 : measure_of(*current, Measure::kNanoseconds) * kNanosecond;
    if (seconds <= 0 || measure_of(model, Measure::kNanoseconds) <= 0) continue;
    timings.push_back({model.name, seconds, measure_of(model, Measure::kNanoseconds) * kNanosecond,
                       measure_of(model, Measure::kWorkloadBytes) / seconds,
                       measure_of(model, Measure::kWorkloadFlops) / seconds,
                       measure_of(model, Measure::kPeakBytesPerSecond),
                       measure_of(model, Measure::kPeakFlopsPerSecond)});
  }
  return timings;
}

}  // namespace warpschool
