// The options that several commands share, each beside the function that reads it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

#include "cli/command.h"
#include "course/lesson.h"
#include "toolchain/gpu.h"

namespace warpschool {

Option lesson_option();
Option course_option();
// The workspace that we are in, or else the checkout. Empty for an installation, whose own course
// is nobody's to work in.
fs::path learners_course(const Layout& layout);
// --course or the learner's, for a learner's command. Throws an Error if there is neither.
fs::path chosen_course(const Arguments& arguments, const Layout& layout);
Lesson chosen_lesson(const Arguments& arguments, const Layout& layout);
// The file that --file or --solution names, or else the exercise.
fs::path chosen_answer(const Arguments& arguments, const Lesson& lesson);
// --course or the standard one. Never a workspace, which may be a student's.
fs::path trusted_course(const Arguments& arguments, const Layout& layout);

Option device_option();
Device chosen_device(const Arguments& arguments, const Toolchain& toolchain,
                     Probe probe = Probe::kAfresh);

Option seed_option();
std::uint64_t chosen_seed(const Arguments& arguments);

// Throws an Error unless the option's value is a whole number of at least `least`.
std::uint64_t whole_number(const Arguments& arguments, const std::string& name,
                           std::uint64_t least);

bool wants_colour(std::FILE* stream);

// Throws an Error if the text could not be written, as on a full disk.
void print(std::FILE* stream, std::string_view text);

}  // namespace warpschool
