// Names the way a program ended, where the program did not say so itself.
//
// The simulator usually does, and with a line. On a GPU, or after SIGKILL, nobody else can.
#pragma once

#include "runner/run.h"

namespace warpschool {

void explain_end_of_cases(Run& run, double time_limit);
void explain_end_of_program(Run& run, double time_limit);

}  // namespace warpschool
