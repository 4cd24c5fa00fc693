// The recording is a file in a scratch folder, which goes once it has been read.
#include "debug/record.h"

#include "judge/program_build.h"
#include "os/scratch.h"

namespace warpschool::debug {
namespace {

constexpr std::size_t kKeptOutputBytes = 1U << 20U;

// Gives the user's file that was compiled under a name, or null.
using SourceFinder = std::function<const UserFile*(const std::string&)>;

std::unique_ptr<Replay> read_replay(const fs::path& path, const SourceFinder& find_source) {
  if (!fs::exists(path)) return nullptr;
  std::map<std::string, FileConstants> constants;
  auto replay = std::make_unique<Replay>(read_file(path), [&](const std::string& compiled) {
    const UserFile* file = find_source(compiled);
    if (file == nullptr) return std::string();
    std::string shown = fs::absolute(file->name).lexically_normal();
    if (!constants.contains(shown)) constants[shown] = read_constants(file->text);
    return shown;
  });
  replay->constants = std::move(constants);
  return replay;
}

}  // namespace

RecordedRun record_lesson(Examiner& examiner, const Source& answer, RecordOptions options) {
  const Scratch scratch;
  options.recording.path = scratch.path() / "recording";
  RecordedRun run{.verdict = examiner.record(answer, options.order, options.recording)};
  const UserFile file{answer.path, answer.text};
  // Every answer is compiled under this name.
  run.replay = read_replay(options.recording.path, [&](const fs::path& compiled) {
    return compiled.filename() == "exercise.cu" ? &file : nullptr;
  });
  return run;
}

RecordedRun record_program(Toolchain toolchain, Program program, RecordOptions options) {
  if (!program.flags.host_compiler.empty())
    toolchain.use_host_compiler(program.flags.host_compiler);
  const Scratch scratch;
  options.recording.path = scratch.path() / "recording";
  program.simulator.order = options.order;
  program.simulator.jobs = 1;
  program.simulator.recording = options.recording;
  ProgramBuild build(toolchain, program, simulator_target(program, false));
  build.require_gpu_code();
  RecordedRun run{.verdict = {.seed = program.simulator.seed}};
  Verdict& verdict = run.verdict;
  verdict.findings =
      build.run({.seconds = program.seconds, .kept_bytes = kKeptOutputBytes}, verdict);
  merge_and_rank(verdict.findings);
  verdict.result = result_of(verdict.findings, false);
  run.replay = read_replay(options.recording.path,
                           [&](const std::string& compiled) { return build.source_at(compiled); });
  return run;
}

}  // namespace warpschool::debug
