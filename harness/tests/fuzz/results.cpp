// A result stream, from its bytes to every report on it.
//
// A mutation seldom keeps nested lengths right. So an input is read once as a stream, and once as a
// recipe for well-formed records.
#include "runner/results.h"
#include "judge/compare.h"
#include "os/unicode.h"
#include "report/report.h"
#include "runner/case_record.h"
#include "runner/ending.h"
#include "runner/sites.h"
#include "schema/result_stream.h"
#include "tests/arbitrary.h"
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

// The file's name, the case's, the output's, its right bytes, and some roles, ids and names.
constexpr std::string_view kWords = "e.cu 2x3 a abcxef access allocation leak fill d_out";

std::string relayed(const CaseRecord& record) {
  const std::string bytes = encode(record);
  return with_length(encode(Record(record::FromGuest{{bytes.begin(), bytes.end()}})));
}

std::string stream_from(std::string_view recipe) {
  testing::Arbitrary source(recipe);
  append(source.texts, split(kWords, ' '));
  std::string stream = relayed(case_record::Begin{"2x3"});
  while (!source.is_used_up()) {
    stream += source.make<bool>() ? with_length(encode(source.make<Record>()))
                                  : relayed(source.make<CaseRecord>());
  }
  return stream;
}

// They would be given to addr2line, which is too slow to start for each input.
void drop_host_frames(Run& run) {
  const auto drop = [](Site& site) { site.host_frames.clear(); };
  for (Diagnosis& finding : run.findings) {
    for_each_within<Site>(finding.sites, drop);
    for_each_within<Site>(finding.diagram, drop);
  }
  for_each_within<Site>(run.trace, drop);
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
    verdict.cases.push_back({reference.name, !wrong, !wrong, current->measures});
  }
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, true);
  require(run.all_cases_ran || verdict.result != Result::kPass, "a run that stops short fails");
  verdict.kernels = run.kernels;
  verdict.trace = run.trace;
  return verdict;
}

void try_stream(std::string_view stream) {
  constexpr std::size_t kNarrowScreen = 30;
  Run run;
  add_results(run, stream, StreamWriter::kDevice);
  const Verdict verdict = verdict_on(std::move(run));
  Strings reports = {to_panel(verdict, false, kNarrowScreen)};
  for (const std::string& name : format_names()) reports.push_back(in_format(name, verdict, false));
  for (const std::string& report : reports) {
    require(printable(report) == report, "every report is plain text");
  }
}

}  // namespace

void try_input(std::string_view bytes) {
  try_stream(bytes);
  try_stream(stream_from(bytes));
}

}  // namespace warpschool::fuzz
