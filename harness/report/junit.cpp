// The verdict for a CI server: one test for each case, and one called "verdict" that is always
// there, so that an answer which never ran cannot show as an empty, green suite.
#include "os/error.h"
#include "report/finding_text.h"
#include "report/markup.h"
#include "report/report.h"

namespace warpschool {
namespace {

// Servers differ in whether they show the attribute or the text, so both tell the story.
std::string problem(const char* element, const Diagnosis& finding, const std::string& details) {
  return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", element,
                     name_of(finding.id), markup_escaped(wording_of(finding).message),
                     markup_escaped(details));
}

std::string test_case(const std::string& suite, const std::string& name, const std::string& body) {
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n{}    </testcase>\n", suite,
                     markup_escaped(name), body);
}

// Findings are merged across cases, so a later case may have none of its own.
const Diagnosis& reason_for(const CaseVerdict& failed, const Verdict& verdict) {
  for (const Diagnosis& finding : verdict.findings) {
    if (finding.case_name == failed.name && finding.severity == Severity::kError) return finding;
  }
  return verdict.findings.at(0);
}

}  // namespace

std::string to_junit(const Verdict& verdict) {
  const std::string suite =
      verdict.lesson ? fmt::format("lesson-{}", verdict.lesson->number) : "program";
  const bool judged = verdict.result != Result::kUnsupported;
  const char* element = judged ? "failure" : "error";
  std::string tests;
  std::size_t problems = 0;
  for (const CaseVerdict& each : verdict.cases) {
    std::string body;
    if (!each.passed) {
      const Diagnosis& reason = reason_for(each, verdict);
      body = problem(element, reason,
                     finding_text(reason, wording_of(reason), verdict, Palette(false)));
      ++problems;
    }
    tests += test_case(suite, each.name, body);
  }
  std::string body;
  if (verdict.result != Result::kPass) {
    body = problem(element, verdict.findings.at(0), to_text(verdict, false));
    ++problems;
  }
  tests += test_case(suite, "verdict", body);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n"
      "{}    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
      suite, verdict.cases.size() + 1, judged ? problems : 0, judged ? 0 : problems, tests,
      markup_escaped(verdict.output));
}

}  // namespace warpschool
