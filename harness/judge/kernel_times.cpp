// The program is built with one more source, which records an event on each side of every launch.
#include "judge/kernel_times.h"

#include <sstream>

#include "judge/program_build.h"
#include "toolchain/architecture.h"

namespace warpschool {

Program microbenchmarks(const Toolchain& toolchain) {
  Program program;
  for (const fs::path& file :
       fs::directory_iterator(toolchain.checkout / "harness/on_gpu/microbenchmarks")) {
    if (file.extension() == ".cu") program.files.push_back(file);
  }
  return program;
}

Program with_kernel_timer(const Toolchain& toolchain, Program program) {
  program.files.push_back(toolchain.checkout / "harness/on_gpu/kernel_timer.cu");
  for (const char* function :
       {"__cudaRegisterFunction", "__cudaGetKernel", "__cudaLaunchKernel", "cudaLaunchKernel"})
    append(program.flags.link, {"-Xlinker", std::string("--wrap=") + function});
  return program;
}

void time_kernels(const Toolchain& toolchain, Program program, Command command, Verdict& verdict) {
  Profile& profile = *verdict.profile;
  const auto waits = [](const KernelCounters& kernel) {
    return kernel.prediction && std::ranges::count(kernel.prediction->doubts, Doubt::kWaits) > 0;
  };
  if (std::ranges::any_of(verdict.kernels, waits)) {
    profile.why_not_measured = "a kernel waits for something, and might not end if it ran alone";
    return;
  }
  program = with_kernel_timer(toolchain, std::move(program));
  ProgramBuild build(
      toolchain, program,
      {gpu_architecture(program.flags, verdict.device.gpu->target.gpu_architecture)});
  if (build.failure()) {
    profile.why_not_measured = "the program does not build for this GPU";
    return;
  }
  const Scratch scratch;
  const fs::path times = scratch.path() / "times";
  write_file(times, "");
  command.environment[kKernelTimesVariable] = times;
  const Run run = build.run_with(std::move(command), std::nullopt, {});
  std::istringstream lines(read_file(times));
  std::string symbol;
  for (double milliseconds = 0; lines >> symbol >> milliseconds;)
    profile.measured_seconds[symbol] += milliseconds / 1000;
  if (profile.measured_seconds.empty()) {
    profile.why_not_measured =
        run.outcome.succeeded() ? "no launch could be timed" : "the program failed on the GPU";
  }
}

}  // namespace warpschool
