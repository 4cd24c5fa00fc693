// `warpschool reset`: the starter again. The file is saved before its record is cleared.
#include "cli/common.h"
#include "cli/ending.h"
#include "course/progress.h"
#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

int reset(const Arguments& arguments) {
  const Lesson lesson = chosen_lesson(arguments, find_layout());
  std::optional<fs::path> saved;
  try {
    saved = restore_starter(lesson);
  } catch (const std::runtime_error& error) {
    throw Error("{}. Your exercise is as it was.", error.what());
  }
  Progress(lesson.course(), warn_on_standard_error).change(lesson, [](LessonRecord& record) {
    record = {};
  });
  print(stdout,
        printable(fmt::format("{} is the starter again.\n{}\n", display_path(lesson.exercise()),
                              saved ? "Your file was saved as " + display_path(*saved)
                                    : "There were no edits to save.")));
  return 0;
}

}  // namespace

Subcommand reset_command() {
  return {"reset",
          "Save your file in .warpschool/saved/, and put the starter back",
          "warpschool reset 2",
          {lesson_option(), course_option()},
          reset};
}

}  // namespace warpschool
