// With a GPU the program runs twice: there for its output, then on the simulator for its findings.
// Counters take one more run. One after the other, since two copies at once would fight over the
// files that it writes.
#include "judge/program.h"

#include <unistd.h>

#include <algorithm>
#include <future>

#include "judge/old_card.h"
#include "os/encoding.h"
#include "os/error.h"
#include "protocol/environment.h"
#include "runner/input_copy.h"
#include "toolchain/architecture.h"
#include "toolchain/clash.h"
#include "toolchain/diagnostics.h"
#include "toolchain/link.h"
#include "toolchain/ptxas.h"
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
      : toolchain_(toolchain), program_(program), target_(target), files_(fs::current_path()) {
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
    build(compilations, binaries);
  }

  const std::optional<Finding>& failure() const { return failure_; }

  // The simulator would run code that no GPU can be given, so its build alone is no proof.
  void require_gpu_code() {
    if (failure_) return;
    for (const std::string& object : objects_) {
      const std::optional<Site> objection = ptxas_objection(toolchain_, object, target_);
      if (!objection) continue;
      ProgramBuild real(toolchain_, program_, target_.on_real_gpu());
      // Its link may well fail, for want of a library of NVIDIA's.
      if (real.compiled_) return;
      failure_ = real.failure_;
      const UserFile* file = objection->line == 0 ? nullptr : files_.find(objection->file);
      if (failure_ && failure_->sites.empty() && file != nullptr) {
        failure_->sites.push_back({objection->role, file->name, objection->line});
      }
      return;
    }
  }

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
    add_registers(toolchain_, executable_, target_, each);
    return kernels;
  }

  void build(const std::vector<Compilation>& compilations, const Strings& binaries) {
    for (const Built& built : compile_side_by_side(compilations)) {
      if (!built.succeeded) {
        throw_if_clash(toolchain_, built.log);
        failure_ = compile_failure(built, files_);
        return;
      }
      objects_.push_back(built.file);
    }
    compiled_ = true;
    Strings parts = objects_;
    append(parts, binaries);
    const Built linked = link_program(toolchain_, scratch_, parts, program_.flags, target_);
    if (!linked.succeeded) failure_ = link_failure(linked.log, files_, target_);
    executable_ = linked.file;
  }

  const Toolchain& toolchain_;
  const Program& program_;
  Target target_;
  Scratch scratch_;
  UserFiles files_;
  Strings objects_;
  bool compiled_ = false;
  std::optional<Finding> failure_;
  fs::path executable_;
};

// The GPU ran the program, so what the simulator cannot do is no longer the verdict.
void excuse_simulator(std::vector<Diagnosis>& findings) {
  for (Diagnosis& finding : findings) {
    if (!policy_of(finding.id).has(FindingPolicy::kMayBeSimulatorsAlone)) continue;
    finding.severity = Severity::kWarning;
    finding.circumstances.push_back(Circumstance::kOnlyGpuCouldRun);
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

Target simulator_target(const Program& program, bool optimised) {
  return {.optimised = optimised, .simulated_architecture = simulated_architecture(program.flags)};
}

void run_on_both(const Toolchain& toolchain, const Program& program, InputCopy& input,
                 Verdict& verdict) {
  const Target target = simulator_target(program, false);
  auto simulated = start_build(toolchain, program, target);
  const Gpu gpu = *verdict.device.gpu;
  ProgramBuild native(toolchain, program,
                      {gpu_architecture(program.flags, gpu.target.gpu_architecture)});
  if (native.failure()) {
    const std::string lack = why_card_cannot_build(gpu, target, *native.failure());
    const std::unique_ptr<ProgramBuild> build = simulated.get();
    if (!lack.empty()) build->require_gpu_code();
    if (lack.empty() || build->failure()) {
      verdict.findings = native.run({}, verdict);
      return;
    }
    if (verdict.device.gpu_required) throw Error("a GPU was asked for, but {}", lack);
    verdict.device = {.why_no_gpu = lack};
    verdict.findings = build->run(on_simulator(program, input.live(), true), verdict);
    return;
  }
  const std::vector<Diagnosis> on_gpu =
      native.run({.input = input.live(), .attached = true, .seconds = program.seconds}, verdict);
  verdict.gpu_alone = on_gpu.empty() ? "pass" : name_of(on_gpu[0].id);
  verdict.findings = simulated.get()->run(on_simulator(program, input.replay(), false), verdict);
  excuse_simulator(verdict.findings);
  if (on_gpu.empty() && result_of(verdict.findings, false) == Result::kFail) {
    merge_and_rank(verdict.findings);
    verdict.findings[0].circumstances.push_back(Circumstance::kGpuRunEndedNormally);
  }
  verdict.findings.insert(verdict.findings.end(), on_gpu.begin(), on_gpu.end());
}

// The first run has told of the program's mistakes. This one can only add why it could not count.
void count(ProgramBuild& optimised, const Program& program, InputCopy& input, Verdict& verdict) {
  Command command = on_simulator(program, input.replay(), false);
  command.environment[kCountersVariable] = command.environment[kNoChecksVariable] = "1";
  command.environment.erase(kTraceVariable);
  for (Diagnosis& finding : optimised.run(std::move(command), verdict)) {
    if (!policy_of(finding.id).has(FindingPolicy::kMayBeSimulatorsAlone)) continue;
    finding.circumstances.push_back(Circumstance::kStoppedCounting);
    verdict.findings.push_back(std::move(finding));
  }
}

}  // namespace

Verdict judge_program(Toolchain toolchain, const Program& program, const Device& device) {
  if (!program.flags.host_compiler.empty())
    toolchain.use_host_compiler(program.flags.host_compiler);
  Verdict verdict{.device = device};
  std::future<std::unique_ptr<ProgramBuild>> optimised;
  if (program.counters)
    optimised = start_build(toolchain, program, simulator_target(program, true));
  const Scratch scratch;
  std::optional<InputCopy> input;
  if (device.gpu || program.counters) input.emplace(scratch.path() / "input");
  if (device.gpu) {
    run_on_both(toolchain, program, *input, verdict);
  } else {
    const bool unchecked = program.simulator_settings.contains(kNoChecksVariable);
    ProgramBuild build(toolchain, program, simulator_target(program, unchecked));
    build.require_gpu_code();
    verdict.findings =
        build.run(on_simulator(program, input ? input->live() : STDIN_FILENO, true), verdict);
  }
  const auto stopped_it = [](const Diagnosis& finding) {
    return policy_of(finding.id).has(FindingPolicy::kCutsRunShort);
  };
  if (program.counters && std::ranges::none_of(verdict.findings, stopped_it)) {
    count(*optimised.get(), program, *input, verdict);
  }
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, false);
  return verdict;
}

}  // namespace warpschool
