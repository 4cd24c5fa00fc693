// Reads the report that `nvcc --resource-usage` prints for each kernel, and the cubin of that run.
#include "toolchain/registers.h"

#include <algorithm>

#include "os/hash.h"
#include "os/pattern.h"
#include "schema/codec.h"
#include "toolchain/architecture.h"
#include "toolchain/compile.h"
#include "toolchain/cubin.h"
#include "toolchain/file_cache.h"
#include "toolchain/ptxas.h"

namespace warpschool {
namespace {

Strings register_options(const Strings& options) {
  static const Pattern kMost(R"((?:^| )--?maxrregcount[= ](\d+))");
  const std::optional<Match> most = kMost.search(join(options, " "));
  return most ? Strings{"-maxrregcount=" + most->groups[1]} : Strings{};
}

void read_resources(const std::string& log, Resources& resources) {
  constexpr std::string_view kHeading = "Function properties for ";
  static const Pattern kFrame(R"((\d{1,8}) bytes stack frame, (\d{1,8}) bytes spill stores)");
  static const Pattern kUsed(R"(: Used (\d{1,3}) registers)");
  FunctionResources* function = nullptr;
  for (const std::string& line : split(log, '\n')) {
    if (const std::size_t at = line.find(kHeading); at != std::string::npos) {
      function = &resources[line.substr(at + kHeading.size())];
    } else if (const auto frame = kFrame.search(line); frame && function != nullptr) {
      function->stack_bytes = std::stoi(frame->groups[1]);
      function->spill_bytes = std::stoi(frame->groups[2]);
    } else if (const auto used = kUsed.search(line); used && function != nullptr) {
      function->registers = std::stoi(used->groups[1]);
    }
  }
}

Assembled assemble_module(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                          Strings options) {
  const Scratch scratch;
  append(options, {"--resource-usage", "-lineinfo"});
  Outcome outcome = run_ptxas(toolchain, ptx, target, options, scratch);
  Assembled assembled{outcome.succeeded()};
  if (!assembled.is_accepted) {
    // It calls functions of other files.
    append(options, {"-rdc=true", "-Xptxas", "-v"});
    outcome = run_ptxas(toolchain, ptx, target, options, scratch);
  }
  read_resources(outcome.output, assembled.resources);
  if (!outcome.succeeded()) return assembled;
  read_machine_code(read_file(scratch.path() / "code.cubin"), presented_architecture(target),
                    assembled.resources);
  const std::size_t module = fingerprint_of_ptx(ptx);
  for (auto& [name, function] : assembled.resources) function.module = module;
  return assembled;
}

Assembled assemble_cached(const Toolchain& toolchain, std::string_view ptx, const Target& target,
                          const Strings& options) {
  // What is not trusted stays out of the cache.
  if (toolchain.sandboxed()) return assemble_module(toolchain, ptx, target, options);
  const FileCache cache = build_cache(toolchain.cache);
  const std::string name =
      "resources-" + content_hash(state_of_tools(toolchain) + target.simulated_architecture +
                                  join(options, " ") + content_hash(ptx));
  if (std::optional<Assembled> kept = decode<Assembled>(cache.read(name).value_or("")))
    return std::move(*kept);
  Assembled assembled = assemble_module(toolchain, ptx, target, options);
  if (!assembled.resources.empty()) cache.write(name, encode(assembled));
  return assembled;
}

}  // namespace

Assembled assemble(const Toolchain& toolchain, const Strings& modules, const Target& target,
                   const Strings& options) {
  Assembled all{!modules.empty()};
  for (const std::string& ptx : modules) {
    Assembled one = assemble_cached(toolchain, ptx, target, register_options(options));
    all.is_accepted &= one.is_accepted;
    all.resources.merge(one.resources);
    // What is left has a name that is taken: by a template's other copy, or by a decoy in a string.
    for (auto& [name, function] : one.resources) {
      FunctionResources& first = all.resources[name];
      first.registers = std::max(first.registers, function.registers);
      first.stack_bytes = std::max(first.stack_bytes, function.stack_bytes);
      first.spill_bytes = std::max(first.spill_bytes, function.spill_bytes);
      const std::string own_name = name_in_module(name, function.module);
      all.resources[own_name] = std::move(function);
    }
  }
  return all;
}

void add_registers(const Resources& resources, KernelCounters& kernel) {
  const auto found = resources.find(kernel.symbol);
  if (found == resources.end()) return;
  kernel.registers = found->second.registers;
  kernel.spill_bytes = found->second.spill_bytes;
}

}  // namespace warpschool
