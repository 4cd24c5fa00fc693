// Reads the report that `nvcc --resource-usage` prints for each kernel.
#include "toolchain/registers.h"

#include "os/pattern.h"
#include "toolchain/ptxas.h"

namespace warpschool {
namespace {

std::string resource_log(const Toolchain& toolchain, std::string_view ptx, const Target& target) {
  const Outcome whole = run_ptxas(toolchain, ptx, target, {"--resource-usage"});
  if (whole.succeeded()) return whole.output;
  // It calls functions of other files.
  return run_ptxas(toolchain, ptx, target, {"--resource-usage", "-rdc=true", "-Xptxas", "-v"})
      .output;
}

}  // namespace

void add_registers(const Toolchain& toolchain, const fs::path& program, const Target& target,
                   const std::vector<KernelCounters*>& kernels) {
  constexpr std::size_t kLongestEntry = 4096;
  std::string log;
  for (const std::string& ptx : embedded_ptx(read_file(program))) {
    log += resource_log(toolchain, ptx, target);
  }
  const Pattern used(R"((\d{1,8}) bytes spill stores.*\n.*Used (\d{1,3}) registers)");
  for (KernelCounters* kernel : kernels) {
    const std::size_t entry = log.find("entry function '" + kernel->symbol + "'");
    if (entry == std::string::npos) continue;
    const auto match = used.search(log.substr(entry, 2 * kernel->symbol.size() + kLongestEntry));
    if (!match) continue;
    kernel->spill_bytes = std::stoi(match->groups[1]);
    kernel->registers = std::stoi(match->groups[2]);
  }
}

}  // namespace warpschool
