// The result stream is a file in a folder of its own, which is gone as soon as it has been read. So
// an answer can reach neither its own results nor the reference's.
#include "runner/run.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "os/cores.h"
#include "os/error.h"
#include "os/scratch.h"
#include "runner/case_record.h"
#include "runner/ending.h"
#include "runner/restrict.h"
#include "runner/results.h"
#include "runner/sites.h"
#include "schema/processes.h"
#include "toolchain/architecture.h"
#include "toolchain/confinement.h"

namespace warpschool {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

// The limits of a check. docs/limits.md lists them.
constexpr std::uint64_t kDeviceMebibytes = 256;
constexpr std::uint64_t kBlockInstructions = 20'000'000;
constexpr std::uint64_t kRatedDataBytes = 4096 * kMebibyte;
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

// How a program is run, besides its command.
struct Setting {
  std::optional<DeviceConfig> simulator;
  const Run* reference = nullptr;
  Strings tool;
  ResourceFinder find_resources;
  fs::path results;  // empty: in a folder of its own
};

void resolve_all(const Toolchain& toolchain, Run& run, const fs::path& program, UserFiles& files) {
  resolve_sites(toolchain, run, program, files);
  keep_broken_restrict_promises(run.findings, files);
  resolve_lines(run.kernels, files);
  for (CaseRun& current : run.cases) {
    resolve_lines(current.kernels, files);
    resolve_lines(current.order_digests, files);
  }
}

Run run_and_listen(const Toolchain& toolchain, Command command, const Setting& setting,
                   UserFiles& files) {
  const fs::path program = command.arguments[0];
  command.arguments.insert(command.arguments.begin(), setting.tool.begin(), setting.tool.end());
  const Scratch scratch;
  const fs::path path = setting.results.empty() ? scratch.path() / "results" : setting.results;
  const Descriptor results(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (results.get() < 0) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  Run run;
  if (setting.simulator) {
    run.outcome = run_with_device(toolchain, std::move(command), *setting.simulator, results,
                                  setting.find_resources);
  } else {
    command.descriptors = {{kResultsDescriptor, results.get()}};
    run.outcome = run_process(command);
  }
  const int writers_status =
      run.outcome.companion_failure.value_or(Ending{run.outcome.status}).status;
  if (writers_status == kExitResultsLost && fs::space(path).available < kMebibyte)
    throw Error("the disk that holds {} is full", path.string());
  add_results(run, read_file(path),
              setting.simulator ? StreamWriter::kDevice : StreamWriter::kProgram,
              setting.reference);
  resolve_all(toolchain, run, program, files);
  return run;
}

DeviceConfig device_for(const CaseOptions& options) {
  if (options.prediction) {
    return {.order = options.order,
            .seed = options.seed,
            .jobs = usable_cores(),
            .checks = false,
            .optimised_ptx = options.prediction->optimised_ptx,
            .timing = options.prediction->timing};
  }
  return {.limits = {.instructions = kBlockInstructions, .mebibytes = kDeviceMebibytes},
          .order = options.order,
          .seed = options.seed,
          .checks = !options.target.optimised,
          .counts = options.target.optimised,
          .traces = options.traced,
          .digests_order = !options.target.optimised,
          .follows_data = true,
          .reset_hides_no_leak = true,
          .starts_blocks_in_any_order = options.starts_blocks_in_any_order,
          .recording = options.recording};
}

Command case_command(const fs::path& program, const fs::path& folder, const CaseOptions& options) {
  Command command{.arguments = {program},
                  .folder = folder,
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
  if (options.host_only) command.environment[kHostOnlyVariable] = "1";
  if (options.prediction) {
    constexpr std::array kSizes = {"medium", "large", "rated"};
    command.environment[kPredictedCasesVariable] = kSizes.at(options.prediction->size);
    if (options.prediction->size != CasePrediction::kRated) {
      command.confinement = kOnGpu;
      return command;
    }
  }
  command.flood_bytes = kFloodBytes;
  command.flood_lines = kFloodLines;
  command.confinement = kOnSimulator;
  // A cooperative launch of that size has a whole card's threads in memory at once.
  if (options.prediction) command.confinement.data_bytes = kRatedDataBytes;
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
  // Each run has an empty folder, so that an answer cannot leave a note for its next one.
  const Scratch folder;
  Command command = case_command(program, folder.path(), options);
  confine(toolchain, command, folder.path(),
          options.target.simulated() ? Sandbox::Guest::kProgram : Sandbox::Guest::kGpuProgram);
  if (command.confinement.sandbox) command.confinement.sandbox->readable.push_back(program);
  Setting setting{.reference = options.reference, .tool = options.tool};
  if (options.target.simulated()) {
    setting.simulator = device_for(options);
    setting.simulator->supplied_modules = options.supplied_modules;
    setting.simulator->timing.card.architecture = presented_architecture(options.target);
  }
  if (options.prediction) setting.find_resources = options.prediction->find_resources;
  const GpuTurn turn = options.target.simulated() ? GpuTurn() : wait_for_the_gpu();
  Run run = run_and_listen(toolchain, std::move(command), setting, files);
  for (Diagnosis& finding : run.findings) finding.circumstances = {Circumstance::kLimitsAreFixed};
  run.outcome.timed_out |= run.outcome.signal == SIGALRM;
  explain_end_of_cases(run, options.seconds);
  return run;
}

Run run_program(const Toolchain& toolchain, Command command,
                const std::optional<DeviceConfig>& simulator, UserFiles& files,
                const ResourceFinder& find_resources, const fs::path& results) {
  const double time_limit = command.seconds;
  Run run = run_and_listen(
      toolchain, std::move(command),
      {.simulator = simulator, .find_resources = find_resources, .results = results}, files);
  explain_end_of_program(run, time_limit);
  return run;
}

Run results_so_far(const Toolchain& toolchain, const fs::path& program, const fs::path& results,
                   UserFiles& files) {
  Run run;
  add_results(run, read_file(results), StreamWriter::kDevice, nullptr);
  resolve_all(toolchain, run, program, files);
  return run;
}

}  // namespace warpschool
