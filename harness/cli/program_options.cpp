// Each option is read beside the function that declares it.
#include "cli/program_options.h"

#include <unistd.h>

#include "cli/common.h"
#include "os/cores.h"
#include "os/error.h"

namespace warpschool {

void add_limit_options(Subcommand& command) {
  for (const LimitOption& limit : kLimitOptions) {
    command.options.push_back({limit.flag, fmt::format("The most {} ({} by default)", limit.meaning,
                                                       Limits{}.*limit.value)});
  }
}

Program chosen_program(const Arguments& arguments) {
  Program program{arguments.all("files"),
                  sort_flags(split_words(join(arguments.all("--flags"), " "))),
                  arguments.after_dashes};
  DeviceConfig& simulator = program.simulator;
  for (const LimitOption& limit : kLimitOptions) {
    if (arguments.has(limit.flag))
      simulator.limits.*limit.value = whole_number(arguments, limit.flag, 1);
  }
  if (arguments.has("--max-seconds"))
    program.seconds = static_cast<double>(whole_number(arguments, "--max-seconds", 1));
  simulator.jobs = arguments.has("--jobs") ? whole_number(arguments, "--jobs", 1) : usable_cores();
  simulator.shows_progress = isatty(STDERR_FILENO) != 0;
  return program;
}

void start_report(const fs::path& report, const Strings& files) {
  for (const std::string& file : files) {
    if (real_path(file) == real_path(report)) throw Error("the report would overwrite {}", file);
  }
  if (report.extension() == ".cu") throw Error("the report would overwrite {}", report.string());
  write_file(report, "");
}

}  // namespace warpschool
