// Keeps overrides and a policy for late work in force when a later run leaves out their options.
//
// They rest on the assignment's points and on the roster's ids and times, so those are kept too.
// A folder of results with neither overrides nor a policy keeps nothing in force.
#pragma once

#include "cli/command.h"
#include "grade/store.h"

namespace warpschool {

// Adds the options of the last run into --out that this one lacks, and says so on standard error.
// A file is read again from where it was, or from the results' own copy if it is gone.
Arguments with_kept_options(Arguments arguments);

void keep_options(const Arguments& arguments, bool has_late_policy, const Store& store);

}  // namespace warpschool
