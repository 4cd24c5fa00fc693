// The sizes are from the CUDA C++ Programming Guide, "Technical Specifications per Compute
// Capability".
#include "judge/old_card.h"

#include "course/lexer.h"
#include "os/error.h"
#include "report/wording/wording.h"

namespace warpschool {
namespace {

// The most shared memory that a block can ask for.
std::int64_t shared_kibibytes(int capability) {
  if (capability < 70) return 48;
  if (capability < 75) return 96;
  if (capability < 80) return 64;
  if (capability == 80 || capability == 87) return 163;
  return capability < 90 || capability >= 120 ? 99 : 227;
}

bool lacks_instructions_of(const Gpu& gpu, const Target& simulated) {
  const int needed = std::stoi(simulated.simulated_architecture);
  return simulated.simulated_architecture.ends_with('a') ? gpu.capability != needed
                                                         : gpu.capability < needed;
}

std::string described(const Gpu& gpu) {
  return fmt::format("the {} (compute capability {}.{})", gpu.name, gpu.capability / 10,
                     gpu.capability % 10);
}

}  // namespace

std::string why_card_cannot_build(const Gpu& gpu, const Target& simulated, const Finding& failure) {
  if (failure.id != FindingId::kCompileError || !lacks_instructions_of(gpu, simulated)) return "";
  return fmt::format("this code builds for sm_{}, but not for {}: {}",
                     simulated.simulated_architecture, described(gpu),
                     wording_of({failure}).message);
}

std::string what_card_lacks(const Gpu& gpu, const std::string& answer,
                            const std::optional<Diagnosis>& build_failure,
                            const std::vector<CaseVerdict>& cases) {
  if (build_failure) return why_card_cannot_build(gpu, {}, *build_failure);
  if (lacks_instructions_of(gpu, {}) && contains(strip_to_code(answer).text, "__CUDA_ARCH")) {
    return fmt::format("this code tests __CUDA_ARCH__, so {} would run other code than was checked",
                       described(gpu));
  }
  const std::int64_t most = shared_kibibytes(gpu.capability);
  for (const CaseVerdict& each : cases) {
    const std::int64_t shared = value_in(each.measures, {Measure::kLargestBlockSharedBytes});
    if (shared <= most * 1024) continue;
    return fmt::format("a block uses {} bytes of shared memory, and {} allows {} KiB", shared,
                       described(gpu), most);
  }
  return "";
}

}  // namespace warpschool
