// What tests share: the built program, and a one-lesson course of their own in tests/course/.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "course/lesson.h"
#include "judge/verdict.h"
#include "os/files.h"
#include "os/process.h"
#include "os/scratch.h"
#include "report/wording/wording.h"

namespace warpschool::testing {

const Toolchain& toolchain();
fs::path tests_folder();
fs::path program_path();

struct Reply {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs build/bin/warpschool.
Reply warpschool(const Strings& arguments, const std::string& input = "",
                 const std::map<std::string, std::string>& environment = {});

const Lesson& test_lesson();

// The verdict, on the simulator, on the test lesson's solution after these edits.
Verdict check_edited(const std::vector<Edit>& edits);

// The first finding's id, or "" if there is none.
std::string first_id(const Verdict& verdict);

inline std::string message_of(const Finding& finding) { return wording_of({finding}).message; }

// The text of the line that the first finding points at first.
std::string first_line(const Verdict& verdict);

// Whether that process is gone within two seconds.
bool ends_soon(const std::string& pid);

// The message of the Error that `action` throws, or "" if it throws none.
template <class Action>
std::string error_from(Action action) try {
  action();
  return "";
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace warpschool::testing
