// `warpschool calibrate`: measures the machine's GPU, and writes a card that `profile` can take.
#include "cli/common.h"
#include "judge/kernel_times.h"
#include "judge/program_build.h"
#include "os/error.h"
#include "os/unicode.h"
#include "report/wording/wording.h"

namespace warpschool {
namespace {

// They print the card's file themselves.
std::string run_microbenchmarks(const Toolchain& toolchain, const Gpu& gpu) {
  const Program program = microbenchmarks(toolchain);
  ProgramBuild build(toolchain, program, gpu.target);
  if (build.failure()) {
    throw Error("the microbenchmarks do not build for the {}: {}", gpu.name,
                wording_of({*build.failure()}).message);
  }
  const Outcome outcome = build.run_with({}, std::nullopt, {}).outcome;
  if (!outcome.succeeded())
    throw Error("the microbenchmarks failed on the {}:\n{}", gpu.name, outcome.output);
  return outcome.output;
}

int calibrate(const Arguments& arguments) {
  const fs::path path = arguments.get("file");
  if (lower_case(path.extension().string()) != ".toml")
    throw Error("a card's file needs a name that ends in .toml, not `{}`", path.string());
  if (fs::exists(path)) throw Error("{} exists already", path.string());
  const Toolchain toolchain = find_toolchain();
  const Gpu gpu = *choose_device(toolchain, DeviceRequest::kGpu).gpu;
  print(stderr,
        printable(fmt::format("Measuring the {}. Give it no other work meanwhile.\n", gpu.name)));
  write_file(path, run_microbenchmarks(toolchain, gpu));
  // A figure that makes no sense is named now, and not at the first profile.
  find_card(path);
  print(stdout,
        printable(fmt::format("To use it: warpschool profile FILE.cu --card {}\n", path.string())));
  return 0;
}

}  // namespace

Subcommand calibrate_command() {
  return {"calibrate",
          "Measure this machine's GPU, as a card for `profile`",
          "warpschool calibrate my-card.toml",
          {{"file", "Where to write the card", Option::kRequired}},
          calibrate};
}

}  // namespace warpschool
