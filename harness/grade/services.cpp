// The formats of autograders and CI servers. Each says "no mark" in its own way whenever a lesson
// has none, so that a fault is never taken for a zero.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "grade/names.h"
#include "grade/outputs.h"
#include "os/error.h"
#include "os/present_time.h"
#include "os/unicode.h"
#include "report/markup.h"

namespace warpschool {
namespace {

using Json = nlohmann::ordered_json;

// One student's one lesson.
struct AutograderTest {
  const Gradebook::Column& column;
  const Gradebook::Cell& cell;
  std::string name;
  std::string feedback;

  bool passed() const { return cell.status == "pass"; }
};

std::vector<AutograderTest> tests_of(const Gradebook& book, const Gradebook::Row& row) {
  std::vector<AutograderTest> tests;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const Gradebook::Column& column = book.columns[i];
    tests.push_back({column, row.cells[i],
                     fmt::format("Lesson {}: {}", column.number, one_line(column.title)),
                     book.feedback(row, row.cells[i])});
  }
  return tests;
}

std::string why_no_mark(const std::vector<AutograderTest>& tests) {
  std::string text = "This submission has no mark.\n";
  for (const AutograderTest& test : tests) {
    if (!test.cell.points) text += "\n" + test.name + "\n" + test.feedback;
  }
  return text;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : printable(value);
}

// Without a score, Gradescope reports a failure of the autograder.
Json gradescope(const Gradebook& book, const Gradebook::Row& row) {
  const std::vector<AutograderTest> tests = tests_of(book, row);
  // The standard format at this level renders HTML.
  Json json = {{"output_format", "text"}, {"test_output_format", "text"}};
  if (!row.total) {
    json["output"] = why_no_mark(tests);
    return json;
  }
  json["score"] = *row.total;
  if (!row.remarks.empty()) json["output"] = join(row.remarks, "\n");
  for (const AutograderTest& test : tests) {
    json["tests"].push_back({{"name", test.name},
                             {"score", test.cell.points.value_or(0)},
                             {"max_score", test.column.points},
                             {"status", test.passed() ? "passed" : "failed"},
                             {"output", test.feedback}});
  }
  return json;
}

Json prairielearn(const Gradebook& book, const Gradebook::Row& row) {
  const std::vector<AutograderTest> tests = tests_of(book, row);
  if (!row.total) return {{"gradable", false}, {"output", why_no_mark(tests)}};
  Json json = {{"gradable", true}, {"score", book.most > 0 ? *row.total / book.most : 0}};
  if (!row.remarks.empty()) json["output"] = join(row.remarks, "\n");
  for (const AutograderTest& test : tests) {
    json["tests"].push_back({{"name", test.name},
                             {"points", test.cell.points.value_or(0)},
                             {"max_points", test.column.points},
                             {"output", test.feedback}});
  }
  return json;
}

// Its points are whole. Partial credit is rounded down, so that only a pass earns everything.
//
// The service records a score for every run, and 0 of 0 if it is given none. So the lessons that
// have a mark keep it, and one that has none says so in its name and has earned nothing yet.
Json classroom50_result(const Gradebook::Row& row, const std::vector<AutograderTest>& tests) {
  const std::string review = variable("REVIEW_URL");
  Json json = {{"schema", "classroom50/result/v1"},
               {"classroom", variable("CLASSROOM")},
               {"assignment", variable("ASSIGNMENT")},
               {"submission", variable("SUBMISSION_TAG")},
               {"commit", variable("COMMIT_URL")},
               {"release", variable("RELEASE_URL")},
               {"review", review.empty() ? variable("COMMIT_URL") : review},
               {"datetime", present_time("%Y-%m-%dT%H:%M:%SZ", TimeZone::kUtc)}};
  long score = 0;
  long most = 0;
  for (const AutograderTest& test : tests) {
    const long possible = std::lround(std::ceil(test.column.points));
    const bool has_all = test.cell.points == to_hundredths(test.column.points);
    const long earned = has_all ? possible : static_cast<long>(test.cell.points.value_or(0));
    json["tests"].push_back({{"test-name", test.name + (test.cell.points ? "" : " (no mark yet)")},
                             {"passed", test.passed()},
                             {"score", earned},
                             {"max-score", possible},
                             {"output", test.feedback}});
    score += earned;
    most += possible;
  }
  json["score"] = row.is_total_given ? static_cast<long>(*row.total) : score;
  json["max-score"] = most;
  return json;
}

std::string verdict_row(const AutograderTest& test, const std::string& points,
                        const std::string& most) {
  return fmt::format("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                     markup_escaped(test.name), markup_escaped(test.cell.status), points, most);
}

std::string verdict_table(const Gradebook& book, const std::string& score,
                          const std::string& rows) {
  return fmt::format(
      "<h2>{}: {}</h2>\n\n<table>\n<tr><th>Lesson</th><th>Verdict</th><th>Points</th>"
      "<th>Out of</th></tr>\n{}</table>\n",
      markup_escaped(one_line(book.title)), score, rows);
}

// What each lesson's verdict says, unless it simply passed, cut off at about `most_bytes`.
// Markdown is not read inside these HTML blocks, so escaping for HTML is enough.
std::string findings_html(const std::vector<AutograderTest>& tests, std::size_t most_bytes) {
  std::string html;
  for (const AutograderTest& test : tests) {
    if (test.passed() && test.cell.remarks.empty()) continue;
    const std::string block = fmt::format("\n<h3>{}</h3>\n\n<pre>{}</pre>\n",
                                          markup_escaped(test.name), markup_escaped(test.feedback));
    if (html.size() + block.size() > most_bytes) {
      return html +
             "\n<p>There is no room for the rest. <code>make lesson-N</code> shows it.</p>\n";
    }
    html += block;
  }
  return html;
}

// The notes of the submission's release, which are all that a student sees of the result.
std::string classroom50_release_body(const Gradebook& book, const Gradebook::Row& row,
                                     const std::vector<AutograderTest>& tests, const Json& result) {
  // GitHub refuses a release whose notes have more than 125,000 characters.
  constexpr std::size_t kMaxFindingsBytes = 100'000;
  std::string rows;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const Json& points = result["tests"][i];
    rows += verdict_row(tests[i], tests[i].cell.points ? points["score"].dump() : "no mark yet",
                        points["max-score"].dump());
  }
  const std::string score = result["score"].dump() + " of " + result["max-score"].dump();
  return verdict_table(book, row.total ? score : score + " so far", rows) +
         (row.total ? ""
                    : "\n<p>This score is not final: a lesson could not be marked. If what follows "
                      "is nothing that you can mend, tell your instructor.</p>\n") +
         findings_html(tests, kMaxFindingsBytes);
}

std::string classroom50(const Gradebook& book, const Gradebook::Row& row) {
  const std::vector<AutograderTest> tests = tests_of(book, row);
  const Json result = classroom50_result(row, tests);
  std::string text = result.dump(2) + "\n";
  book.store->publish("release-body.md", classroom50_release_body(book, row, tests, result));
  book.store->publish("result.json", text);
  if (!row.total) {
    throw Error("there is no mark; {}/marks.csv says why", book.store->folder().string());
  }
  return text;
}

std::string workflow_message(const std::string& text) {
  return replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
}

std::string workflow_property(const std::string& text) {
  return replace_all(replace_all(workflow_message(text), ":", "%3A"), ",", "%2C");
}

// Ten of each kind are shown for a step, so each lesson gets one: its first finding.
std::string annotation(const Gradebook& book, const AutograderTest& test) {
  constexpr std::size_t kMaxMessage = 3500;
  const std::optional<Mark> mark =
      test.cell.answer == nullptr ? std::nullopt : book.store->mark(test.cell.key);
  const Mark::Point* first = mark && !mark->findings.empty() ? mark->findings.data() : nullptr;
  if (test.passed() && first == nullptr) return "";
  std::string properties = "title=" + workflow_property(test.name);
  if (test.cell.answer != nullptr) {
    properties += fmt::format(",file={},line={}", workflow_property(test.cell.answer->path),
                              first == nullptr ? 1 : std::max(first->line, 1));
  }
  const char* kind = test.passed() || test.cell.status == "blanks" ? "notice" : "error";
  const std::string text = first == nullptr ? test.feedback : first->text;
  return fmt::format("::{} {}::{}\n", kind, properties,
                     workflow_message(text.substr(0, kMaxMessage)));
}

void add_step_summary(const Gradebook& book, const Gradebook::Row& row,
                      const std::vector<AutograderTest>& tests) {
  constexpr std::size_t kMaxFindingsBytes = 900'000;
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  std::string rows;
  for (const AutograderTest& test : tests) {
    rows += verdict_row(test, points_text(test.cell.points), points_text(test.column.points));
  }
  const std::string score =
      row.total ? points_text(row.total) + " of " + points_text(book.most) : "no mark";
  write_file(path, (fs::exists(path) ? read_file(path) : "") + verdict_table(book, score, rows) +
                       findings_html(tests, kMaxFindingsBytes));
}

// A student's text appears only inside commands, as the runner finds `##[` anywhere in other lines.
std::string github(const Gradebook& book, const Gradebook::Row& row) {
  const std::vector<AutograderTest> tests = tests_of(book, row);
  add_step_summary(book, row, tests);
  std::string text;
  for (const AutograderTest& test : tests) {
    text += fmt::format("Lesson {}: {}\n", test.column.number, test.cell.status) +
            annotation(book, test);
  }
  return text;
}

std::string junit_suite(const Gradebook& book, const Gradebook::Row& row) {
  std::map<std::string, int> counts;
  std::string cases;
  for (const AutograderTest& test : tests_of(book, row)) {
    const Gradebook::Cell& cell = test.cell;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n", markup_escaped(row.name),
                         markup_escaped(test.name));
    if (!test.passed()) {
      const char* element = cell.points ? "failure" : cell.status == kAbsent ? "skipped" : "error";
      ++counts[element];
      cases +=
          fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", element,
                      markup_escaped(cell.first.message.empty() ? cell.status : cell.first.message),
                      markup_escaped(test.feedback));
    }
    cases += "    </testcase>\n";
  }
  return fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
      "  </testsuite>\n",
      markup_escaped(row.name), row.cells.size(), counts["failure"], counts["error"],
      counts["skipped"], cases);
}

}  // namespace

bool is_for_one_student(const std::string& format) {
  return is_one_of(format, {"github", "gradescope", "prairielearn", "classroom50"});
}

std::string service_text(const Gradebook& book, const std::string& format) {
  if (format == "junit") {
    std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
    for (const Gradebook::Row& row : book.rows) xml += junit_suite(book, row);
    return xml + "</testsuites>\n";
  }
  const Gradebook::Row& row = book.rows.at(0);
  if (format == "github") return github(book, row);
  if (format == "classroom50") return classroom50(book, row);
  return (format == "gradescope" ? gradescope(book, row) : prairielearn(book, row)).dump(2) + "\n";
}

}  // namespace warpschool
