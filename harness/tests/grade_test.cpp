// `grade`'s marks: points, faults, going on after a stop, watching, and the services' formats.
#include <atomic>
#include <future>
#include <nlohmann/json.hpp>

#include "os/error.h"
#include "os/interrupt.h"
#include "tests/catch.h"
#include "tests/classroom.h"

namespace warpschool::testing {
namespace {

using Json = nlohmann::json;

// Right in the case 3x2, and wrong in 37x5.
std::string one_block_only() { return right_answer({{"(count + 63) / 64", "1"}}); }

std::string beyond_the_simulator() {
  return right_answer(
      {{"  int i =", "  int t;\n  asm volatile(\"mov.u32 %0, %%pm0;\" : \"=r\"(t));\n  int i ="}});
}

TEST_CASE("a class gets its marks, which replay, and only changes are judged again") {
  const Classroom room;
  room.hand_in("ada", right_answer());
  room.hand_in("twin", right_answer());
  room.hand_in("bo", one_block_only());
  room.hand_in("cy", beyond_the_simulator());
  const Reply first = room.grade();
  CHECK(first.status == 0);
  CHECK(contains(first.err, "3 new answers"));
  CHECK(contains(first.out, "cy, lesson 1: unsupported"));
  CHECK(room.result("grades.csv") ==
        "student,01-brighten,total\nada,10,10\nbo,0,0\ncy,0,0\ntwin,10,10\n");
  CHECK(contains(room.feedback("bo"), "error[" + room.mark("bo")[kFinding] + "]"));
  CHECK(!contains(room.feedback("bo"), "ada"));
  CHECK(contains(room.result("index.html"), "bo</a> (" + room.mark("bo")[kFinding] + ")"));
  CHECK(contains(room.result("canvas.csv"), "\ncy,,,,,0\n"));
  CHECK(contains(room.result("review.csv"), "unsupported: "));

  const std::string replay = room.mark("bo").back();
  const Outcome replayed = run_process({.arguments = {"sh", "-c", replay + " --format json"}});
  const Json verdict = Json::parse(replayed.output);
  CHECK(verdict["findings"][0]["id"] == room.mark("bo")[kFinding]);
  CHECK(contains(first.out, "seed " + verdict["seed"].dump()));

  room.hand_in("cy", unfinished(1, "again"));
  const Reply second = room.grade({"--partial-credit"});
  CHECK(second.status == 0);
  CHECK(contains(second.err, "1 new answer "));
  CHECK(room.mark("bo").back() == replay);
  CHECK(room.mark("bo")[kPoints] == "5");
  CHECK(room.grade({"--require-pass"}).status == 1);
}

TEST_CASE("a broken lesson is nobody's zero, and its answers are judged once it is mended",
          "[slow]") {
  const Classroom room;
  room.hand_in("ada", right_answer());
  const std::string cases = read_file(room.path("course/lessons/01-brighten/cases.cpp"));
  room.add("course/lessons/01-brighten/cases.cpp", "not C++");
  const Reply reply = room.grade({"--format", "gradescope"});
  CHECK(reply.status == 2);
  CHECK(!Json::parse(reply.out).contains("score"));
  CHECK(room.mark("submission")[kStatus] == "fault");

  room.add("course/lessons/01-brighten/cases.cpp", cases);
  CHECK(Json::parse(room.grade({"--format", "gradescope"}).out)["score"] == 10);
}

TEST_CASE("failing one case on purpose gets the host's work no partial credit", "[slow]") {
  const Classroom room;
  room.hand_in(
      "ada",
      R"(void brighten(const float* image, float* result, int width, int height, float gain) {
    for (int i = 0; i < width * height; ++i) result[i] = width == 3 ? 0 : image[i] * gain;
  })");
  CHECK(room.grade({"--partial-credit"}).status == 0);
  CHECK(room.mark("ada")[kFinding] == "wrong-result");
  CHECK(room.mark("ada")[kPoints] == "0");
}

TEST_CASE("a time-out that does not come again is not the student's", "[slow]") {
  const Classroom room;
  const std::string stalls_once = fmt::format(
      "#include <fcntl.h>\n#include <unistd.h>\n"
      "int stalled = open(\"{}\", O_CREAT | O_EXCL, 0600) < 0 ? 0 : sleep(100);\n",
      room.path("stalled").string());
  room.hand_in("ada", right_answer() + stalls_once);
  CHECK(room.grade({"--unconfined"}).status == 0);
  CHECK(fs::exists(room.path("stalled")));
  CHECK(room.mark("ada")[kStatus] == "pass");
}

TEST_CASE("an answer that brings its judge down costs nobody else their mark", "[slow]") {
  const Classroom room;
  // Unconfined, it can do at will what a hostile one might do by a fault of the judge's.
  room.hand_in("wrecker", right_answer() +
                              "#include <signal.h>\n#include <unistd.h>\n"
                              "int done = kill(getppid(), SIGKILL);\n");
  room.add("class/ada/a.cu", replace_all(right_answer(), "brighten", "amplify"));
  fs::create_directory(room.path("tmp"));
  CHECK(room.grade({"--unconfined"}, "class", {{"TMPDIR", room.path("tmp")}}).status == 2);
  CHECK(room.mark("wrecker")[kStatus] == "fault");
  CHECK(room.mark("ada", "02-amplify")[kStatus] == "pass");
}

TEST_CASE("a GPU that runs nothing is nobody's zero", "[slow]") {
  const Classroom room;
  room.hand_in("ada", right_answer());
  const Reply reply =
      room.grade({"--device", "auto"}, "class",
                 {{"LD_LIBRARY_PATH", toolchain().libraries.parent_path() / "mock-driver"}});
  CHECK(reply.status == 2);
  CHECK(contains(reply.out, "fault: the reference does not work on the Mock Card"));
  CHECK(room.result("grades.csv") == "student,01-brighten,total\nada,,\n");
}

TEST_CASE("a full disk is nobody's zero", "[slow]") {
  const Classroom room;
  room.hand_in("ada", right_answer());
  fs::create_directory(room.path("small"));
  // A small disk that only this command sees.
  Command command{{"unshare", "--map-root-user", "--mount", "sh", "-c",
                   R"(mount -t tmpfs -o size=2m none "$0" && TMPDIR=$0 exec "$@")",
                   room.path("small"), program_path()}};
  append(command.arguments, room.arguments());
  const Outcome outcome = run_process(command);
  if (outcome.output.starts_with("unshare:") || outcome.output.starts_with("mount:")) {
    WARN("Not tried, as this machine allows no private mounts");
    return;
  }
  INFO(outcome.output);
  CHECK(outcome.status == 2);
  CHECK(room.mark("ada")[kStatus] == "fault");
  CHECK(room.grade().status == 0);
  CHECK(room.mark("ada")[kStatus] == "pass");
}

TEST_CASE("a submission with no mark is no zero for any service") {
  const Classroom room;
  room.add("class/unknown.cu", "BLANK");
  const auto as = [&](const char* format) {
    return room.grade({"--lessons", "1-2", "--format", format});
  };
  CHECK(!Json::parse(as("gradescope").out).contains("score"));
  CHECK(Json::parse(as("prairielearn").out)["gradable"] == false);
  CHECK(as("classroom50").status == 2);
  CHECK(as("classroom50").out.empty());
  CHECK(contains(room.grade({"--lessons", "1", "--student", "s", "--format", "junit"}).out,
                 "<error "));
}

TEST_CASE("Classroom 50 gets the findings, and the marks of the lessons that have one") {
  const Classroom room;
  const Strings options = {"--lessons", "1-2", "--format", "classroom50"};
  room.add("class/lesson1.cu", right_answer());
  room.add("class/lesson2.cu", "BLANK </pre>\n");
  const Reply reply = room.grade(options);
  CHECK(reply.out == room.result("result.json"));
  CHECK(contains(room.result("release-body.md"), "<h2>Warpschool: 10 of 20</h2>"));
  CHECK(contains(room.result("release-body.md"), "BLANK &lt;/pre&gt;"));

  fs::rename(room.path("class/lesson2.cu"), room.path("class/unknown.cu"));
  CHECK(room.grade(options).status == 2);
  const Json result = Json::parse(room.result("result.json"));
  CHECK(result["score"] == 10);
  CHECK(result["max-score"] == 20);
  CHECK(result["tests"][1]["test-name"].get<std::string>().ends_with("(no mark yet)"));
  CHECK(contains(room.result("release-body.md"), "10 of 20 so far"));
  CHECK(contains(room.result("release-body.md"), "unknown.cu: neither its functions"));
}

TEST_CASE("a student's text cannot become a workflow command") {
  const Classroom room;
  room.add("class/a,b:%\n::warning::/lesson1.cu", "\n// TODO: ##[error]x 100%\nBLANK <b>\n");
  const Reply reply = room.grade({"--lessons", "1-2", "--format", "github"}, "class",
                                 {{"GITHUB_STEP_SUMMARY", room.add("summary.md", "earlier\n")}});
  const Strings lines = split(reply.out, '\n');
  REQUIRE(lines.size() == 4);
  CHECK(
      lines[1].starts_with("::notice title=Lesson 1%3A Brighten,"
                           "file=a%2Cb%3A%25%0A%3A%3Awarning%3A%3A/lesson1.cu,line=3::"));
  CHECK(contains(lines[1], "100%25%0A"));
  CHECK(lines[3].starts_with("::error title=Lesson 2"));
  CHECK(!contains(reply.err, "::"));
  const std::string summary = read_file(room.path("summary.md"));
  CHECK(summary.starts_with("earlier\n<h2>Warpschool: 0 of 20</h2>"));
  CHECK(contains(summary, "BLANK &lt;b&gt;"));
}

TEST_CASE("--watch keeps the class page current, and keeps other runs out") {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  std::atomic<bool> stop = false;
  auto watcher = std::async(std::launch::async, [&] {
    cancel_this_thread_on(&stop);
    return room.grade({"--watch"});
  });
  const auto comes_to_show = [&](const std::string& text) {
    return eventually([&] { return contains(room.result("index.html"), text); });
  };
  CHECK(comes_to_show("ada</a> (blank)"));
  CHECK(contains(room.result("index.html"), "refresh"));
  room.hand_in("bo", unfinished(1, "b"));
  CHECK(comes_to_show("bo</a> (blank)"));
  CHECK(contains(room.grade().err, "another `warpschool grade`"));
  // This kills it, with no chance to tidy up.
  stop = true;
  watcher.wait();
  CHECK(contains(room.grade().err, "0 new answers"));
}

TEST_CASE("a new lesson is made beside the others, and never over one") {
  const Classroom room;
  const auto make = [&](const char* name) {
    return warpschool({"new", name, "--course", room.path("course")});
  };
  CHECK(make("moving-mean").status == 0);
  CHECK(contains(read_file(room.path("course/lessons/03-moving-mean/exercise.cu")), "BLANK"));
  CHECK(contains(make("2-other").err, "lesson 2 is 02-amplify"));
  CHECK(contains(make("../up").err, "a lesson's name is like"));
}

}  // namespace
}  // namespace warpschool::testing
