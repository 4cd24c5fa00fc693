// A debug build of Thrust is megabytes of PTX, which take ptxas ten seconds. So the quick test
// empties the functions that came from headers, and drops the debug information. The directives
// that it reads are in the PTX ISA manual, under "Debugging Directives".
#include "toolchain/ptxas.h"

#include <algorithm>
#include <map>

#include "os/pattern.h"
#include "schema/source_kind.h"
#include "toolchain/compile.h"
#include "toolchain/confinement.h"
#include "toolchain/plan.h"

namespace warpschool {
namespace {

struct PtxLine {
  std::string text;
  Site source;
};
using PtxLines = std::vector<PtxLine>;

// By the number that `.loc` gives for them.
std::map<std::string, std::string> users_files(const Strings& lines, const Toolchain& toolchain) {
  static const Pattern kFile(R"re(\.file\s+(\d+) "(.*)")re");
  std::map<std::string, std::string> files;
  for (const std::string& line : lines) {
    const auto match = trim(line).starts_with(".file") ? kFile.search(line) : std::nullopt;
    if (match &&
        classify_source(match->groups[2], toolchain.cuda_include.string()) == SourceKind::kUser) {
      files[match->groups[1]] = match->groups[2];
    }
  }
  return files;
}

PtxLines users_part(std::string_view ptx, const Toolchain& toolchain) {
  const Strings lines = split(ptx, '\n');
  const std::map<std::string, std::string> files = users_files(lines, toolchain);
  PtxLines kept;
  Site source;  // the last line of the user's in this function
  std::size_t body_start = 0;
  std::ptrdiff_t depth = 0;
  for (const std::string& line : lines) {
    const std::string_view text = trim(line);
    if (text.starts_with(".section")) break;
    if (text.starts_with(".loc\t") || text.starts_with(".loc ")) {
      const Strings words = split(trim(text.substr(text.find_first_of(" \t"))), ' ');
      if (words.size() >= 2 && files.contains(words[0])) {
        source = {"error", files.at(words[0]), to_int(words[1]).value_or(0)};
      }
      continue;
    }
    kept.push_back({text.starts_with(".target") ? replace_all(line, ", debug", "") : line, source});
    if (depth == 0 && text != "{") continue;
    if (depth == 0) body_start = kept.size();
    depth += std::ranges::count(text, '{') - std::ranges::count(text, '}');
    if (depth == 0 && std::exchange(source, {}).file.empty()) {
      kept.resize(body_start);
      kept.push_back({"trap; }"});
    }
  }
  return kept;
}

}  // namespace

Strings embedded_ptx(std::string_view bytes) {
  // Each is plain text, from `.version` to a zero byte.
  constexpr std::string_view kStart = "\n.version ";
  Strings modules;
  for (auto at = bytes.find(kStart); at != std::string_view::npos; at = bytes.find(kStart)) {
    bytes.remove_prefix(at);
    bytes.remove_prefix(modules.emplace_back(bytes.substr(0, bytes.find('\0'))).size());
  }
  return modules;
}

Outcome run_ptxas(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                  const Strings& options) {
  return run_ptxas(toolchain, ptx, target, options, Scratch());
}

Outcome run_ptxas(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                  const Strings& options, const Scratch& scratch) {
  write_file(scratch.path() / "code.ptx", ptx);
  Strings arguments = nvcc_call(toolchain, scratch, target.on_real_gpu());
  append(arguments, options);
  append(arguments, {"-cubin", "code.ptx", "-o", "code.cubin"});
  Command command = compiler_command(std::move(arguments), scratch);
  command.folder = scratch.path();
  confine(toolchain, command, scratch.path());
  // nvcc would first start the host compiler, which takes as long as ptxas does.
  const Plan plan = read_plan({command, "code.ptx", scratch.path() / "code.cubin", toolchain.cache,
                               state_of_tools(toolchain)});
  return run_process(plan.steps.size() == 1 ? plan.command_for("exec " + plan.steps[0]) : command);
}

std::optional<Site> ptxas_objection(const Toolchain& toolchain, const fs::path& object,
                                    const Target& target) {
  static const Pattern kLine(R"(code\.ptx, line (\d{1,9}); (error|fatal))");
  const std::string bytes = read_file(object);
  Strings options = {"-Xptxas", "-O0"};
  // Only relocatable device code registers itself so. It may call functions of other files.
  if (contains(bytes, "__cudaRegisterLinkedBinary")) options.emplace_back("-rdc=true");
  for (const std::string& module : embedded_ptx(bytes)) {
    const PtxLines lines = users_part(module, toolchain);
    std::string ptx;
    for (const PtxLine& line : lines) ptx.append(line.text).push_back('\n');
    const Outcome outcome = run_ptxas(toolchain, ptx, target, options);
    if (outcome.succeeded()) continue;
    const std::optional<Match> match = kLine.search(outcome.output);
    const std::size_t number = match ? std::stoul(match->groups[1]) : 0;
    return number >= 1 && number <= lines.size() ? lines[number - 1].source : Site{};
  }
  return std::nullopt;
}

}  // namespace warpschool
