// What users stored with an earlier release still opens: see released/README.md.
#include <nlohmann/json.hpp>
#include <set>

#include "course/progress.h"
#include "os/hash.h"
#include "tests/catch.h"
#include "tests/ordeal.h"

namespace warpschool::testing {
namespace {

fs::path released(const std::string& name) { return tests_folder() / "released/0.1" / name; }

void copy_over(const fs::path& from, const fs::path& to) {
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
}

// Today's lessons, with that learner's files in them.
class OldWorkspace {
 public:
  OldWorkspace() {
    for (const char* half : {"lessons", "solutions"}) {
      copy_over(tests_folder() / "../.." / half, path() / half);
    }
    copy_over(released("workspace/lessons"), path() / "lessons");
    copy_over(released("workspace/state"), state_folder(path()));
  }

  const fs::path& path() const { return scratch_.path(); }

  Reply call(Strings arguments) const {
    append(arguments, {"--course", path()});
    return warpschool(arguments);
  }

 private:
  Scratch scratch_;
};

// Each field's path and type, with the items of a list taken together.
std::set<std::string> shape_of(const nlohmann::json& value, const std::string& path = "") {
  std::set<std::string> shape = {path + " " + value.type_name()};
  if (!value.is_structured()) return shape;
  for (const auto& item : value.items()) {
    shape.merge(shape_of(item.value(), path + "/" + (value.is_array() ? "" : item.key())));
  }
  return shape;
}

TEST_CASE("a released workspace keeps its passes, its hints and its saved files") {
  const OldWorkspace workspace;
  const Reply list = workspace.call({"list"});
  INFO(list.out);
  CHECK(list.err.empty());
  for (const char* row : {"passed   1 ", "passed   2 ", "edited   6 ", "started 12 ", "] 3 of "}) {
    CHECK(contains(list.out, row));
  }
  CHECK(workspace.call({"hint", "3"}).out.starts_with("Hint 3 of"));
  CHECK(contains(workspace.call({"hint", "12"}).out, "for your `data-race`"));
  CHECK(workspace.call({"reset", "6"}).status == 0);
  CHECK(std::ranges::includes(files_below(state_folder(workspace.path()) / "saved"),
                              files_below(released("workspace/state/saved"))));
  CHECK(contains(workspace.call({"list"}).out, "] 2 of "));
}

TEST_CASE("init renews a released workspace around its answers") {
  const OldWorkspace workspace;
  fs::copy(released("workspace/files"), workspace.path() / ".warpschool-files");
  REQUIRE(warpschool({"init", workspace.path()}).status == 0);
  CHECK(std::ranges::includes(files_below(workspace.path() / "lessons"),
                              files_below(released("workspace/lessons"))));
  CHECK(files_below(state_folder(workspace.path())) == files_below(released("workspace/state")));
}

TEST_CASE("a released workspace's answers still pass", "[slow]") {
  const OldWorkspace workspace;
  for (const char* lesson : {"1", "2", "6"}) {
    const Reply reply = workspace.call({"check", lesson, "--device", "sim"});
    INFO(reply.out << reply.err);
    CHECK(reply.status == 0);
  }
}

TEST_CASE("a report has every field of a released one, and the same verdict") {
  const auto old = nlohmann::json::parse(read_file(released("report.json")));
  const auto now = nlohmann::json::parse(
      warpschool({"check", "12", "--file", released("workspace/lessons/12-barriers/exercise.cu"),
                  "--seed", "7", "--device", "sim", "--format", "json"})
          .out);
  const std::set<std::string> shape = shape_of(now);
  for (const std::string& field : shape_of(old)) {
    INFO(field);
    // That release listed a step of its own among the calls of runtime functions.
    if (contains(field, "calls.loading the device code")) continue;
    CHECK(shape.contains(field));
  }
  for (const char* field : {"/schema", "/lesson", "/verdict", "/device", "/seed", "/findings/0/id",
                            "/findings/0/severity", "/findings/0/locations/0/line"}) {
    const nlohmann::json::json_pointer pointer(field);
    CHECK(now.at(pointer).dump() == old.at(pointer).dump());
  }
}

TEST_CASE("grade goes on in a released folder of results") {
  const Scratch scratch;
  const fs::path out = scratch.path() / "marks";
  copy_over(released("marks"), out);
  const Strings arguments = {
      "grade", released("class"), "--out", out, "--assignment", released("lab.toml"), "--device",
      "sim",   "--jobs",          "1"};
  const Reply reply = warpschool(arguments);
  INFO(reply.err);
  REQUIRE(reply.status == 0);
  CHECK(!contains(reply.err, "had been edited"));
  for (const char* name : {"grades.csv", ".state/seed"}) {
    CHECK(read_file(out / name) == read_file(released("marks") / name));
  }
  CHECK(files_below(out / "answers") == files_below(released("marks/answers")));

  // A new harness judges again, under new keys. The old marks must still be read under those.
  const auto answer_in = [](const std::string& key) { return key.substr(key.find('-')); };
  for (const auto& [old_key, mark] : files_below(released("marks/.state/marks"))) {
    for (const auto& [key, ignored] : files_below(out / ".state/marks")) {
      if (answer_in(key) == answer_in(old_key)) write_file(out / ".state/marks" / key, mark);
    }
  }
  CHECK(contains(warpschool(arguments).err, " 0 new answers"));
  CHECK(read_file(out / "grades.csv") == read_file(released("marks/grades.csv")));
}

TEST_CASE("an edited sheet of a released folder is told from the others, which are replaced") {
  const Scratch scratch;
  const fs::path out = scratch.path() / "marks";
  copy_over(released("marks"), out);
  write_file(out / "grades.csv", "edited by hand");
  // With another lesson, the sheets change.
  const Reply reply = warpschool({"grade", released("class"), "--out", out, "--lessons", "1",
                                  "--device", "sim", "--jobs", "1"});
  INFO(reply.err);
  REQUIRE(reply.status == 0);
  Strings set_aside;
  for (const auto& [name, content] : files_below(out)) {
    if (name.starts_with("edited-")) set_aside.push_back(content);
  }
  CHECK(set_aside == Strings{"edited by hand"});
  CHECK(read_file(out / "marks.csv") != read_file(released("marks/marks.csv")));
  CHECK(read_file(out / ".state/marks.csv") == content_hash(read_file(out / "marks.csv")));
}

}  // namespace
}  // namespace warpschool::testing
