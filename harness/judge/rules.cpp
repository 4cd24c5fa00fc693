// Rules see only measures of behaviour, never the source, so any way of writing an answer is fair.
#include "judge/rules.h"

#include <algorithm>
#include <cmath>

#include "os/error.h"

namespace warpschool {
namespace {

// Empty if the rule holds.
std::string broken_bound(const Rule& rule, double sum, double reference_sum) {
  const double unit = rule.of_reference ? reference_sum : 1;
  if (rule.at_least && sum < *rule.at_least * unit) {
    return fmt::format("at least {:.12g}", std::ceil(*rule.at_least * unit));
  }
  if (rule.at_most && sum > *rule.at_most * unit) {
    return fmt::format("at most {:.12g}", std::floor(*rule.at_most * unit));
  }
  return "";
}

// Points the finding at the lines that add most to the rule's counters.
void blame_lines(Diagnosis& finding, const Rule& rule, const CaseRun& current, double sum) {
  constexpr std::size_t kLinesBlamed = 3;
  constexpr double kLeastShare = 0.1;
  std::map<std::pair<std::string, int>, double> by_line;
  for (const KernelCounters& kernel : current.kernels) {
    for (const LineCounters& line : kernel.lines) {
      for (std::size_t i = 0; i < kCounterCount && line.line > 0; ++i) {
        if (!is_one_of(kCounterNames[i], rule.measures)) continue;
        by_line[{line.file, line.line}] += static_cast<double>(line.counters[i]);
      }
    }
  }
  while (!by_line.empty() && finding.sites.size() < kLinesBlamed) {
    const auto worst =
        std::ranges::max_element(by_line, {}, [](const auto& each) { return each.second; });
    if (worst->second == 0 || (!finding.sites.empty() && worst->second < kLeastShare * sum)) return;
    if (finding.sites.empty()) {
      finding.label = fmt::format("costs most: {:.12g} of the {:.12g}", worst->second, sum);
    }
    finding.sites.push_back({"cost", worst->first.first, worst->first.second});
    by_line.erase(worst);
  }
}

Diagnosis breach(const Rule& rule, const CaseRun& current, const std::string& bound,
                 double reference_sum) {
  const double sum = sum_of(rule, current.measures);
  Diagnosis finding{{"lesson-rule", Severity::kError, rule.message}, current.name, rule.name};
  if (bound.starts_with("at most")) blame_lines(finding, rule, current, sum);
  std::string note =
      fmt::format("{} is {:.12g}; the lesson asks for {}", join(rule.measures, " + "), sum, bound);
  if (!current.kernels.empty()) {
    finding.remarks.push_back(
        {"note", "your results are right; this is about how they are reached"});
    note += fmt::format(", and the reference has {:.12g}", reference_sum);
  }
  finding.remarks.push_back({"note", note});
  if (!rule.help.empty()) finding.remarks.push_back({"help", rule.help});
  return finding;
}

}  // namespace

double sum_of(const Rule& rule, const Measures& measures) {
  double sum = 0;
  for (const std::string& name : rule.measures) {
    const auto found = measures.find(name);
    if (found != measures.end()) sum += static_cast<double>(found->second);
  }
  return sum;
}

std::vector<Diagnosis> apply_rules(const std::vector<Rule>& rules, const Run& answer,
                                   const Run& reference) {
  std::vector<Diagnosis> findings;
  for (const Rule& rule : rules) {
    for (const CaseRun& model : reference.cases) {
      const CaseRun* current = answer.completed(model.name);
      if (current == nullptr || !model.name.starts_with(rule.case_prefix)) continue;
      const double reference_sum = sum_of(rule, model.measures);
      const std::string bound = broken_bound(rule, sum_of(rule, current->measures), reference_sum);
      if (!bound.empty()) findings.push_back(breach(rule, *current, bound, reference_sum));
    }
  }
  return findings;
}

void add_advice(const Manifest& manifest, std::vector<Diagnosis>& findings) {
  for (Diagnosis& finding : findings) {
    auto advice = manifest.advice.find(finding.detail);
    if (advice == manifest.advice.end()) advice = manifest.advice.find(finding.id);
    if (advice != manifest.advice.end()) finding.remarks.push_back({"help", advice->second});
  }
}

}  // namespace warpschool
