// With a GPU the program runs there for its output, and then as a dry run on the simulator for its
// findings. Counters come from the same run of the simulator.
#include "judge/program.h"

#include <unistd.h>

#include <algorithm>
#include <future>

#include "judge/arch_on_host.h"
#include "judge/old_card.h"
#include "os/encoding.h"
#include "os/error.h"
#include "runner/dry_run.h"
#include "runner/input_copy.h"
#include "schema/config.h"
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
      sources_[compilations.back().source] = {file, decode_text(read_file(file))};
    }
    for (const auto& [path, file] : sources_) files_.add(path, file);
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

  // Has the device count that build's kernels in the place of this one's.
  void count_in(const ProgramBuild& optimised) {
    counted_ = &optimised;
    for (const auto& [path, file] : optimised.sources_) files_.add(path, file);
  }

  // The findings of a run, or what stopped the build.
  std::vector<Diagnosis> run(Command command, Verdict& verdict) {
    std::vector<Diagnosis> findings;
    if (failure_) {
      findings = {{*failure_}};
    } else {
      command.arguments = {executable_};
      append(command.arguments, program_.arguments);
      Run run = run_program(toolchain_, std::move(command), simulator(), files_,
                            [this] { return resources(); });
      findings = std::move(run.findings);
      if (!run.kernels.empty()) verdict.kernels = counted_->with_registers(std::move(run.kernels));
      if (!run.trace.empty()) verdict.trace = std::move(run.trace);
      for (const auto& [path, file] : sources_) {
        if (!target_.simulated() || path.extension() != ".cu") continue;
        for (Diagnosis& finding : find_arch_on_host(file)) findings.push_back(std::move(finding));
      }
      if (counted_->failure_) {
        findings.emplace_back(Diagnosis{*counted_->failure_}).circumstances = {
            Circumstance::kStoppedCounting};
      }
    }
    verdict.sources.merge(files_.texts());
    return findings;
  }

 private:
  std::optional<DeviceConfig> simulator() const {
    if (!target_.simulated()) return std::nullopt;
    DeviceConfig config = program_.simulator;
    config.is_whole_program = true;
    config.counts = program_.counters && counted_ == this;
    if (counted_ != this && !counted_->failure_)
      config.optimised_ptx = embedded_ptx(read_file(counted_->executable_));
    return config;
  }

  // Those of optimised code, which is built now if it has not been.
  Resources resources() const {
    if (counted_ != this) return counted_->resources();
    if (failure_) return {};
    if (target_.optimised)
      return resources_of(toolchain_, executable_, target_, program_.flags.compile);
    Target optimised = target_;
    optimised.optimised = true;
    return ProgramBuild(toolchain_, program_, optimised).resources();
  }

  std::vector<KernelCounters> with_registers(std::vector<KernelCounters> kernels) const {
    const Resources known = resources();
    for (KernelCounters& kernel : kernels) add_registers(known, kernel);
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
  std::map<fs::path, UserFile> sources_;
  UserFiles files_;
  const ProgramBuild* counted_ = this;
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

Command command_for(const Program& program, int input, bool attached) {
  return {.input = input, .attached = attached, .seconds = program.seconds, .kept_bytes = 0};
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

// The builds for the simulator, made in the background. The checkers need debug code, and the
// counters optimised code.
class SimulatedBuilds {
 public:
  SimulatedBuilds(const Toolchain& toolchain, const Program& program)
      : running_(
            start_build(toolchain, program, simulator_target(program, !program.simulator.checks))) {
    if (program.counters && program.simulator.checks)
      counted_ = start_build(toolchain, program, simulator_target(program, true));
  }

  // Waits for them, and returns the one to run.
  ProgramBuild& get() {
    if (counted_.valid()) running_.get()->count_in(*counted_.get());
    return *running_.get();
  }

 private:
  std::shared_future<std::unique_ptr<ProgramBuild>> running_;
  std::shared_future<std::unique_ptr<ProgramBuild>> counted_;
};

void run_on_both(const Toolchain& toolchain, const Program& program, SimulatedBuilds& simulated,
                 Verdict& verdict) {
  const Gpu gpu = *verdict.device.gpu;
  ProgramBuild native(toolchain, program,
                      {gpu_architecture(program.flags, gpu.target.gpu_architecture)});
  if (native.failure()) {
    const std::string lack =
        why_card_cannot_build(gpu, simulator_target(program, false), *native.failure());
    ProgramBuild& build = simulated.get();
    if (!lack.empty()) build.require_gpu_code();
    if (lack.empty() || build.failure()) {
      verdict.findings = native.run({}, verdict);
      return;
    }
    if (verdict.device.gpu_required) throw Error("a GPU was asked for, but {}", lack);
    verdict.device = {.why_no_gpu = lack};
    verdict.findings = build.run(command_for(program, STDIN_FILENO, true), verdict);
    return;
  }
  const Scratch scratch;
  InputCopy input(scratch.path() / "input");
  const DryRun dry_run(toolchain);
  const std::vector<Diagnosis> on_gpu =
      native.run(command_for(program, input.live(), true), verdict);
  verdict.gpu_alone = on_gpu.empty() ? "pass" : name_of(on_gpu[0].id);
  verdict.findings =
      simulated.get().run(dry_run.adjust(command_for(program, input.replay(), false)), verdict);
  dry_run.explain_end(verdict.findings, on_gpu.empty());
  excuse_simulator(verdict.findings);
  if (on_gpu.empty() && result_of(verdict.findings, false) == Result::kFail) {
    merge_and_rank(verdict.findings);
    verdict.findings[0].circumstances.push_back(Circumstance::kGpuRunEndedNormally);
  }
  verdict.findings.insert(verdict.findings.end(), on_gpu.begin(), on_gpu.end());
}

}  // namespace

Verdict judge_program(Toolchain toolchain, const Program& program, const Device& device) {
  if (!program.flags.host_compiler.empty())
    toolchain.use_host_compiler(program.flags.host_compiler);
  Verdict verdict{.seed = program.simulator.seed, .device = device};
  SimulatedBuilds simulated(toolchain, program);
  if (device.gpu) {
    run_on_both(toolchain, program, simulated, verdict);
  } else {
    ProgramBuild& build = simulated.get();
    build.require_gpu_code();
    verdict.findings = build.run(command_for(program, STDIN_FILENO, true), verdict);
  }
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, false);
  return verdict;
}

}  // namespace warpschool
