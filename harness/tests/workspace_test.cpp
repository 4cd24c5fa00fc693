// A workspace takes one release after another, and no edit is lost.
#include "course/workspace.h"

#include "tests/catch.h"
#include "tests/classroom.h"

namespace warpschool::testing {
namespace {

using Tree = std::map<std::string, std::string>;

class Workspace {
 public:
  explicit Workspace(const Tree& release) { take(release); }

  Renewal take(const Tree& release) const {
    const Scratch folder;
    write(folder.path(), release);
    return take_release(folder.path(), scratch_.path());
  }

  void edit(const Tree& files) const { write(scratch_.path(), files); }

  Tree files() const {
    Tree tree;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch_.path())) {
      if (!entry.is_regular_file() || entry.path().filename() == ".warpschool-files") continue;
      tree[entry.path().lexically_relative(scratch_.path())] = read_file(entry);
    }
    return tree;
  }

 private:
  static void write(const fs::path& folder, const Tree& files) {
    for (const auto& [name, text] : files) {
      fs::create_directories((folder / name).parent_path());
      write_file(folder / name, text);
    }
  }

  Scratch scratch_;
};

const std::string kFirst = "lessons/01-add/exercise.cu";
const std::string kSecond = "lessons/02-add/exercise.cu";

TEST_CASE("a release replaces and removes what was not edited, whatever its line ends") {
  const Workspace workspace({{kFirst, "old\n"}, {"gone", "old\n"}, {"deleted", "old\n"}});
  workspace.edit({{kFirst, "\xEF\xBB\xBFold\r\n"}, {"deleted", ""}});
  const Tree release = {{kFirst, "new\n"}, {"added", "new\n"}, {"deleted", "old\n"}};
  CHECK(workspace.take(release).notes.empty());
  CHECK(workspace.files() == release);
  CHECK(workspace.take(release).changed == 0);
}

TEST_CASE("an edited file is kept, and the learner hears once if the release changes it") {
  const Workspace workspace({{kFirst, "old"}, {"same", "old"}, {"gone", "old"}});
  const Tree mine = {{kFirst, "mine"}, {"same", "mine"}, {"gone", "mine"}, {"added", "mine"}};
  workspace.edit(mine);
  const Tree release = {{kFirst, "new"}, {"same", "old"}, {"added", "new"}};
  const Strings notes = workspace.take(release).notes;
  CHECK(notes.size() == 3);
  CHECK(contains(join(notes, "\n"), "make reset N=01"));
  CHECK(workspace.take(release).notes.empty());
  CHECK(workspace.files() == mine);
}

TEST_CASE("an edited exercise follows its lesson to a new number, unless that would lose another") {
  const Workspace workspace(Tree{{kFirst, "starter"}});
  workspace.edit({{kFirst, "mine"}});
  CHECK(workspace.take({{kSecond, "starter"}}).notes.size() == 1);
  CHECK(workspace.files() == Tree{{kSecond, "mine"}});

  workspace.edit({{kFirst, "also mine"}});
  workspace.take({{kFirst, "starter"}});
  CHECK(workspace.files() == Tree{{kFirst, "also mine"}, {kSecond, "mine"}});
}

TEST_CASE("a damaged record makes every file count as edited, and reaches nothing outside") {
  const Workspace workspace(Tree{{kFirst, "old"}});
  const Scratch outside;
  write_file(outside.path() / "empty", "");
  workspace.edit({{".warpschool-files", "rubbish\n0\t" + (outside.path() / "empty").string()}});
  workspace.take({{kFirst, "new"}});
  CHECK(workspace.files() == Tree{{kFirst, "old"}});
  CHECK(fs::exists(outside.path() / "empty"));
}

TEST_CASE("a workspace of an instructor's course is renewed from that course") {
  const Classroom room;
  const fs::path workspace = room.path("lab");
  room.add("course/lessons/01-brighten/exercise.cu", right_answer());
  CHECK(contains(warpschool({"init", workspace, "--course", room.path("course")}).out,
                 "holds the solutions too"));
  CHECK(read_file(workspace / "lessons/01-brighten/exercise.cu") == test_lesson().starter());

  room.add("lab/lessons/01-brighten/exercise.cu", "mine");
  room.add("course/lessons/02-amplify/README.md", "new");
  CHECK(warpschool({"init", workspace}).status == 0);
  CHECK(list_lessons(workspace) == list_lessons(room.path("course")));
  CHECK(read_file(workspace / "lessons/02-amplify/README.md") == "new");

  fs::rename(room.path("course"), room.path("moved"));
  CHECK(contains(warpschool({"init", workspace}).err, "which is not there"));
  CHECK(contains(warpschool({"init", workspace, "--course", workspace}).err, "its own --course"));
  CHECK(warpschool({"init", workspace, "--course", room.path("moved")}).status == 0);
  CHECK(read_file(workspace / "lessons/01-brighten/exercise.cu") == "mine");
}

TEST_CASE("a workspace of a hand-out checks answers, and holds no solution's text", "[slow]") {
  const Classroom room;
  const fs::path workspace = room.path("lab");
  REQUIRE(warpschool({"handout", "--lessons", "1", "--course", room.path("course"), "--out",
                      room.path("handout")})
              .status == 0);
  room.add("handout/solutions/01-brighten/solution.cu.bak", right_answer());
  room.add("handout/lessons/01-brighten/exercise.cu", right_answer());
  REQUIRE(warpschool({"init", workspace, "--course", room.path("handout")}).status == 0);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(workspace / "lessons")) {
    CHECK((entry.is_directory() || !contains(read_file(entry), "in[i] * gain")));
  }
  CHECK(!fs::exists(workspace / "solutions/01-brighten/solution.cu.bak"));
  room.add("lab/lessons/01-brighten/exercise.cu", right_answer());
  CHECK(warpschool({"check", "1", "--course", workspace, "--device", "sim"}).status == 0);
}

}  // namespace
}  // namespace warpschool::testing
