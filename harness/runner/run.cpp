// The result stream is a file beside the program. It is removed as soon as it has been read, so
// that the reference's outputs are gone before an answer starts.
#include "runner/run.h"

#include <algorithm>
#include <cmath>

#include "os/error.h"
#include "protocol/environment.h"
#include "runner/ending.h"
#include "runner/results.h"
#include "runner/sites.h"
#include "toolchain/confinement.h"

namespace warpschool {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

// The limits of a check. docs/checking.md lists them.
constexpr std::uint64_t kDeviceMebibytes = 256;
constexpr std::uint64_t kBlockInstructions = 20'000'000;
constexpr double kDriverStartSeconds = 60;
constexpr std::size_t kKeptOutputBytes = 16384;
constexpr std::size_t kFloodBytes = 16 * kMebibyte;
constexpr std::size_t kFloodLines = 250'000;
const Confinement kOnSimulator{.data_bytes = 1024 * kMebibyte,
                               .file_bytes = 64 * kMebibyte,
                               .stay_in_group = true,
                               .no_children = true};
// A driver may start a program of its own.
const Confinement kOnGpu{
    .data_bytes = 8192 * kMebibyte, .file_bytes = 2048 * kMebibyte, .stay_in_group = true};

Run run_and_listen(const Toolchain& toolchain, Command command, UserFiles& files,
                   const Strings& tool = {}) {
  const fs::path program = command.arguments[0];
  command.arguments.insert(command.arguments.begin(), tool.begin(), tool.end());
  const fs::path results = program.parent_path() / "results";
  write_file(results, "");
  command.environment[kResultsVariable] = results;
  command.environment[kToolkitIncludeVariable] = toolchain.cuda_include;
  Run run{.outcome = run_process(command)};
  if (run.outcome.status == kExitResultsLost && fs::space(results).available < kMebibyte) {
    throw Error("the disk that holds {} is full", results.string());
  }
  if (fs::is_regular_file(results)) add_results(run, read_file(results));
  fs::remove_all(results);
  resolve_sites(toolchain, run, program, files);
  resolve_lines(run.kernels, files);
  for (CaseRun& current : run.cases) resolve_lines(current.kernels, files);
  return run;
}

Command case_command(const fs::path& program, const CaseOptions& options) {
  Command command{.arguments = {program},
                  .folder = program.parent_path(),
                  .environment = {{kSeedVariable, std::to_string(options.seed)}},
                  .seconds = options.seconds,
                  .kept_bytes = kKeptOutputBytes};
  command.environment[kSeedCountVariable] = std::to_string(options.seed_count);
  if (!options.target.simulated()) {
    // No cap on output: a debugging printf that is fair in a small case floods a large one.
    command.environment[kOnGpuVariable] = fmt::format("{:.0f}", std::ceil(options.seconds));
    command.seconds += kDriverStartSeconds;
    if (options.large_cases) command.environment[kLargeCasesVariable] = "1";
    command.confinement = kOnGpu;
    return command;
  }
  command.environment[kMemoryLimit.variable] = std::to_string(kDeviceMebibytes);
  command.environment[kInstructionLimit.variable] = std::to_string(kBlockInstructions);
  if (options.skip_kernels) command.environment[kSkipKernelsVariable] = "1";
  if (options.host_only) command.environment[kHostOnlyVariable] = "1";
  if (options.target.optimised) {
    command.environment[kCountersVariable] = command.environment[kNoChecksVariable] = "1";
  }
  if (options.traced) command.environment[kTraceVariable] = "1";
  command.time_is_up_signal = kTimeIsUpSignal;
  command.flood_bytes = kFloodBytes;
  command.flood_lines = kFloodLines;
  command.confinement = kOnSimulator;
  return command;
}

}  // namespace

const CaseRun* Run::completed(const std::string& name) const {
  for (const CaseRun& current : cases) {
    if (current.name == name && current.complete) return &current;
  }
  return nullptr;
}

bool Run::has_error() const {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::kError; });
}

bool Run::has(FindingId id) const {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Finding& finding) { return finding.id == id; });
}

Run run_cases(const Toolchain& toolchain, const fs::path& program, const CaseOptions& options,
              UserFiles& files) {
  Command command = case_command(program, options);
  confine(toolchain, command, program.parent_path(),
          options.target.simulated() ? Sandbox::Guest::kProgram : Sandbox::Guest::kGpuProgram);
  Run run = run_and_listen(toolchain, std::move(command), files, options.tool);
  for (Diagnosis& finding : run.findings) finding.circumstances = {Circumstance::kLimitsAreFixed};
  run.outcome.timed_out |= run.outcome.signal == SIGALRM;
  explain_end_of_cases(run, options.seconds);
  return run;
}

Run run_program(const Toolchain& toolchain, Command command, UserFiles& files) {
  const double time_limit = command.seconds;
  Run run = run_and_listen(toolchain, std::move(command), files);
  explain_end_of_program(run, time_limit);
  return run;
}

}  // namespace warpschool
