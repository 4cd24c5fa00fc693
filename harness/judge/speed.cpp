// Counters come from a second run, because debug code makes accesses that a GPU never would.
#include "judge/speed.h"

#include <algorithm>
#include "protocol/measures.h"

namespace warpschool {
namespace {

template <class Names>
bool uses_any(const std::vector<Rule>& rules, const Names& names) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return is_one_of(name, rule.measures); });
  });
}

void add_kernel(Measures& measures, const KernelCounters& kernel) {
  const Counters total = kernel.total();
  for (std::size_t i = 0; i < total.size(); ++i)
    measures[std::string(kCounterNames[i])] += total[i];
  if (kernel.registers == 0) return;
  measures[kRegistersMeasure] = std::max(measures[kRegistersMeasure], kernel.registers);
  measures[kSpillsMeasure] = std::max(measures[kSpillsMeasure], kernel.spill_bytes);
  std::int64_t& occupancy = measures.try_emplace(kOccupancyMeasure, 100).first->second;
  occupancy = std::min(occupancy, kernel.occupancy_percent());
}

double measure(const CaseRun& current, const char* name) {
  const auto found = current.measures.find(name);
  return found == current.measures.end() ? 0 : static_cast<double>(found->second);
}

}  // namespace

bool needs_registers(const std::vector<Rule>& rules) {
  return uses_any(rules, std::array{kRegistersMeasure, kSpillsMeasure, kOccupancyMeasure});
}

bool needs_counters(const std::vector<Rule>& rules) {
  return uses_any(rules, kCounterNames) || needs_registers(rules);
}

void add_counters(Run& run, const Run& optimised) {
  for (CaseRun& current : run.cases) {
    const CaseRun* twin = optimised.completed(current.name);
    if (twin == nullptr) continue;
    current.kernels = twin->kernels;
    for (const KernelCounters& kernel : current.kernels) add_kernel(current.measures, kernel);
  }
}

std::vector<Timing> timings_of(const Run& answer, const Run& reference) {
  constexpr double kNanosecond = 1e-9;
  std::vector<Timing> timings;
  for (const CaseRun& model : reference.cases) {
    const CaseRun* current = answer.completed(model.name);
    const double seconds = current == nullptr ? 0 : measure(*current, kTimeMeasure) * kNanosecond;
    if (seconds <= 0 || measure(model, kTimeMeasure) <= 0) continue;
    timings.push_back({model.name, seconds, measure(model, kTimeMeasure) * kNanosecond,
                       measure(model, kBytesMeasure) / seconds,
                       measure(model, kFlopsMeasure) / seconds, measure(model, kPeakBytesMeasure),
                       measure(model, kPeakFlopsMeasure)});
  }
  return timings;
}

}  // namespace warpschool
