// `warpschool init`: makes a workspace, or gives one this release of the course.
//
// The workspace's build/ has a link to this program, so every command reads as in a checkout.
#include "cli/common.h"
#include "course/copy.h"
#include "course/workspace.h"
#include "os/error.h"
#include "os/scratch.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

void gather_release(const fs::path& checkout, const fs::path& to) {
  copy_tree(checkout / "templates/workspace", to);
  for (const char* part :
       {".clang-format", ".clangd", ".gitignore", "LICENSE", "docs", "scripts/lessons.mk"}) {
    copy_tree(checkout / part, to / part, {}, {"book"});
  }
  copy_parts(checkout, to);
  for (const auto& [number, name] : list_lessons(checkout)) {
    const Lesson lesson = find_lesson(checkout, name);
    copy_lesson(lesson, to / "lessons" / name);
    copy_tree(lesson.solution_folder, to / "solutions" / name);
  }
}

void link_to_program(const Layout& layout, const fs::path& workspace) {
  const fs::path link = workspace / "build/bin/warpschool";
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_symlink(layout.program(), link);
}

// This needs nvcc's headers. The lessons can be read without them, so their lack stops nothing.
void set_up_editor(const fs::path& workspace) try {
  const Toolchain toolchain = find_toolchain();
  copy_tree(toolchain.checkout / "harness/editor/compile_flags.txt.in",
            workspace / "build/editor/compile_flags.txt",
            {{"@PROJECT_SOURCE_DIR@", toolchain.checkout},
             {"@WARPSCHOOL_CUDA_INCLUDE@", toolchain.cuda_include}});
} catch (const Error& error) {
  print(stderr,
        printable(fmt::format("warpschool: no lesson can be checked yet: {}\n", error.what())));
}

int init(const Arguments& arguments) {
  if (arguments.get("folder").empty()) throw Error("name the workspace's folder");
  const Layout layout = find_layout();
  const fs::path workspace = real_path(arguments.get("folder"));
  const bool is_new = !fs::exists(workspace / "lessons");
  const Scratch release;
  gather_release(layout.checkout, release.path());
  const Renewal renewal = take_release(release.path(), workspace);
  link_to_program(layout, workspace);
  set_up_editor(workspace);
  if (is_new) {
    print(stdout, printable(fmt::format("The course is in {}. Go there, and run: make watch\n",
                                        display_path(workspace))));
  } else if (renewal.changed == 0) {
    print(stdout, "The workspace has this program's release of the course.\n");
  } else {
    print(stdout, fmt::format("Renewed {}. All that you edited is kept.\n",
                              counted(renewal.changed, "file")));
  }
  for (const std::string& note : renewal.notes) print(stdout, printable(note) + "\n");
  return 0;
}

}  // namespace

Subcommand init_command() {
  return {"init",
          "Make a workspace with the lessons, or bring one up to date and keep its edits",
          "warpschool init ~/cuda-course",
          {{"folder", "A new or empty folder, or a workspace", Option::kRequired}},
          init};
}

}  // namespace warpschool
