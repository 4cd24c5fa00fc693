// scripts/try-nvcc does the work, since CMake needs the same answer before any of this is built.
#include "toolchain/trial.h"

#include "os/error.h"

namespace warpschool {

Trial read_trial(const std::string& answer) {
  const auto value_of = [&](const std::string& name) -> std::string {
    for (const std::string& line : split(answer, '\n')) {
      if (line.starts_with(name + "=")) return line.substr(name.size() + 1);
    }
    return "";
  };
  const std::string release = value_of("release");
  return {.answer = answer,
          .major = to_int(release.substr(0, release.find('.'))).value_or(0),
          .headers = value_of("headers"),
          .host_compiler = value_of("host"),
          .cause = value_of("cause"),
          .cure = value_of("cure")};
}

Trial try_toolchain(const Toolchain& toolchain, HostChoice choice) {
  constexpr double kSeconds = 120;
  const Scratch scratch;
  Strings arguments = {toolchain.checkout / "scripts/try-nvcc"};
  if (choice == HostChoice::kOrOlder) arguments.emplace_back("--or-older");
  append(arguments, {toolchain.nvcc, toolchain.host_compiler});
  Command command = tool_command(std::move(arguments), scratch);
  command.seconds = kSeconds;
  const Outcome outcome = run_process(command);
  Trial trial = read_trial(outcome.output);
  if (!trial.passed() && trial.cause.empty()) {
    throw Error("{} could not be tried: {}", toolchain.nvcc.string(),
                outcome.timed_out ? "it does not end" : trim(outcome.output));
  }
  return trial;
}

}  // namespace warpschool
