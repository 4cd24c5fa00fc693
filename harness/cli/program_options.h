// What the commands that take a whole program have in common: `run` and `profile`.
#pragma once

#include "cli/command.h"
#include "judge/program.h"

namespace warpschool {

void add_limit_options(Subcommand& command);

// From the files, --flags, --jobs, --max-seconds, the limits and what follows `--`.
Program chosen_program(const Arguments& arguments);

// Before a long run, not after it. This also keeps an old report from passing for a new one.
void start_report(const fs::path& report, const Strings& files);

}  // namespace warpschool
