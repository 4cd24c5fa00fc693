// The manifest's reader has checked the other measures' names. These tests need the reference's
// run.
#include "judge/live_rules.h"

#include <algorithm>

#include "course/lexer.h"
#include "judge/case_findings.h"
#include "judge/libraries.h"
#include "judge/rules.h"
#include "os/error.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

// Those that the toolkit declares, and those that the simulator has whatever the toolkit's age.
Strings runtime_functions(const Toolchain& toolchain) {
  const std::string text = read_file(toolchain.cuda_include / "cuda_runtime_api.h") +
                           read_file(toolchain.libraries / toolchain.stand_in);
  Strings names;
  for (std::size_t at = text.find("cuda"); at != std::string::npos;
       at = text.find("cuda", at + 1)) {
    std::size_t end = at;
    while (end < text.size() && is_word_character(text[end])) ++end;
    std::string name = text.substr(at, end - at);
    // A declaration goes on with its parameters, and a symbol ends with a zero byte.
    if ((text[end] == '(' || text[end] == '\0') && !contains(name, "_"))
      names.push_back(std::move(name));
  }
  return names;
}

// Empty if the rule is live.
std::string fault_of(const Toolchain& toolchain, const Rule& rule, const Run& reference) {
  Strings case_names;
  double largest_sum = -1;
  const bool needs_tracing = std::ranges::any_of(rule.measures, [](const Measure& each) {
    return policy_of(each.kind).source == MeasurePolicy::kSlice;
  });
  for (const CaseRun& model : reference.cases) {
    case_names.push_back(model.name);
    if (model.name.starts_with(rule.case_prefix)) {
      largest_sum = std::max(largest_sum, sum_of(rule, model.measures));
      if (needs_tracing && !is_traceable(model))
        return fmt::format("the case `{}` is too large for its data to be followed", model.name);
    }
  }
  if (largest_sum < 0) {
    return fmt::format("no simulated case's name starts with `{}`; the nearest is `{}`",
                       rule.case_prefix, nearest(rule.case_prefix, case_names));
  }
  Strings functions;
  for (const Measure& measure : rule.measures) {
    const auto has_it = [&](const CaseRun& model) { return model.measures.contains(measure); };
    if (measure.kind != Measure::kCalls || std::ranges::any_of(reference.cases, has_it)) continue;
    if (functions.empty()) functions = runtime_functions(toolchain);
    if (is_one_of(measure.function, functions)) continue;
    return fmt::format("unknown measure `{}`; the nearest is `{}`", name_of(measure),
                       name_of({Measure::kCalls, 0, nearest(measure.function, functions)}));
  }
  if (rule.of_reference && !rule.at_most && largest_sum == 0) {
    return fmt::format("the reference's {} is 0, so any answer has its share",
                       join(measure_names(rule), " + "));
  }
  return "";
}

}  // namespace

void require_live_rules(const Toolchain& toolchain, const Lesson& lesson, const Run& reference) {
  const std::string manifest = display_path(lesson.folder / "lesson.toml");
  for (const Rule& rule : lesson.manifest.rules) {
    const std::string fault = fault_of(toolchain, rule, reference);
    if (fault.empty()) continue;
    throw Error("{}:{}: in the rule `{}`, {}", manifest, rule.line, rule.name, fault);
  }
  Strings case_names;
  for (const CaseRun& model : reference.cases) case_names.push_back(model.name);
  for (const auto& [start, weight] : lesson.manifest.case_weights) {
    const auto fits = [&start = start](const std::string& name) { return name.starts_with(start); };
    if (std::ranges::any_of(case_names, fits)) continue;
    throw Error("{}: in [weights], no simulated case's name starts with `{}`; the nearest is `{}`",
                manifest, start, nearest(start, case_names));
  }
  const Libraries libraries = lesson.manifest.libraries;
  if (libraries == (uses_libraries(reference) ? Libraries::kForbidden : Libraries::kRequired)) {
    throw Error("{}: the reference does not keep to what `libraries` says", manifest);
  }
}

}  // namespace warpschool
