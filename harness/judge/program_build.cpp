// The sources are compiled side by side, each from the working folder, and then linked.
#include "judge/program_build.h"

#include "course/lexer.h"
#include "judge/arch_on_host.h"
#include "os/cores.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "schema/processes.h"
#include "toolchain/architecture.h"
#include "toolchain/clash.h"
#include "toolchain/diagnostics.h"
#include "toolchain/link.h"
#include "toolchain/private_names.h"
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
  std::vector<Background<Built>> jobs;
  jobs.reserve(compilations.size());
  for (const Compilation& compilation : compilations) {
    if (jobs.size() >= cores) jobs[jobs.size() - cores].wait();
    jobs.push_back(in_background([&] { return compile(compilation); }));
  }
  std::vector<Built> results;
  results.reserve(jobs.size());
  for (Background<Built>& job : jobs) results.push_back(job.get());
  return results;
}

}  // namespace

Target simulator_target(const Program& program, bool optimised) {
  return {.optimised = optimised, .simulated_architecture = simulated_architecture(program.flags)};
}

ProgramBuild::ProgramBuild(const Toolchain& toolchain, const Program& program, const Target& target)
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

void ProgramBuild::require_gpu_code() {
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

// The linker names each function that the program takes from the runtime, and its PTX is plain
// text.
bool ProgramBuild::reads_clocks() const {
  if (failure_) return false;
  const std::string bytes = read_file(executable_);
  if (contains(bytes, "EventElapsedTime")) return true;
  return std::ranges::any_of(embedded_ptx(bytes), [](const std::string& ptx) {
    return contains(ptx, "%clock") || contains(ptx, "%globaltimer");
  });
}

// By code that was compiled elsewhere, or by what the compiler turns into no call.
bool ProgramBuild::may_threads_meet_unseen() const {
  return sources_.size() < program_.files.size() ||
         std::ranges::any_of(sources_, [](const auto& source) {
           const std::string code = strip_to_code(source.second.text).text;
           return contains(code, "__sync_") || contains(code, "volatile") ||
                  contains(code, "test_and_set");
         });
}

void ProgramBuild::count_in(const ProgramBuild& optimised) {
  counted_ = &optimised;
  for (const auto& [path, file] : optimised.sources_) files_.add(path, file);
}

Run ProgramBuild::run_with(Command command, const std::optional<DeviceConfig>& simulator,
                           const Target& allotted_for) {
  command.arguments = {executable_};
  append(command.arguments, program_.arguments);
  if (may_threads_meet_unseen()) command.environment[kThreadsMeetUnseenVariable] = "1";
  return run_program(
      toolchain_, std::move(command), simulator, files_, [&] { return resources(allotted_for); },
      results_);
}

std::vector<Diagnosis> ProgramBuild::findings_so_far() {
  return results_so_far(toolchain_, executable_, results_, files_).findings;
}

std::vector<Diagnosis> ProgramBuild::run(Command command, Verdict& verdict) {
  std::vector<Diagnosis> findings;
  if (failure_) {
    findings = {{*failure_}};
  } else {
    Run run = run_with(std::move(command), simulator(), target_);
    findings = std::move(run.findings);
    verdict.output += run.outcome.output;
    if (!run.kernels.empty()) {
      const Resources known = resources(target_);
      for (KernelCounters& kernel : run.kernels) add_registers(known, kernel);
      verdict.kernels = std::move(run.kernels);
    }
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
  // The program was checked all the same, which is all that was asked.
  for (Diagnosis& finding : findings) {
    if (!program_.counters && finding.has(Circumstance::kStoppedCounting))
      finding.severity = Severity::kWarning;
  }
  verdict.sources.merge(files_.texts());
  return findings;
}

Listing ProgramBuild::listing(const Target& target) {
  return listing_of(toolchain_, executable_, target, files_);
}

std::optional<DeviceConfig> ProgramBuild::simulator() const {
  if (!target_.simulated()) return std::nullopt;
  DeviceConfig config = program_.simulator;
  config.is_whole_program = true;
  config.timing.card.architecture = presented_architecture(target_);
  if (!counted_->target_.optimised || counted_->failure_) return config;
  config.counts = program_.counters;
  if (reads_clocks()) config.timing.use = Predicting::kForClocks;
  if (counted_ != this) config.optimised_ptx = embedded_ptx(read_file(counted_->executable_));
  return config;
}

Resources ProgramBuild::resources(const Target& allotted_for) const {
  if (counted_ != this) return counted_->resources(allotted_for);
  if (failure_) return {};
  if (target_.optimised)
    return assemble(toolchain_, embedded_ptx(read_file(executable_)), allotted_for,
                    program_.flags.compile)
        .resources;
  Target optimised = target_;
  optimised.optimised = true;
  return ProgramBuild(toolchain_, program_, optimised).resources(allotted_for);
}

void ProgramBuild::build(const std::vector<Compilation>& compilations, const Strings& binaries) {
  for (const Built& built : compile_side_by_side(compilations)) {
    if (!built.succeeded) {
      throw_if_clash(toolchain_, built.log);
      failure_ = compile_failure(built, files_);
      return;
    }
    objects_.push_back(built.file);
  }
  compiled_ = true;
  if (program_.keeps_shared_names_private) make_shared_names_private(objects_);
  Strings parts = objects_;
  append(parts, binaries);
  const Built linked = link_program(toolchain_, scratch_, parts, program_.flags, target_);
  if (!linked.succeeded) failure_ = link_failure(linked.log, files_, target_);
  executable_ = linked.file;
}

}  // namespace warpschool
