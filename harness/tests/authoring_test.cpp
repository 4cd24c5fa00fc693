// An instructor's own lesson: the kinds of starter, the hand-out, and rules that would never apply.
#include "course/assignment.h"
#include "tests/catch.h"
#include "tests/learner.h"

namespace warpschool::testing {
namespace {

constexpr const char* kSignature = "void brighten(const float*, float*, int, int, float) {}\n";

class OwnLesson : public LearnersCourse {
 public:
  OwnLesson() { write_file(lesson().solution_folder / "mistakes.toml", ""); }

  Reply verify_starter() const {
    return call({"verify", "1", "--only", "starter", "--device", "sim"});
  }
  Reply hand_out() const { return call({"handout", "--lessons", "1", "--out", out()}); }
  fs::path out() const { return path() / "handout"; }

  void set_rule(const std::string& keys) const {
    write_file(path() / "lessons/01-brighten/lesson.toml",
               "title = 'a'\n[[rule]]\nname = 'r'\nmessage = 'm'\n" + keys);
  }
};

TEST_CASE("verify and handout take a starter that is slow, or only a signature") {
  const std::string slow = OwnLesson::answer({{"(count + 63) / 64, 64", "(count + 15) / 16, 16"}});
  for (const bool stored : {false, true}) {
    const OwnLesson own;
    const std::string starter = stored ? kSignature : slow;
    write_file(own.exercise(), stored ? OwnLesson::answer() : starter);
    if (stored) write_file(own.lesson().stored_starter(), starter);
    CHECK(own.verify_starter().status == 0);
    const Reply reply = own.hand_out();
    INFO(reply.err);
    REQUIRE(reply.status == 0);
    CHECK(contains(reply.out, "passes as it is") == !stored);
    const Lesson handed = find_lesson(own.out(), "1");
    CHECK(read_file(handed.exercise()) == starter);
    CHECK(handed.starter() == starter);
    // Without a stored starter there is nothing to go back to, and least of all the solution.
    CHECK(own.call({"reset", "1"}).status == (stored ? 0 : 2));
    CHECK(read_file(own.exercise()) == starter);
  }
}

TEST_CASE("a hand-out that would hold a solution is refused") {
  const OwnLesson own;
  const auto refusal = [&] {
    const Reply reply = own.hand_out();
    CHECK(reply.status == 2);
    CHECK(!fs::exists(own.out()));
    return reply.err;
  };
  write_file(own.exercise(), OwnLesson::answer({{"TODO: Brighten one pixel.", "Done."}}));
  CHECK(contains(refusal(), "the starter of lesson 1 is its solution"));

  write_file(own.exercise(), kSignature);
  write_file(own.lesson().folder / "notes.txt",
             "Mine:\r\n" + replace_all(OwnLesson::answer(), "\n", "\r\n"));
  CHECK(contains(refusal(), "notes.txt holds the solution of lesson 1"));

  write_file(own.lesson().stored_starter(), OwnLesson::answer());
  CHECK(contains(own.verify_starter().out, "holds all the code of the solution"));
}

TEST_CASE("a rule that would never apply is a broken lesson, named with the nearest spelling") {
  const std::map<std::string, std::string> faults = {
      {"measures = ['bytes_writen.linear']\nat_most = 1",
       ":5: unknown measure `bytes_writen.linear`; the nearest is `bytes_written.linear`"},
      {"measures = ['call.cudaFree']\nat_most = 1", "the nearest is `calls.cudaFree`"},
      {"measures = ['calls.cudaMemCpy2D']\nat_most = 0", "the nearest is `calls.cudaMemcpy2D`"},
      {"measures = ['launches']\nat_least = 1\ncases = '37X5'",
       ":2: in the rule `r`, no simulated case's name starts with `37X5`; the nearest is `37x5`"},
      {"measures = ['launches']\nat_least = 1\ncases = '2000x'", "no simulated case's name"},
      {"measures = ['shuffles']\nat_least = 1\nof_reference = true", "shuffles is 0"},
      {"measures = ['launches']\nat_least = nan", "must be finite"}};
  const OwnLesson own;
  const Strings check = {"check", "1", "--solution", "--device", "sim"};
  for (const auto& [keys, message] : faults) {
    own.set_rule(keys);
    const Reply reply = own.call(check);
    INFO(reply.err);
    CHECK(reply.status == 2);
    CHECK(contains(reply.err, message));
  }
  own.set_rule("measures = ['launches']\nat_least = 1\ncases = 'none'");
  CHECK(own.hand_out().status == 2);
  own.set_rule("measures = ['calls.cudaMemcpy2D', 'calls.cudaMallocArray']\nat_most = 0");
  CHECK(own.call(check).status == 0);
}

TEST_CASE("an assignment that is written can be read again") {
  const Assignment written{"Zoë's \"lab\" \\ 1\nand 2", true, {{"1", 0.1}, {"12", 25}}};
  const Scratch scratch;
  write_file(scratch.path() / "assignment.toml", to_toml(written));
  const Assignment read = read_assignment(scratch.path() / "assignment.toml");
  CHECK(read.title == written.title);
  CHECK(read.partial_credit);
  CHECK(read.points == written.points);
}

TEST_CASE("verify names advice that would never be shown") {
  const OwnLesson own;
  own.set_rule(
      "measures = ['launches']\nat_least = 1\n[advice]\nr = 'a'\nall-zero = 'b'\ndata-rcae = 'c'");
  const Reply reply = own.call({"verify", "1", "--only", "solution", "--device", "sim"});
  CHECK(reply.status == 1);
  CHECK(contains(reply.out,
                 "`data-rcae` is no finding, pattern, rule or note; the nearest is `data-race`"));
}

}  // namespace
}  // namespace warpschool::testing
