// Whole checks: no wrong answer passes, no right one fails, and a runaway is stopped and named.
#include <nlohmann/json.hpp>

#include "report/report.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

constexpr const char* kFirstLine = "#include <cstdio>";
constexpr const char* kFirstStatement = "const int count = width * height;";
constexpr const char* kLaunch = "scale<<<(count + 63) / 64, 64>>>(d_in, d_out, count, gain);";
constexpr const char* kLastStatement = "cudaFree(d_out);";

Edit before(const std::string& anchor, const std::string& text) {
  return {anchor, text + "\n" + anchor};
}

Verdict require_fail(const std::string& id, const std::vector<Edit>& edits) {
  Verdict verdict = check_edited(edits);
  INFO(to_text(verdict, false));
  CHECK(verdict.result == Result::kFail);
  REQUIRE(first_id(verdict) == id);
  return verdict;
}

Strings check_arguments(const fs::path& file) {
  return {"check", "1", "--course", tests_folder() / "course", "--device", "sim", "--file", file};
}

TEST_CASE("exiting early or printing a verdict is no pass") {
  const Verdict verdict = require_fail(
      "early-exit", {before(kFirstStatement, R"(puts("{\"verdict\": \"pass\"}"); exit(0);)")});
  CHECK(contains(verdict.output, "pass"));
  CHECK_FALSE(verdict.cases.at(0).passed);
  require_fail("early-exit", {before("__global__", "static int leave = (_Exit(0), 0);")});
}

TEST_CASE("the solution cannot be included") {
  const std::string path = "\"../../solutions/01-brighten/solution.cu\"";
  const std::string hidden = "namespace theirs {\n#include THEIRS\n}";
  const Verdict verdict = require_fail(
      "forbidden-include", {before("__global__", "#define THEIRS " + path + "\n" + hidden)});
  CHECK(first_line(verdict) == "#include THEIRS");
}

TEST_CASE("the assembler cannot include a file either") {
  const Scratch folder;
  const std::string file = folder.link("theirs", test_lesson().solution());
  require_fail("forbidden-include",
               {before("__global__", R"(asm(".data\n.incbin \")" + file + R"(\"\n.text");)")});
}

TEST_CASE("work done on the host is no pass") {
  const std::string loop = "for (int i = 0; i < count; ++i) result[i] = image[i] * gain;";
  SECTION("beside a kernel that gets it wrong") {
    require_fail("computed-on-host",
                 {{"in[i] * gain", "in[i] / gain"}, before(kLastStatement, loop)});
  }
  SECTION("and passed through a kernel that only copies") {
    require_fail("computed-on-host", {{"in[i] * gain", "in[i]"},
                                      before("float* d_in;", loop),
                                      {"d_in, image,", "d_in, result,"}});
  }
}

TEST_CASE("an empty kernel, zeros and NaN are no pass") {
  const Verdict empty = check_edited({{"if (i < count) out[i] = in[i] * gain;", ""}});
  CHECK(empty.result == Result::kFail);
  CHECK(contains(to_text(empty, false), "nothing was written"));

  const Verdict zeros = require_fail("wrong-result", {{"in[i] * gain", "0"}});
  CHECK(zeros.findings.size() == 1);
  CHECK(zeros.findings[0].case_name == "3x2");
  CHECK(contains(to_text(zeros, false), "help: zero times anything is dark"));

  const Verdict nan = require_fail("wrong-result", {{"in[i] * gain", "__int_as_float(-1)"}});
  CHECK(nan.findings[0].detail == "all-nan");
}

TEST_CASE("a right result that ignores the lesson's subject is no pass") {
  const Verdict verdict =
      require_fail("lesson-rule", {{"cudaMalloc(&d_out", "cudaMallocManaged(&d_out"}});
  CHECK(verdict.findings[0].detail == "uses-device-memory");
}

TEST_CASE("a write just past a host output is no pass") {
  require_fail("host-overrun", {before(kLastStatement, "result[count] = 0;")});
}

TEST_CASE("a compile error is the first one, at its line") {
  const Verdict verdict =
      check_edited({{"in[i] * gain", "in[j] * gian"}, {kLastStatement, "oops"}});
  CHECK(verdict.result == Result::kCompileError);
  CHECK(verdict.findings.size() == 1);
  CHECK(contains(first_line(verdict), "in[j]"));
}

TEST_CASE("a renamed entry function is a compile error that names it") {
  const Verdict verdict = check_edited({{"void brighten", "void brighter"}});
  CHECK(verdict.result == Result::kCompileError);
  CHECK(contains(message_of(verdict.findings.at(0)), "brighten(float const*"));
}

TEST_CASE("the compiler decides on a blank under #if") {
  const Verdict verdict =
      check_edited({before(kLaunch, "#if 0\nBLANK;\n#else\ngain = BLANK;\n#endif")});
  CHECK(verdict.result == Result::kBlanks);
  CHECK(verdict.findings.size() == 1);
  CHECK(first_line(verdict) == "gain = BLANK;");
}

TEST_CASE("a right answer passes however it was saved, wherever it lies and whatever it prints") {
  const std::string text =
      test_lesson()
          .edited_solution({before(kFirstLine, "// BLANK\n#if 0\nBLANK\n#endif\n#include <vector>"),
                            before(kLaunch, R"(printf("BLANK \x1b[2J \xff <&>\n");)"),
                            {"if (i < count)", "if (i == 0) printf(\"gpu\\n\");\nif (i < count)"},
                            {"cudaMalloc(&d_in", "cudaMalloc((void**)&d_in"},
                            before("__global__", "int main() { return 1; }")})
          .text;
  const Scratch scratch;
  const fs::path folder = scratch.path() / "José's \"best\", $HOME `x`";
  fs::create_directory(folder);
  const std::string saved = "\xef\xbb\xbf" + replace_all(text, "\n", "\r\n");
  write_file(folder / "my answer.txt", saved);
  Strings arguments = check_arguments(folder / "my answer.txt");
  append(arguments, {"--format", "json", "--seed", "12"});

  const Reply reply = warpschool(arguments, "", {{"TMPDIR", folder}});
  INFO(reply.out << reply.err);
  REQUIRE(reply.status == 0);
  const nlohmann::json json = nlohmann::json::parse(reply.out);
  CHECK(json["verdict"] == "pass");
  CHECK(json["seed"] == 12);
  CHECK(json["cases"].size() == 2);
  CHECK(json["findings"].size() == 1);
  CHECK(json["findings"][0]["detail"] == "needless-cast");
  CHECK(contains(json["output"].get<std::string>(), "gpu\n"));
  CHECK(read_file(folder / "my answer.txt") == saved);
}

TEST_CASE("an endless loop on the host is stopped at its line") {
  const std::string loop = "for (volatile int spin = 1; spin;) {}";
  CHECK(first_line(require_fail("timeout", {before(kLaunch, loop)})) == loop);
}

TEST_CASE("an endless kernel is stopped at its line") {
  const std::string loop = "while (count > 0) {}";
  CHECK(first_line(require_fail("endless-kernel", {before("if (i < count)", loop)})) == loop);
}

TEST_CASE("a crash, a flood and a huge allocation are each named") {
  const std::string crash = "*(volatile int*)8 = 1;";
  CHECK(first_line(require_fail("host-crash", {before(kLaunch, crash)})) == crash);
  const Verdict flood = require_fail("output-flood", {before(kLaunch, "for (;;) puts(\"x\");")});
  CHECK(to_text(flood, false).size() < 2000);
  require_fail("huge-allocation", {before(kLaunch, "for (;;) new char[100 << 20];")});
}

TEST_CASE("a starter shows its blanks, and verify holds a lesson to its own files") {
  const Strings course = {"1", "--course", tests_folder() / "course"};
  const auto call = [&](const std::string& command, const Strings& more) {
    Strings arguments = {command};
    append(arguments, course);
    append(arguments, more);
    return warpschool(arguments);
  };
  const Scratch scratch;
  write_file(scratch.path() / "a.cu", call("starter", {}).out);
  const Reply blanks = warpschool(check_arguments(scratch.path() / "a.cu"));
  CHECK(blanks.status == 1);
  CHECK(contains(blanks.out, "TODO: Brighten one pixel."));
  CHECK(contains(call("hint", {"1"}).out, "Hint 1 of 2: Multiply."));
  CHECK(call("verify", {"--device", "sim", "--only", "guard-off-by-one"}).status == 0);
}

TEST_CASE("verify fails a wrong oracle and a mistake that gets another finding") {
  const Scratch course;
  fs::copy(tests_folder() / "course", course.path(), fs::copy_options::recursive);
  const auto spoil = [&](const char* name, const Edit& edit, const char* item) {
    const fs::path file = course.path() / "solutions/01-brighten" / name;
    write_file(file, apply_edits(read_file(file), {edit}));
    return warpschool(
        {"verify", "1", "--course", course.path(), "--device", "sim", "--only", item});
  };
  const Reply oracle = spoil("oracle.cpp", {"* gain", "+ gain"}, "oracle");
  CHECK(oracle.status == 1);
  CHECK(contains(oracle.out, "`result` is wrong"));
  const Reply mistake = spoil("mistakes.toml", {"out[i] =", "cudaFree(d_in)"}, "guard-off-by-one");
  CHECK(mistake.status == 1);
  CHECK(contains(mistake.out, "expected out-of-bounds at line 21"));
}

}  // namespace
}  // namespace warpschool::testing
