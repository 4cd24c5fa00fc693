// Temporary folders and staged files: what a killed process leaves is removed, and nothing else is.
#include "os/scratch.h"

#include <sys/wait.h>

#include "os/staged_file.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

Strings names_in(const fs::path& folder) {
  Strings names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// Runs `action` in a child, which it must end with SIGKILL.
template <class Action>
void in_killed_child(Action action) {
  const pid_t child = fork();
  if (child == 0) {
    action();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  REQUIRE(WIFSIGNALED(status));
}

void abandon_folder_in(const fs::path& parent) {
  in_killed_child([&] {
    const Scratch scratch(parent);
    write_file(scratch.path() / "object.o", "bytes");
    raise(SIGKILL);
  });
}

TEST_CASE("the next check removes a killed process's folder, and no other") {
  const Scratch temporary;
  const Scratch in_use(temporary.path());
  fs::create_directory(temporary.path() / "warpschool-master");
  const Strings before = names_in(temporary.path());
  abandon_folder_in(temporary.path());
  REQUIRE(names_in(temporary.path()).size() == before.size() + 1);

  const Reply reply = warpschool(
      {"check", "1", "--course", test_lesson().course(), "--solution", "--device", "sim"}, "",
      {{"TMPDIR", temporary.path()}});
  REQUIRE(reply.status == 0);
  CHECK(names_in(temporary.path()) == before);
}

TEST_CASE("a link with the name of an abandoned folder is not followed") {
  const Scratch temporary;
  const Scratch elsewhere;
  abandon_folder_in(temporary.path());
  const fs::path abandoned = temporary.path() / names_in(temporary.path()).at(0);
  fs::rename(abandoned, elsewhere.path() / "kept");
  fs::create_directory_symlink(elsewhere.path() / "kept", abandoned);
  const Scratch next(temporary.path());
  CHECK(read_file(abandoned / "object.o") == "bytes");
}

TEST_CASE("a kill before the commit leaves the old file, and nothing beside it") {
  const Scratch lesson;
  const Scratch staging;
  const fs::path file = lesson.path() / "exercise.cu";
  write_file(file, "old");
  fs::permissions(file, fs::perms::owner_all);
  in_killed_child([&] {
    const StagedFile staged(file, "lost", staging.path());
    raise(SIGKILL);
  });
  CHECK(names_in(lesson.path()) == Strings{"exercise.cu"});
  CHECK(read_file(file) == "old");

  StagedFile(file, "new", staging.path(), Durability::kSurvivesPowerCut).commit();
  CHECK(read_file(file) == "new");
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
  CHECK(names_in(staging.path()).empty());
}

TEST_CASE("a file on another mount than the staging folder is replaced too") {
  const Scratch staging;
  const Scratch other_mount("/dev/shm");
  StagedFile(other_mount.path() / "file", "new", staging.path()).commit();
  CHECK(read_file(other_mount.path() / "file") == "new");
  CHECK(names_in(other_mount.path()) == Strings{"file"});
}

}  // namespace
}  // namespace warpschool::testing
