// A case that did not finish is blamed for that only if nothing else explains it.
#include "judge/case_findings.h"

#include <algorithm>

#include "judge/compare.h"
#include "judge/credit.h"
#include "os/error.h"
#include "report/wording/wording.h"

namespace warpschool {

bool is_traceable(const CaseRun& reference) {
  return reference.provenance.followed_bytes <= kMostFollowedBytes / 4 &&
         reference.provenance.outputs.size() == reference.outputs.size();
}

std::vector<CasePair> traced_cases(const Run& answer, const Run& reference) {
  const auto words = [](const OutputOrigins& output) { return output.words.size(); };
  std::vector<CasePair> cases;
  for (const CaseRun& model : reference.cases) {
    const CaseRun* current = answer.completed(model.name);
    if (current != nullptr && is_traceable(model) &&
        std::ranges::equal(current->provenance.outputs, model.provenance.outputs, {}, words, words))
      cases.push_back({*current, model});
  }
  return cases;
}

double measure_of(const CaseRun& run, Measure::Kind kind) {
  return static_cast<double>(value_in(run.measures, {kind}));
}

const Diagnosis* first_error(const Findings& findings) {
  for (const Diagnosis& finding : findings) {
    if (finding.severity == Severity::kError) return &finding;
  }
  return nullptr;
}

Findings findings_of(const Run& answer, const Run& reference) {
  Findings findings = answer.findings;
  for (const CaseRun& model : reference.cases) {
    if (const CaseRun* current = answer.completed(model.name)) {
      if (auto wrong = compare_case(*current, model)) findings.push_back(std::move(*wrong));
    } else if (first_error(findings) == nullptr) {
      findings.push_back({{FindingId::kEarlyExit, evidence::CaseUnfinished{}}, model.name});
    }
  }
  return findings;
}

void mark_cases(const Manifest& manifest, Verdict& verdict, const Findings& findings,
                const Run& answer, const Run& reference) {
  for (const CaseRun& model : reference.cases) {
    auto known = std::ranges::find(verdict.cases, model.name, &CaseVerdict::name);
    if (known == verdict.cases.end()) known = verdict.cases.insert(known, {model.name, true, true});
    if (answer.completed(model.name) == nullptr) known->passed = known->earns = false;
    for (const Diagnosis& finding : findings) {
      if (finding.severity != Severity::kError || finding.case_name != model.name) continue;
      known->passed = false;
      if (voids_its_case(manifest, finding)) known->earns = false;
    }
  }
}

Findings errors_when_optimised(const Run& optimised, const Run& reference, const Findings& known) {
  Findings errors = findings_of(optimised, reference);
  std::erase_if(errors, [&](const Diagnosis& finding) {
    return finding.severity != Severity::kError ||
           std::ranges::any_of(known, [&](const Diagnosis& other) {
             return other.id == finding.id && other.case_name == finding.case_name;
           });
  });
  for (Diagnosis& error : errors)
    error.circumstances.push_back(Circumstance::kSeenInOptimisedCodeOnly);
  return errors;
}

void keep_one_wrong_result(Findings& findings) {
  Findings kept;
  std::optional<std::size_t> shown;
  for (Diagnosis& finding : findings) {
    if (finding.id != FindingId::kWrongResult || !shown) {
      if (finding.id == FindingId::kWrongResult) shown = kept.size();
      kept.push_back(std::move(finding));
    } else if (Diagnosis& first = kept[*shown]; first.detail.empty() && !finding.detail.empty()) {
      first.detail = finding.detail;
      auto* found = first.evidence.as<evidence::WrongResult>();
      const auto* other = finding.evidence.as<evidence::WrongResult>();
      if (found == nullptr || other == nullptr) continue;
      found->pattern = other->pattern;
      if (found->pattern) found->pattern->other_case = finding.case_name;
    }
  }
  findings = std::move(kept);
}

void require_sound(const Run& run, const std::string& file) {
  if (const Diagnosis* error = first_error(run.findings)) {
    const int line = error->sites.empty() ? 1 : error->sites[0].line;
    throw Error("{}:{}: the lesson's own file fails with {}: {}", file, line, name_of(error->id),
                wording_of(*error).message);
  }
  Strings names;
  for (const CaseRun& current : run.cases) {
    if (is_one_of(current.name, names)) throw Error("two cases are called {}", current.name);
    names.push_back(current.name);
    Strings outputs;
    for (const Output& output : current.outputs) {
      if (is_one_of(output.name, outputs)) throw Error("two outputs are called {}", output.name);
      outputs.push_back(output.name);
    }
    if (outputs.empty()) throw Error("the case {} declares no output", current.name);
  }
  if (names.empty()) throw Error("the lesson has no cases");
}

}  // namespace warpschool
