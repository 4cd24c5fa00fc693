// What is kept of an answer's object file for the review, which comes after the file is gone.
#pragma once

#include "course/lesson.h"
#include "grade/review/object_file.h"
#include "grade/store.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// The build cache has it from the Examiner, or else the hand-out does.
ObjectFile solutions_object(const Toolchain& toolchain, const Lesson& lesson);

Mark::Compiled summary_of(const ObjectFile& answer, const ObjectFile& solution);

}  // namespace warpschool
