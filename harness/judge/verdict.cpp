// The rules that turn a list of findings into a result.
#include "judge/verdict.h"

#include <algorithm>
#include <set>

#include "os/error.h"

namespace warpschool {
namespace {

std::string identity_of(const Diagnosis& finding) {
  const std::string place =
      finding.sites.empty() ? finding.message
                            : fmt::format("{}:{}", finding.sites[0].file, finding.sites[0].line);
  // Only a finding with a span of its own, such as a blank, can be told from its neighbour.
  const int column = finding.width > 0 ? finding.sites.at(0).column : 0;
  return fmt::format("{} {} {} {}", finding.id, finding.detail, place, column);
}

}  // namespace

std::string_view result_name(Result result) {
  constexpr std::string_view kNames[] = {"pass", "blanks", "compile-error", "fail", "unsupported"};
  return kNames[static_cast<std::size_t>(result)];
}

int exit_status(Result result) {
  if (result == Result::kPass) return 0;
  return result == Result::kUnsupported ? 2 : 1;
}

void merge_and_rank(std::vector<Diagnosis>& findings) {
  std::vector<Diagnosis> ranked;
  std::set<std::string> seen;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    for (const Diagnosis& finding : findings) {
      if (finding.severity != severity || !seen.insert(identity_of(finding)).second) continue;
      ranked.push_back(finding);
      if (finding.id != "data-race") continue;
      // Where threads do race, that some of them store equal values adds nothing.
      Diagnosis lesser = finding;
      lesser.id = "same-value-race";
      seen.insert(identity_of(lesser));
    }
  }
  findings = std::move(ranked);
}

Result result_of(const std::vector<Diagnosis>& findings, bool in_lesson) {
  for (const Diagnosis& finding : findings) {
    if (finding.severity != Severity::kError) continue;
    if (finding.id == "blank") return Result::kBlanks;
    if (finding.id == "compile-error") return Result::kCompileError;
    const bool unjudged =
        finding.id == "unsupported" || (is_one_of(finding.id, {"limit", "timeout"}) && !in_lesson);
    return unjudged ? Result::kUnsupported : Result::kFail;
  }
  return Result::kPass;
}

}  // namespace warpschool
