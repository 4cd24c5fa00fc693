// With a GPU the program runs twice: there for its output, then on the simulator for its findings.
// Counters take one more run. One after the other, since two copies at once would fight over the
// files that it writes.
#include "judge/program.h"

#include <unistd.h>

#include <algorithm>
#include <future>

#include "os/encoding.h"
#include "os/error.h"
#include "protocol/environment.h"
#include "runner/input_copy.h"
#include "toolchain/clash.h"
#include "toolchain/diagnostics.h"
#include "toolchain/link.h"
#include "toolchain/registers.h"

namespace warpschool {
namespace {

bool is_source(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw Error("there is no file {}", path.string());
  const std::string extension = path.extension();
  if (is_one_of(extension, {".cu", ".cpp", ".cc", ".cxx", ".c"})) return true;
  if (is_one_of(extension, {".o", ".a", ".so"})) return false;
  throw Error("{} is not a .cu, .cpp or .c file, an object or a library", path.string());
}

std::vector<Built> compile_side_by_side(const std::vector<Compilation>& compilations) {
  const std::size_t cores = usable_cores();
  std::vector<std::future<Built>> jobs;
  jobs.reserve(compilations.size());
  for (const Compilation& compilation : compilations) {
    if (jobs.size() >= cores) jobs[jobs.size() - cores].wait();
    jobs.push_back(std::async(std::launch::async, [&] { return compile(compilation); }));
  }
  std::vector<Built> results;
  results.reserve(jobs.size());
  for (std::future<Built>& job : jobs) results.push_back(job.get());
  return results;
}

class ProgramBuild {
 public:
  ProgramBuild(const Toolchain& toolchain, const Program& program, const Target& target)
      : toolchain_(toolchain), program_(program), files_(fs::current_path()) {
    files_.admit_headers(toolchain);
    std::vector<Compilation> compilations;
    Strings binaries;
    for (const std::string& file : program.files) {
      if (!is_source(file)) {
        binaries.push_back(file);
        continue;
      }
      compilations.push_back(program_compilation(
          toolchain, scratch_, file, static_cast<int>(compilations.size()), program.flags, target));
      files_.add(compilations.back().source, {file, decode_text(read_file(file))});
    }
    build(compilations, binaries, target);
  }

  bool succeeded() const { return !failure_; }

  // The findings of a run, or what stopped the build.
  std::vector<Diagnosis> run(Command command, Verdict& verdict) {
    std::vector<Diagnosis> findings;
    if (failure_) {
      findings = {{*failure_}};
    } else {
      command.arguments = {executable_};
      append(command.arguments, program_.arguments);
      Run run = run_program(toolchain_, std::move(command), files_);
      findings = std::move(run.findings);
      if (!run.kernels.empty()) verdict.kernels = with_registers(std::move(run.kernels));
      if (!run.trace.empty()) verdict.trace = std::move(run.trace);
    }
    verdict.sources.merge(files_.texts());
    return findings;
  }

 private:
  std::vector<KernelCounters> with_registers(std::vector<KernelCounters> kernels) const {
    std::vector<KernelCounters*> each;
    each.reserve(kernels.size());
    for (KernelCounters& kernel : kernels) each.push_back(&kernel);
    add_registers(toolchain_, executable_, each);
    return kernels;
  }

  void build(const std::vector<Compilation>& compilations, const Strings& binaries,
             const Target& target) {
    Strings objects;
    for (const Built& built : compile_side_by_side(compilations)) {
      if (!built.succeeded) {
        throw_if_clash(toolchain_, built.log);
        failure_ = compile_failure(built.log, files_);
        return;
      }
      objects.push_back(built.file);
    }
    append(objects, binaries);
    const Built linked = link_program(toolchain_, scratch_, objects, program_.flags, target);
    if (!linked.succeeded) failure_ = link_failure(linked.log, files_, target);
    executable_ = linked.file;
  }

  const Toolchain& toolchain_;
  const Program& program_;
  Scratch scratch_;
  UserFiles files_;
  std::optional<Finding> failure_;
  fs::path executable_;
};

// The GPU ran the program, so what the simulator cannot do is no longer the verdict.
void excuse_simulator(std::vector<Diagnosis>& findings) {
  for (Diagnosis& finding : findings) {
    if (!is_one_of(finding.id, {"unsupported", "limit", "compile-error"})) continue;
    finding.severity = Severity::kWarning;
    finding.remarks.push_back(
        {"note", "the program ran on the GPU, but the simulator could not check all of it"});
  }
}

Command on_simulator(const Program& program, int input, bool attached) {
  return {.environment = program.simulator_settings,
          .input = input,
          .attached = attached,
          .seconds = program.seconds,
          .time_is_up_signal = kTimeIsUpSignal,
          .kept_bytes = 0};
}

std::future<std::unique_ptr<ProgramBuild>> start_build(const Toolchain& toolchain,
                                                       const Program& program, Target target) {
  return std::async(std::launch::async, [&toolchain, &program, target = std::move(target)] {
    return std::make_unique<ProgramBuild>(toolchain, program, target);
  });
}

void run_on_both(const Toolchain& toolchain, const Program& program, InputCopy& input,
                 Verdict& verdict) {
  auto simulated = start_build(toolchain, program, {});
  ProgramBuild native(toolchain, program, verdict.device.gpu->target);
  if (!native.succeeded()) {
    verdict.findings = native.run({}, verdict);
    return;
  }
  const std::vector<Diagnosis> on_gpu =
      native.run({.input = input.live(), .attached = true, .seconds = program.seconds}, verdict);
  verdict.gpu_alone = on_gpu.empty() ? "pass" : on_gpu[0].id;
  verdict.findings = simulated.get()->run(on_simulator(program, input.replay(), false), verdict);
  excuse_simulator(verdict.findings);
  if (on_gpu.empty() && result_of(verdict.findings, false) == Result::kFail) {
    merge_and_rank(verdict.findings);
    verdict.findings[0].remarks.push_back(
        {"note", "the simulator found this; on the GPU the program ended normally"});
  }
  verdict.findings.insert(verdict.findings.end(), on_gpu.begin(), on_gpu.end());
}

// The first run has told of the program's mistakes. This one can only add why it could not count.
void count(ProgramBuild& optimised, const Program& program, InputCopy& input, Verdict& verdict) {
  Command command = on_simulator(program, input.replay(), false);
  command.environment[kCountersVariable] = command.environment[kNoChecksVariable] = "1";
  command.environment.erase(kTraceVariable);
  for (Diagnosis& finding : optimised.run(std::move(command), verdict)) {
    if (!is_one_of(finding.id, {"unsupported", "limit", "compile-error"})) continue;
    finding.remarks.push_back({"note", "this stopped the run that takes the counters"});
    verdict.findings.push_back(std::move(finding));
  }
}

}  // namespace

Verdict judge_program(Toolchain toolchain, const Program& program, const Device& device) {
  if (!program.flags.host_compiler.empty())
    toolchain.use_host_compiler(program.flags.host_compiler);
  Verdict verdict{.device = device};
  std::future<std::unique_ptr<ProgramBuild>> optimised;
  if (program.counters) optimised = start_build(toolchain, program, {.optimised = true});
  const Scratch scratch;
  std::optional<InputCopy> input;
  if (device.gpu || program.counters) input.emplace(scratch.path() / "input");
  if (device.gpu) {
    run_on_both(toolchain, program, *input, verdict);
  } else {
    const bool unchecked = program.simulator_settings.contains(kNoChecksVariable);
    ProgramBuild build(toolchain, program, {.optimised = unchecked});
    verdict.findings =
        build.run(on_simulator(program, input ? input->live() : STDIN_FILENO, true), verdict);
  }
  const auto stopped_it = [](const Diagnosis& finding) {
    return is_one_of(finding.id, {"compile-error", "timeout", "endless-kernel", "deadlock"});
  };
  if (program.counters && std::ranges::none_of(verdict.findings, stopped_it)) {
    count(*optimised.get(), program, *input, verdict);
  }
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, false);
  return verdict;
}

}  // namespace warpschool
