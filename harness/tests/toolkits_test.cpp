// Toolkits as administrators and distributions lay them out: linked into a system folder, or behind
// a script, with their settings elsewhere. install/choice.sh tests which one is chosen.
#include <fmt/format.h>

#include "os/pattern.h"
#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/confinement.h"
#include "toolchain/includes.h"

namespace warpschool::testing {
namespace {

fs::path add_file(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  write_file(path, text);
  return path;
}

fs::path add_script(const fs::path& path, const std::string& line) {
  fs::permissions(add_file(path, "#!/bin/sh\n" + line + "\n"), fs::perms::owner_all);
  return path;
}

Outcome run_confined(Toolchain confining, const Strings& arguments) {
  const Scratch job;
  use_sandbox(confining, {});
  Command command = tool_command(arguments, job);
  confine(confining, command, job.path());
  return run_process(command);
}

TEST_CASE("headers that a system folder links to are the system's, and their neighbours are not") {
  const Scratch machine;
  const fs::path root = real_path(machine.path());
  const fs::path in_linked_folder = add_file(root / "other/tracing/marks.h", "int marks;\n");
  const fs::path linked_file = add_file(root / "other/version-2.h", "int version;\n");
  const fs::path neighbour = add_file(root / "other/private.h", "int secret;\n");
  fs::create_directories(root / "system/deeper");
  fs::create_directory_symlink(root / "other/tracing", root / "system/tracing");
  fs::create_symlink("../../other/version-2.h", root / "system/deeper/version.h");
  fs::create_symlink("absent", root / "system/broken.h");
  fs::create_symlink("loop.h", root / "system/loop.h");

  Toolchain linked = toolchain();
  CHECK(first_foreign_file(linked, {in_linked_folder}) == in_linked_folder);
  // The real compiler must stay readable behind the script.
  use_sandbox(linked, {});
  linked.host_compiler =
      add_script(root / "tools/bin/g++",
                 fmt::format(R"(exec '{}' -isystem {} "$@")", linked.host_compiler.string(),
                             (root / "system").string()));
  CHECK(!first_foreign_file(linked, {in_linked_folder, linked_file}));
  CHECK(first_foreign_file(linked, {linked_file, neighbour}) == neighbour);

  const auto can_include = [&](const std::string& header) {
    return run_confined(linked, {linked.host_compiler, "-xc++", "-fsyntax-only", "-include", header,
                                 "/dev/null"})
        .succeeded();
  };
  CHECK(can_include("tracing/marks.h"));
  CHECK(can_include("deeper/version.h"));
  CHECK(!can_include(neighbour));
}

TEST_CASE(
    "a confined nvcc that is packaged like Debian's reads its profile, and nothing beside it") {
  const Scratch machine;
  const fs::path& root = machine.path();
  const auto dry_run_of = [](const fs::path& nvcc) -> Strings {
    return {nvcc, "-ccbin", toolchain().host_compiler, "--dryrun", "-E", "-x", "cu", "/dev/null"};
  };
  const auto home =
      Pattern("_HERE_=([^\n]+)").search(run_process({dry_run_of(toolchain().nvcc)}).output);
  REQUIRE(home);
  fs::create_directories(root / "toolkit/bin");
  fs::copy_file(home->groups[1] + "/nvcc", root / "toolkit/bin/nvcc");
  fs::create_symlink(add_file(root / "etc/nvcc.profile", "INCLUDES += -I/from/the/profile\n"),
                     root / "toolkit/bin/nvcc.profile");
  Toolchain packaged = toolchain();
  packaged.nvcc = add_script(root / "usr/bin/nvcc",
                             fmt::format(R"(exec {}/toolkit/bin/nvcc "$@")", root.string()));

  const Outcome outcome = run_confined(packaged, dry_run_of(packaged.nvcc));
  INFO(outcome.output);
  CHECK(contains(outcome.output, "-I/from/the/profile"));
  CHECK(!run_confined(packaged, {"cat", add_file(root / "etc/secret", "x")}).succeeded());
}

TEST_CASE("a program links though nvcc's g++ is older and has a libstdc++ of its own") {
  const Scratch machine;
  const std::string root = machine.path();
  const std::string real = toolchain().host_compiler;
  // An empty library lacks the newer symbols, as it does all others.
  REQUIRE(run_process({{real, "-shared", "-xc++", "/dev/null", "-Wl,-soname,libstdc++.so.6", "-o",
                        root + "/libstdc++.so"}})
              .succeeded());
  const std::string source =
      add_file(root + "/a.cu", "#include <iostream>\nint main() { std::cout << \"linked\"; }\n");
  const fs::path older = add_script(root + "/g++", fmt::format(R"(case $1 in
        -dumpversion) echo 9 ;;
        -print-file-name=libstdc++.so) echo {0}/libstdc++.so ;;
        *) exec '{1}' "$@" -L{0} ;;
      esac)",
                                                               root, real));
  const Reply reply = warpschool({"run", source, "--device", "sim"}, "", {{"NVCC_CCBIN", older}});
  INFO(reply.err);
  CHECK(contains(reply.out, "linked"));
}

}  // namespace
}  // namespace warpschool::testing
