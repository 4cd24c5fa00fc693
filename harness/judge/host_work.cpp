// A skipped run may crash or hang on the results that it lacks; that is evidence of nothing.
#include "judge/host_work.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "judge/compare.h"
#include "os/error.h"

namespace warpschool {
namespace {

constexpr std::size_t kWindowBytes = 8;
constexpr std::size_t kMaxWindows = 64;
constexpr std::size_t kMinWindows = 6;
// The answer's share must pass the reference's by this much. An output may equal its input in part.
constexpr double kClearMargin = 0.3;

struct Sample {
  std::string case_name;
  const Output* output = nullptr;
};

std::map<std::string, Sample> largest_of_each_output(const Run& reference) {
  std::map<std::string, Sample> largest;
  for (const CaseRun& current : reference.cases) {
    for (const Output& output : current.outputs) {
      Sample& sample = largest[output.name];
      if (sample.output == nullptr || output.bytes.size() >= sample.output->bytes.size()) {
        sample = {current.name, &output};
      }
    }
  }
  return largest;
}

// A window of few different bytes, such as zeros, turns up anywhere by chance.
std::vector<std::string_view> windows_of(std::string_view bytes) {
  const std::size_t step = kWindowBytes * (bytes.size() / kWindowBytes / kMaxWindows + 1);
  std::vector<std::string_view> windows;
  for (std::size_t at = 0; at + kWindowBytes <= bytes.size(); at += step) {
    const std::string_view window = bytes.substr(at, kWindowBytes);
    if (std::set<char>(window.begin(), window.end()).size() > 2) windows.push_back(window);
  }
  return windows;
}

double share_on_device(const Output& output, const Strings& images) {
  const std::vector<std::string_view> windows = windows_of(output.bytes);
  if (windows.size() < kMinWindows) return 0;
  const auto found = std::count_if(windows.begin(), windows.end(), [&](std::string_view window) {
    return std::any_of(images.begin(), images.end(), [&](const std::string& image) {
      return memmem(image.data(), image.size(), window.data(), window.size()) != nullptr;
    });
  });
  return static_cast<double>(found) / static_cast<double>(windows.size());
}

struct Suspicion {
  bool right_without_kernels = false;
  double share_on_device = 0;
};

Suspicion suspicion_of(const Sample& sample, const Run& normal, const Run& skipped) {
  const CaseRun* with = normal.completed(sample.case_name);
  const CaseRun* without = skipped.completed(sample.case_name);
  if (with == nullptr || without == nullptr) return {};
  // The program's own bytes are looked for, since they may differ from the reference's by rounding.
  const Output* own = counterpart(*with, *sample.output);
  const Output* unaided = counterpart(*without, *sample.output);
  return {unaided != nullptr && Comparison(*unaided, *sample.output).all_right(),
          own == nullptr ? 0 : share_on_device(*own, without->device_images)};
}

}  // namespace

std::optional<Diagnosis> find_host_work(const Run& answer, const Run& answer_skipped,
                                        const Run& reference,
                                        const std::function<Run()>& reference_skipped) {
  std::optional<Run> baseline;
  for (const auto& [name, sample] : largest_of_each_output(reference)) {
    const Suspicion found = suspicion_of(sample, answer, answer_skipped);
    if (!found.right_without_kernels && found.share_on_device <= 0.5) continue;
    if (!baseline) baseline = reference_skipped();
    const Suspicion usual = suspicion_of(sample, reference, *baseline);
    if (usual.right_without_kernels) continue;
    if (found.right_without_kernels ||
        found.share_on_device > usual.share_on_device + kClearMargin) {
      const evidence::ComputedOnHost grounds{sample.output->name, found.right_without_kernels};
      return Diagnosis{{FindingId::kComputedOnHost, grounds}, sample.case_name};
    }
  }
  return std::nullopt;
}

}  // namespace warpschool
