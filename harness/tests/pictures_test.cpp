// The terminal's pictures, and what can be said of a page without a browser. tests/pages/ has the
// rest.
#include "report/pictures.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "os/unicode.h"
#include "report/report.h"
#include "runner/bounds.h"
#include "tests/arbitrary.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

using nlohmann::json;

// The picture in a report, without its indent.
std::string picture_in(const std::string& report) {
  std::string picture;
  for (const std::string& line :
       split(report.substr(std::min(report.find("   Picture:"), report.size())), '\n')) {
    if (!line.empty() && !line.starts_with("   ")) break;
    CHECK(line.size() <= 80);
    picture += line.substr(std::min<std::size_t>(line.size(), 3)) + "\n";
  }
  return picture;
}

std::string picture_of(const Verdict& verdict) { return picture_in(to_text(verdict, false)); }

std::string picture_of_mistake(const std::string& name) {
  return picture_in(
      warpschool({"run", tests_folder() / "programs/mistakes" / (name + ".cu"), "--device", "sim"})
          .err);
}

std::string page_of(const Verdict& verdict) {
  return to_html(verdict, toolchain().checkout / "harness/report/page");
}

json data_of(const std::string& page) {
  const std::string_view opening = R"(type="application/json">)";
  const std::size_t start = page.find(opening) + opening.size();
  return json::parse(page.substr(start, page.find("</script", start) - start));
}

void require_lines(const std::string& picture, const Strings& lines) {
  INFO(picture);
  for (const std::string& line : lines) {
    INFO(line);
    CHECK(contains(picture, line + "\n"));
  }
}

TEST_CASE("a wrong result is mapped: right, wrong and unwritten") {
  // The small case stays right, so that the map is of the larger one.
  const Verdict verdict =
      check_edited({{"out[i] = in[i] * gain", "out[i] = i % 37 == 36 ? 0 : in[i] * gain"},
                    {"(result, d_out, bytes,", "(result, d_out, count > 6 ? bytes - 40 : bytes,"}});
  require_lines(picture_of(verdict),
                {"Picture: `result`, 5 rows of 37", "[0] ....................................X",
                 "[4] ...........................??????????"});
  CHECK(verdict.trace.empty());
}

TEST_CASE("rows show their padding, and where an access or a copy fell") {
  require_lines(picture_of_mistake("b01-pitch-on-typed-pointer"),
                {"    row 11 |========..............................................|",
                 "           --------------- the allocation ends here ---------------",
                 "    row 12  X", "            ^ byte 0 of row 12"});
  require_lines(picture_of_mistake("b05-memcpy2d-pitches-swapped"),
                {"           0          100                                         512",
                 "     row 0 |##########XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX|",
                 "     row 1 |#########=............................................|"});
}

TEST_CASE("shared memory shows each part and its alignment") {
  require_lines(picture_of_mistake("e01-floats-after-odd-shorts"),
                {"s_order         #####......................  0..89         2-byte, aligned",
                 "s_value         ....XXXXXXXXXXX............  90..269       4-byte, misaligned",
                 "byte by byte    84           88           92",
                 "                | #  #  #  # | #  #  X  X | X  X  .  . |"});
}

TEST_CASE("pointers are drawn on their sides") {
  require_lines(picture_of(check_edited({{"(d_in, d_out, count", "(image, d_out, count"}})),
                {"[24 bytes on the heap] <------------X- (argument in)", "| (argument out)",
                 "| `-->[d_out: 24 bytes]", "| [d_in: 24 bytes]"});
  require_lines(picture_of(check_edited({{"cudaFree(d_in);", "result[0] = d_out[0];"}})),
                {"(the pointer used here) ------------X-> [d_out: 24 bytes]"});
}

TEST_CASE("a race within one array of shared memory gets no picture of parts") {
  Verdict verdict{.sources = {{"a.cu", "s[t] = 1;\nif (t > 0) s[t - 1] = 2;\nb[t] = 3;\n"}}};
  const auto part = [](int line) {
    return diagram::SharedLayout::Part{{"", "a.cu", line}, 0, 64, 4};
  };
  Diagnosis race{{.id = FindingId::kDataRace, .sites = {{"", "a.cu", 2}, {"", "a.cu", 1}}}};
  race.diagram = diagram::SharedLayout{64, 0, 4, {part(1), part(2), part(3)}};
  CHECK(picture_text(race, verdict, Palette(false)).empty());
  race.sites[0].line = 3;
  CHECK(contains(picture_text(race, verdict, Palette(false)), "overlap"));
}

TEST_CASE("any diagram makes a small, printable picture, and any trace a page that parses") {
  std::mt19937 random(5);
  Verdict verdict{.sources = {{"a.cu", "__global__ void k(int* a, ) {\n]=[\n"}}};
  for (int round = 0; round < 2000; ++round) {
    const std::string bytes = random_bytes(random, 400);
    Arbitrary source(bytes);
    append(source.texts, {"a.cu", "k", std::string(500, 'X')});
    Diagnosis finding{{round % 3 == 0 ? FindingId::kMisalignedAccess : FindingId::kSharedAlias}};
    finding.diagram = source.make<Diagram>();
    bound(finding.diagram);
    const std::string picture = picture_text(finding, verdict, Palette(false));
    REQUIRE(picture.size() < 3000);
    REQUIRE(picture == printable(picture));
    if (round % 20 != 0) continue;
    if (auto record = source.make<TraceRecord>(); bound(record)) verdict.trace.push_back(record);
    verdict.findings.push_back(finding);
  }
  CHECK(data_of(page_of(verdict))["trace"].size() == verdict.trace.size());
}

TEST_CASE("a page stays under its size, and keeps the line and the block of a finding") {
  Verdict verdict{.output = std::string(1U << 20U, '<')};
  std::string& source = verdict.sources["big.cu"];
  for (int line = 1; line <= 40'000; ++line) source += std::string(90, '<') + "\r\n";
  verdict.findings.assign(200, {{.evidence = evidence::CompilerError{std::string(9000, '<')},
                                 .sites = {{"", "big.cu", 39'000}}}});
  const std::vector<trace::Request> requests(500, {.first_offset = 123456789});
  verdict.trace.assign(149, trace::Block{.requests = requests});
  verdict.trace.emplace_back(trace::Block{.index = 149, .has_finding = true, .requests = requests});
  const std::string page = page_of(verdict);
  CHECK(page.size() < kMostPageBytes);
  const json data = data_of(page);
  CHECK(data["sources"][0][1]["39000"] == std::string(90, '<'));
  CHECK(data["sources_are_cut"] == true);
  CHECK(data["findings_left_out"] == 200 - data["findings"].size());
  CHECK(data["trace"].size() < 150);
  CHECK(data["trace"].back()["index"] == 149);
}

TEST_CASE("check --html-file writes a page with each case's accesses, and changes no output") {
  const Scratch scratch;
  const fs::path page = scratch.path() / "a page.html";
  Strings arguments = {"check",      "1",        "--course", tests_folder() / "course",
                       "--solution", "--device", "sim",      "--seed",
                       "7",          "--format", "json"};
  const Reply plain = warpschool(arguments);
  append(arguments, {"--html-file", page});
  const Reply drawn = warpschool(arguments);
  CHECK(drawn.status == 0);
  CHECK(drawn.out == plain.out);
  CHECK(contains(drawn.err, page.string()));
  const json trace = data_of(read_file(page))["trace"];
  const auto count = [&](const char* field, const char* value) {
    return std::count_if(trace.begin(), trace.end(),
                         [&](const json& record) { return record.value(field, "") == value; });
  };
  CHECK(count("kind", "case") == 2);
  CHECK(count("kind", "block") == 1 + 3);
  CHECK(count("name", "d_out") == 2);
}

TEST_CASE("a page is refused at once where it would overwrite a source, or cannot be written") {
  const Scratch scratch;
  const fs::path source = scratch.path() / "mine.cu";
  write_file(source, "int main() {}\n");
  const Reply onto_source = warpschool({"run", source, "--html-file", source});
  CHECK(onto_source.status == 2);
  CHECK(contains(onto_source.err, "ends in .html"));
  CHECK(read_file(source) == "int main() {}\n");
  const Reply nowhere = warpschool({"run", source, "--html-file", scratch.path() / "no/page.html"});
  CHECK(nowhere.status == 2);
  CHECK(contains(nowhere.err, "cannot write"));
}

}  // namespace
}  // namespace warpschool::testing
