// A result stream, from its bytes to every report on it.
//
// A mutation seldom keeps nested lengths right, so an input is first expanded: `(text)` becomes the
// text after its length, and `<12>` the eight bytes of that number, with which a length can lie.
#include <cstdlib>

#include "judge/compare.h"
#include "os/unicode.h"
#include "report/report.h"
#include "runner/ending.h"
#include "runner/results.h"
#include "runner/sites.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {
namespace {

constexpr const char* kSource = R"(__global__ void fill(float* out, int* counts) {
  extern __shared__ char block[];
  table.gain[t] = 0;	// a comment
  halves[t][0] = "é // 中";
}
void call() { cudaMalloc(&d_out, 4); }
)";

std::string as_bytes(std::uint64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string expanded(std::string_view text) {
  std::string bytes;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') {
      open.push_back((bytes += as_bytes(0)).size());
    } else if (text[at] == ')' && !open.empty()) {
      bytes.replace(open.back() - 8, 8, as_bytes(bytes.size() - open.back()));
      open.pop_back();
    } else if (text[at] == '<') {
      const std::size_t end = std::min(text.find('>', at), text.size());
      bytes +=
          as_bytes(std::strtoull(std::string(text.substr(at + 1, end - at)).c_str(), nullptr, 0));
      at = end;
    } else if (text[at] != '\n' || !open.empty()) {
      bytes += text[at];
    }
  }
  return bytes;
}

// They would be given to addr2line, which is too slow to start for each input.
void drop_host_frames(Run& run) {
  for (Diagnosis& finding : run.findings) {
    for (Site& site : finding.sites) site.host_frames.clear();
    for (Fact& fact : finding.figure) fact.site.host_frames.clear();
  }
  for (Fact& fact : run.trace) fact.site.host_frames.clear();
}

Verdict verdict_on(Run run) {
  const CaseRun reference{.name = "2x3", .outputs = {{"a", {2, 3}, 1, {{"", 0, 1}}, "abcdef"}}};
  UserFiles files("/nowhere");
  files.add("e.cu", {"mine.cu", kSource});
  drop_host_frames(run);
  resolve_sites({}, run, "program", files);
  resolve_lines(run.kernels, files);
  explain_end_of_cases(run, 1);
  Verdict verdict{.lesson = CheckedLesson{}, .findings = run.findings, .sources = files.texts()};
  if (const CaseRun* current = run.completed(reference.name)) {
    const std::optional<Diagnosis> wrong = compare_case(*current, reference);
    if (wrong) verdict.findings.push_back(*wrong);
    verdict.cases.push_back({reference.name, !wrong, current->measures});
  }
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, true);
  require(run.all_cases_ran || verdict.result != Result::kPass, "a run that stops short fails");
  verdict.kernels = run.kernels;
  verdict.trace = run.trace;
  return verdict;
}

}  // namespace

void try_input(std::string_view bytes) {
  constexpr std::size_t kNarrowScreen = 30;
  Run run;
  add_results(run, expanded(bytes));
  const Verdict verdict = verdict_on(std::move(run));
  Strings reports = {to_panel(verdict, false, kNarrowScreen)};
  for (const std::string& name : format_names()) reports.push_back(in_format(name, verdict, false));
  for (const std::string& report : reports) {
    require(printable(report) == report, "every report is plain text");
  }
}

}  // namespace warpschool::fuzz
