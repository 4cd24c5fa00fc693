// Rules see only measures of behaviour, never the source, so any way of writing an answer is fair.
#include "judge/rules.h"

#include <algorithm>
#include <cmath>

#include "judge/case_findings.h"

namespace warpschool {
namespace {

// Empty if the rule holds.
std::optional<evidence::RuleBroken> test(const Rule& rule, double sum, double reference_sum) {
  const double unit = rule.of_reference ? reference_sum : 1;
  const bool too_low = rule.at_least && sum < *rule.at_least * unit;
  const bool too_high = rule.at_most && sum > *rule.at_most * unit;
  if (!too_low && !too_high) return std::nullopt;
  return {{rule.message, rule.help, rule.measures, sum, !too_low,
           too_low ? std::ceil(*rule.at_least * unit) : std::floor(*rule.at_most * unit)}};
}

// Points the finding at the lines that add most to the rule's counters, and returns the first's
// share.
double blame_lines(Diagnosis& finding, const Rule& rule, const CaseRun& current, double sum) {
  constexpr std::size_t kLinesBlamed = 3;
  constexpr double kLeastShare = 0.1;
  std::map<std::pair<std::string, int>, double> by_line;
  for (const KernelCounters& kernel : current.kernels) {
    for (const LineCounters& line : kernel.lines) {
      for (const Measure& measure : rule.measures) {
        if (measure.kind != Measure::kCounter || line.line <= 0) continue;
        by_line[{line.file, line.line}] += static_cast<double>(line.counters[measure.variant]);
      }
    }
  }
  double most = 0;
  while (!by_line.empty() && finding.sites.size() < kLinesBlamed) {
    const auto worst =
        std::ranges::max_element(by_line, {}, [](const auto& each) { return each.second; });
    if (worst->second == 0 || (!finding.sites.empty() && worst->second < kLeastShare * sum)) break;
    most = std::max(most, worst->second);
    finding.sites.push_back({"cost", worst->first.first, worst->first.second});
    by_line.erase(worst);
  }
  return most;
}

// The same sum, with only the useful part of each measure that has one.
double useful_sum_of(const Rule& rule, const CaseRun& run) {
  double sum = 0;
  for (const Measure& each : rule.measures) {
    const bool is_followed = policy_of(each.kind).source == MeasurePolicy::kFollowed;
    sum += static_cast<double>(value_in(is_followed ? run.useful_measures : run.measures, each));
  }
  return sum;
}

// What a rule asks for must lead to the results. The bound is scaled by how much of the reference's
// own sum does, and cases are taken together, as a small one may have nothing for a vote to find.
std::optional<Diagnosis> test_usefulness(const Rule& rule, const std::vector<CasePair>& cases) {
  constexpr double kMargin = 0.75;
  evidence::RuleMetIdly found{rule.help, rule.measures};
  double least = 0;
  std::string last_case;
  for (const auto& [current, model] : cases) {
    const double reference_sum = sum_of(rule, model.measures);
    if (!model.name.starts_with(rule.case_prefix) || reference_sum == 0) continue;
    const double bound = rule.at_least.value_or(0) * (rule.of_reference ? reference_sum : 1);
    ++found.cases;
    least += kMargin * bound * useful_sum_of(rule, model) / reference_sum;
    found.sum += sum_of(rule, current.measures);
    found.useful_sum += useful_sum_of(rule, current);
    last_case = model.name;
  }
  if (found.useful_sum >= least) return std::nullopt;
  return Diagnosis{{FindingId::kLessonRule, found}, last_case, rule.name};
}

}  // namespace

double sum_of(const Rule& rule, const Measures& measures) {
  double sum = 0;
  for (const Measure& each : rule.measures) sum += static_cast<double>(value_in(measures, each));
  return sum;
}

Strings measure_names(const Rule& rule) {
  Strings names;
  for (const Measure& measure : rule.measures) names.push_back(name_of(measure));
  return names;
}

std::vector<Diagnosis> apply_rules(const std::vector<Rule>& rules, const Run& answer,
                                   const Run& reference) {
  std::vector<Diagnosis> findings;
  const std::vector<CasePair> traced = traced_cases(answer, reference);
  for (const Rule& rule : rules) {
    const std::size_t found_before = findings.size();
    for (const CaseRun& model : reference.cases) {
      const CaseRun* current = answer.completed(model.name);
      if (current == nullptr || !model.name.starts_with(rule.case_prefix)) continue;
      const double reference_sum = sum_of(rule, model.measures);
      auto broken = test(rule, sum_of(rule, current->measures), reference_sum);
      if (!broken) continue;
      Diagnosis finding{{FindingId::kLessonRule}, current->name, rule.name};
      if (broken->is_too_high)
        broken->worst_line_sum = blame_lines(finding, rule, *current, broken->sum);
      if (!current->kernels.empty()) broken->reference_sum = reference_sum;
      finding.evidence = *broken;
      findings.push_back(std::move(finding));
    }
    if (findings.size() > found_before) continue;
    if (std::optional<Diagnosis> idle = test_usefulness(rule, traced))
      findings.push_back(std::move(*idle));
  }
  return findings;
}

void add_advice(const Manifest& manifest, std::vector<Diagnosis>& findings) {
  for (Diagnosis& finding : findings) {
    auto advice = manifest.advice.find(finding.detail);
    if (advice == manifest.advice.end())
      advice = manifest.advice.find(std::string(name_of(finding.id)));
    if (advice != manifest.advice.end()) finding.advice = advice->second;
  }
}

}  // namespace warpschool
