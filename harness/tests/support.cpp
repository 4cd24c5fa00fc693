// One Examiner serves all tests of a run, so the reference is built once.
#include "tests/support.h"

#include <chrono>
#include <thread>

#include "judge/examiner.h"

namespace warpschool::testing {

const Toolchain& toolchain() {
  static const Toolchain found = find_toolchain();
  return found;
}

fs::path tests_folder() { return toolchain().checkout / "harness/tests"; }

fs::path program_path() { return toolchain().libraries.parent_path() / "bin/warpschool"; }

Reply warpschool(const Strings& arguments, const std::string& input,
                 const std::map<std::string, std::string>& environment) {
  const Scratch streams;
  write_file(streams.path() / "in", input);
  // The shell only keeps the three streams apart.
  Command command{.arguments = {"sh", "-c", R"(exec "$@" <"$0/in" >"$0/out" 2>"$0/err")",
                                streams.path(), program_path()},
                  .environment = environment};
  append(command.arguments, arguments);
  const Outcome outcome = run_process(command);
  return {outcome.signal != 0 ? 128 + outcome.signal : outcome.status,
          read_file(streams.path() / "out"), read_file(streams.path() / "err")};
}

const Lesson& test_lesson() {
  static const Lesson lesson = find_lesson(tests_folder() / "course", "1");
  return lesson;
}

Verdict check_edited(const std::vector<Edit>& edits) {
  static Examiner examiner(toolchain(), test_lesson(), {}, 7);
  return examiner.judge({test_lesson().exercise(), test_lesson().edited_solution(edits).text});
}

std::string first_id(const Verdict& verdict) {
  return verdict.findings.empty() ? "" : std::string(name_of(verdict.findings[0].id));
}

std::string first_line(const Verdict& verdict) {
  const Site& site = verdict.findings.at(0).sites.at(0);
  return std::string(trim(line_of(verdict.sources.at(site.file), site.line)));
}

// A killed orphan may linger as a zombie, which has no program any more.
bool ends_soon(const std::string& pid) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    std::error_code gone;
    if (fs::read_symlink("/proc/" + pid + "/exe", gone).empty()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace warpschool::testing
