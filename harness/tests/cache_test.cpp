// What is kept between checks is used while it is good, and never after.
#include "toolchain/cache.h"

#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/file_cache.h"
#include "toolchain/link.h"

namespace warpschool::testing {
namespace {

TEST_CASE("the cache is used until the source or a header changes") {
  const Scratch home;
  Toolchain tools = toolchain();
  tools.cache = home.path() / "cache";
  const auto was_compiled = [&](const std::string& text) {
    const Scratch scratch;
    const LessonFile file{home.path() / "a.cpp", "#include \"a.h\"\n#warning compiled\n" + text};
    const Built built = compile_cached(lesson_compilation(tools, scratch, "a.cpp", file, {}));
    REQUIRE(fs::file_size(built.file) > 0);
    return contains(built.log, "compiled");
  };
  write_file(home.path() / "a.h", "int a;");
  CHECK(was_compiled(""));
  CHECK_FALSE(was_compiled(""));
  CHECK(was_compiled("int b;"));
  write_file(home.path() / "a.h", "long a;");
  CHECK(was_compiled(""));
  tools.cache = home.path() / "a.h/not-a-folder";
  CHECK(was_compiled(""));
}

TEST_CASE("a program is kept until an object or one of the harness's libraries changes") {
  const Scratch home;
  Toolchain tools = toolchain();
  tools.cache = home.path() / "cache";
  tools.libraries = home.path() / "lib";
  fs::create_directory(tools.libraries);
  for (const std::string& library : lesson_libraries(toolchain()))
    fs::copy(library, tools.libraries);
  const auto programs_after_linking = [&](const std::string& body) {
    const Scratch scratch;
    const LessonFile file{home.path() / "a.cpp",
                          "#include <cstdlib>\nnamespace warpschool { class Cases; }\n"
                          "void define_cases(warpschool::Cases&) { " +
                              body + " }"};
    const Built object = compile_cached(lesson_compilation(tools, scratch, "a.cpp", file, {}));
    const Built program = link_cached(tools, scratch, {object.file}, {});
    REQUIRE(program.succeeded);
    CHECK(run_process({.arguments = {program.file}}).status == 7);
    return std::ranges::count_if(
        fs::directory_iterator(build_cache(tools.cache).folder),
        [](const fs::directory_entry& entry) { return entry.path().extension() == ".program"; });
  };
  CHECK(programs_after_linking("exit(7);") == 1);
  CHECK(programs_after_linking("exit(7);") == 1);
  CHECK(programs_after_linking("_Exit(7);") == 2);
  const std::string library = lesson_libraries(tools).back();
  write_file(library, read_file(library));
  CHECK(programs_after_linking("exit(7);") == 3);
}

TEST_CASE("a cache past its count or its size drops what was used longest ago") {
  const Scratch home;
  const FileCache cache{home.path(), 3, 100};
  auto age = std::chrono::hours(9);
  for (const char* name : {"a", "b", "c"}) {
    cache.write(name, std::string(20, 'x'));
    fs::last_write_time(home.path() / name, fs::file_time_type::clock::now() - --age);
  }
  REQUIRE(cache.has("a"));
  cache.write("d", std::string(45, 'x'));
  CHECK_FALSE(cache.has("b"));
  CHECK(fs::exists(home.path() / "c"));
  cache.write("e", std::string(45, 'x'));
  CHECK(std::distance(fs::directory_iterator(home.path()), {}) == 2);
  cache.write("huge", std::string(51, 'x'));
  CHECK_FALSE(cache.has("huge"));
  CHECK(cache.has("e"));
}

TEST_CASE("a file that a power cut left empty is not in the cache") {
  const Scratch home;
  write_file(home.path() / "a", "");
  CHECK_FALSE(FileCache{home.path(), 3, 100}.read("a"));
}

}  // namespace
}  // namespace warpschool::testing
