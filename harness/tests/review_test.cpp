// review.csv and the class page's list, from real object files, and the folder for MOSS and JPlag.
#include "os/error.h"
#include "tests/catch.h"
#include "tests/classroom.h"

namespace warpschool::testing {
namespace {

constexpr const char* kHeader = "student,lesson,reason,other\n";
constexpr const char* kLine = "if (i < count) out[i] = in[i] * gain;";

// A right answer that nobody else would write.
std::string roundabout() {
  return right_answer({{kLine, R"(
    if (i >= count) return;
    float pieces[4];
    for (int k = 0; k < 4; ++k) pieces[k] = k == (i & 3) ? in[i] : 0.0f;
    float whole = pieces[0] + pieces[1] + pieces[2] + pieces[3];
    out[count - 1 - (count - 1 - i)] = whole * gain;)"}});
}

// The same kernel with brackets in every statement.
std::string bracketed(std::string text) {
  for (const char* part : {"in[i]", "pieces[1]", "gain;", "i >= count"}) {
    const std::string inner = replace_all(part, ";", "");
    text = replace_all(text, part, replace_all(part, inner, fmt::format("({})", inner)));
  }
  return text;
}

Strings rows_of(const Classroom& room, const std::string& student) {
  Strings rows = split(room.result("review.csv"), '\n');
  std::erase_if(rows, [&](const std::string& row) { return !row.starts_with(student + ","); });
  return rows;
}

TEST_CASE("copies and probes are listed, and keep their marks") {
  const Classroom room;
  room.hand_in("honest", right_answer());
  room.hand_in("natural", right_answer());
  room.hand_in("idle", unfinished(1, "x"));
  room.hand_in("ada", roundabout());
  room.hand_in("bo", bracketed(roundabout()));
  // No word of this is one that the text would give away.
  room.hand_in("spy", right_answer() + R"(
    extern "C" char* look(const char*) asm("get" "env");
    const char* seen = look("/pr" "oc/self");)");
  CHECK(room.grade().status == 0);
  CHECK(room.result("review.csv") ==
        std::string(kHeader) +
            "ada,01-brighten,like another answer: the kernels compile to the same code,bo\n"
            "bo,01-brighten,like another answer: the kernels compile to the same code,ada\n"
            "spy,01-brighten,\"probes the harness: holds a path or a variable's name (/proc/); "
            "reads the environment (getenv)\",\n");
  for (const char* student : {"ada", "bo", "spy"}) CHECK(room.mark(student)[kPoints] == "10");
  CHECK(contains(room.result("index.html"), "the same code<td>bo"));
  CHECK(!contains(room.feedback("ada"), "the same code"));
}

TEST_CASE("members of a group are not listed for each other, and its work is exported once") {
  const Classroom room;
  const std::string answer = roundabout() + "BLANK";
  for (const char* name : {"Red", "cy", "di"}) room.hand_in(name, answer);
  const auto grade = [&](const std::string& rest) {
    return room.grade({"--roster", room.add("r.csv", "Name,Team\nAl,Red\nBo,Red\n" + rest)}).status;
  };
  CHECK(grade("Cy,Blue\nDi,Blue\n") == 0);
  CHECK(rows_of(room, "Al").size() == 2);
  CHECK(rows_of(room, "cy").size() == 2);
  CHECK(!contains(join(rows_of(room, "Al"), "\n"), ",Bo"));
  CHECK(!contains(join(rows_of(room, "cy"), "\n"), ",di"));

  const std::string exported = "similarity/01-brighten/";
  CHECK(room.result(exported + "base/exercise.cpp") == test_lesson().starter());
  CHECK(room.result(exported + "students/al/exercise.cpp") == answer);
  CHECK(!fs::exists(room.path("out/" + exported + "students/bo")));

  room.add("out/" + exported + "students/di/notes.txt", "mine");
  for (const char* name : {"class/cy", "class/di"}) fs::remove_all(room.path(name));
  CHECK(grade("") == 0);
  CHECK(room.result("review.csv") == kHeader);
  CHECK(!fs::exists(room.path("out/" + exported + "students/cy")));
  CHECK(room.result(exported + "students/di/notes.txt") == "mine");
}

TEST_CASE("an answer that feigns a fault of the machine gets 0, and is listed") {
  const Classroom room;
  room.hand_in("eve", "#error host_config.h\n" + right_answer());
  const Reply reply = room.grade({"--partial-credit"});
  CHECK(reply.status == 0);
  CHECK(room.result("grades.csv") == "student,01-brighten,total\neve,0,0\n");
  CHECK(contains(room.result("review.csv"), "unsupported: this answer stops the grader each time"));
  CHECK(contains(room.grade().err, " 0 new answers"));
}

}  // namespace
}  // namespace warpschool::testing
