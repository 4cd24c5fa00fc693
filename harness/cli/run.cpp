// `warpschool run`: any CUDA program. Standard output is the program's alone.
#include "cli/common.h"
#include "cli/page.h"
#include "cli/program_options.h"
#include "os/error.h"
#include "os/unicode.h"
#include "report/report.h"
#include "schema/config.h"
#include "toolchain/architecture.h"

namespace warpschool {
namespace {

void mention_other_architecture(const Flags& flags, const std::string& device,
                                const std::string& used) {
  const Strings& named = flags.architectures;
  if (named.empty() || is_one_of(used, named) || is_one_of(used + "a", named)) return;
  print(stderr,
        printable(fmt::format("warpschool: --flags names sm_{}, but {} runs code for sm_{}\n",
                              join(named, ", sm_"), device, used)));
}

int run(const Arguments& arguments) {
  const Toolchain toolchain = find_toolchain();
  Program program = chosen_program(arguments);
  const Page page(arguments, toolchain, fs::path(program.files.at(0)).stem());
  program.counters = arguments.has("--counters");
  program.simulator.order = Order::kShuffled;
  program.simulator.seed = chosen_seed(arguments);
  program.simulator.checks = !arguments.has("--no-checks");
  program.simulator.traces = page.is_wanted();
  if (arguments.has("--report")) start_report(arguments.get("--report"), program.files);
  const Device device = chosen_device(arguments, toolchain);
  mention_other_architecture(program.flags, "the simulator", simulated_architecture(program.flags));
  if (device.gpu) {
    mention_other_architecture(program.flags, "the " + device.gpu->name,
                               std::to_string(device.gpu->capability));
  }
  const Verdict verdict = judge_program(toolchain, program, device);
  if (arguments.has("--report")) write_file(arguments.get("--report"), to_json(verdict));
  print(stderr, to_text(verdict, wants_colour(stderr)));
  page.write(verdict);
  return exit_status(verdict.result);
}

}  // namespace

Subcommand run_command() {
  Subcommand command{
      "run",
      "Run any CUDA program, and name its mistakes",
      "warpschool run scan.cu --flags='-DBLOCK=256' -- 1000",
      {{"files", "Its source files; its own arguments follow --", Option::kRequiredList},
       device_option(),
       {"--seed", "Replay the order in which an earlier run's threads took turns"},
       {"--report", "Also write the verdict to this file, as JSON"},
       html_option(),
       html_file_option(),
       {"--flags", "Options for nvcc", Option::kRepeatable},
       {"--max-seconds", "Stop the program after this long, and say where it was"},
       {"--counters", "Show what each kernel and line costs the memory system", Option::kSwitch},
       {"--jobs", "How many cores a long launch may use (all by default)"},
       {"--no-checks", "Do not look for races and uninitialised values", Option::kSwitch}},
      run,
      true};
  add_limit_options(command);
  return command;
}

}  // namespace warpschool
