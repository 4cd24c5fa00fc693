// Files as people really save them mean the same as clean ones, or are refused with the cause.
// intake_test.cpp has the rosters' separators, titles and encodings.
#include "course/assignment.h"
#include "course/blanks.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/unicode.h"
#include "report/report.h"
#include "tests/catch.h"
#include "tests/classroom.h"
#include "tests/learner.h"

namespace warpschool::testing {
namespace {

std::string in_utf16(const std::string& text, const char* byte_order) {
  return convert_encoding("\ufeff" + text, "UTF-8", byte_order).value();
}

Strings ways_to_save(const std::string& text) {
  const std::string windows = replace_all(text, "\n", "\r\n");
  return {text,
          windows,
          "\ufeff" + text,
          "\ufeff" + windows,
          in_utf16(windows, "UTF-16LE"),
          in_utf16(text, "UTF-16BE"),
          replace_all(text, "\n", "\r"),
          replace_all(text, "\n", " \t\n"),
          text + "\n  \n\n",
          std::string(trim(text))};
}

// Calls `check` with a path that holds each of these in turn.
void for_each_way(const std::string& text, const std::function<void(const fs::path&)>& check) {
  const Scratch scratch;
  const fs::path path = scratch.path() / "José's file (1).txt";
  for (const std::string& saved : ways_to_save(text)) {
    INFO(saved);
    write_file(path, saved);
    check(path);
  }
}

TEST_CASE("an exercise has the same blanks however it was saved") {
  for_each_way(test_lesson().starter(), [](const fs::path& path) {
    const std::vector<Blank> blanks = find_blanks(read_source(path).text);
    REQUIRE(blanks.size() == 1);
    CHECK(fmt::format("{}:{} {}", blanks[0].line, blanks[0].column, blanks[0].todo) ==
          "8:27 Brighten one pixel.");
  });
}

TEST_CASE("a right answer passes, and a program runs, when saved as UTF-16") {
  const Classroom room;
  const std::string answer =
      room.add("answer.cu", in_utf16("// Café\r\n" + right_answer(), "UTF-16LE"));
  CHECK(warpschool(
            {"check", "1", "--course", test_lesson().course(), "--file", answer, "--device", "sim"})
            .status == 0);
  room.hand_in("ada", read_file(answer));
  REQUIRE(room.grade().status == 0);
  CHECK(room.result("grades.csv") == "student,01-brighten,total\nada,10,10\n");

  const std::string program = "#include <cstdio>\nint main() { std::puts(\"café\"); }\n";
  CHECK(
      warpschool({"run", room.add("program.cu", in_utf16(program, "UTF-16BE")), "--device", "sim"})
          .out == "café\n");
}

TEST_CASE("no character that reorders text reaches a report") {
  // Written as bytes, since compilers warn of these characters themselves.
  for (const std::string control : {"\xd8\x9c", "\xe2\x80\x8f", "\xe2\x80\xa8", "\xe2\x80\xab",
                                    "\xe2\x80\xae", "\xe2\x81\xa7", "\xe2\x81\xa9"}) {
    CHECK(printable("a" + control + "z") == "a\ufffdz");
  }
  CHECK(printable("שלום مرحبا") == "שלום مرحبا");
  const Verdict verdict =
      check_edited({{"  float* d_in;", "  float* d_in = BLANK;  // \xe2\x80\xae"}});
  CHECK(contains(to_text(verdict, false), "BLANK;  // \ufffd"));
}

TEST_CASE("a character that was pasted into an exercise is named at its line") {
  const Verdict verdict = check_edited({{"  float* d_in;", "\u00a0 float* d_in;"}});
  CHECK(verdict.result == Result::kCompileError);
  CHECK(contains(to_text(verdict, false), "this line has a no-break space"));
  CHECK(contains(first_line(verdict), "float* d_in;"));
}

TEST_CASE("manifests mean the same however they were saved") {
  for_each_way(read_file(test_lesson().folder / "lesson.toml"), [](const fs::path& path) {
    const Manifest manifest = read_manifest(path);
    CHECK(manifest.hints == Strings{"Multiply.", "Multiply by the gain."});
    CHECK(manifest.rules.at(0).at_least == 0.5);
    CHECK(manifest.notes.at(0).message == "this cast is not needed");
  });
  for_each_way("[[blank]]\nfrom = \"a\\nb\"\nto = 'BLANK'\n", [](const fs::path& path) {
    CHECK(apply_edits("a\nb;", read_variants(path).blanks) == "BLANK;");
  });
  for_each_way(
      "title = 'Café'\n[points]\n\"2\" = 12.5\nBrighten = 1_0\n", [](const fs::path& path) {
        const Assignment assignment = read_assignment(path);
        CHECK(assignment.title == "Café");
        CHECK(assignment.points == std::map<std::string, double>{{"2", 12.5}, {"Brighten", 10}});
      });
}

TEST_CASE("an edit of several lines fits a solution that has other line ends") {
  const LearnersCourse course;
  const Lesson lesson = course.lesson();
  write_file(lesson.solution(), "a\rb\r");
  write_file(lesson.solution_folder / "mistakes.toml",
             "[[blank]]\r\nfrom = \"\"\"\r\na\r\nb\"\"\"\r\nto = 'BLANK'\r\n");
  CHECK(lesson.starter() == "BLANK\n");
}

TEST_CASE("a manifest that cannot be read is refused with the cause") {
  const std::map<std::string, std::string> causes = {
      {"title = 'caf\xe9'\n", "utf-8"},
      {"\ntitle = \u201ca\u201d\n", "(the line has a curly quote)"},
      {"title\u00a0= 'a'\n", "(the line has a no-break space)"},
      {"Title = 'a'\n", ":1: unknown key `Title`; the nearest is `title`"},
      {"title = 'a'\npoints = '10'\n", ":2: points are a number"},
      {"title = 'a'\npoints = nan\n", ":2: points are a number"},
      {"title = 'a'\npoints = 2,5\n", ":2: "},
      {"```toml\ntitle = 'a'\n```\n", ":1: "},
      {"", "`title` is missing"}};
  const Scratch scratch;
  for (const auto& [text, cause] : causes) {
    write_file(scratch.path() / "lesson.toml", text);
    const std::string error = error_from([&] { read_manifest(scratch.path() / "lesson.toml"); });
    INFO(error);
    CHECK(contains(error, cause));
  }
}

TEST_CASE("progress and the list of parts mean the same however they were saved") {
  const LearnersCourse course;
  course.pass("1");
  const Progress progress(course.path(), [](const std::string& message) { FAIL(message); });
  for (const std::string& saved : ways_to_save(read_file(course.progress_file()))) {
    write_file(course.progress_file(), saved);
    CHECK(standing_of(course.lesson(), progress.read()) == Standing::kPassed);
  }
  for (const std::string& saved : ways_to_save("0 Memory\n5\u00a0Warps\n")) {
    write_file(course.path() / "lessons/parts.txt", saved);
    CHECK(list_parts(course.path()) == std::map<int, std::string>{{0, "Memory"}, {5, "Warps"}});
  }
}

TEST_CASE("a roster may end in as many empty rows as a spreadsheet has", "[slow]") {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  std::string roster = "Name,Login,Section,Notes,Group\nAda Lee,ada\nNo Show,ns\n";
  for (int row = 0; row < 250'000; ++row) roster += ",,,,\n";
  CHECK(room.grade({"--roster", room.add("roster.csv", roster)}).status == 0);
  CHECK(room.result("grades.csv") ==
        "student,01-brighten,total,username\nada,0,0,ada\nNo Show,,,ns\n");
}

}  // namespace
}  // namespace warpschool::testing
