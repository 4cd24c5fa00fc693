// Builds a program or a lesson's answer as optimised code, and runs it through the timing model.
#pragma once

#include "course/lesson.h"
#include "judge/program.h"

namespace warpschool {

struct ProfileRequest {
  ProfiledCard card;
  Device device;
  bool runs_every_block = false;
  bool wants_listing = false;
};

// On the simulator the program has a dry run, and so changes no file. It gets our standard input.
Verdict profile_program(Toolchain toolchain, const Program& program, const ProfileRequest& request);

// Of the lesson's large cases, with the reference's kernels for comparison.
Verdict profile_lesson(const Toolchain& toolchain, const Lesson& lesson, const Source& answer,
                       const ProfileRequest& request);

}  // namespace warpschool
