// nvcc runs its steps one after another, and each reads the whole runtime header. Four short cuts:
//
// - The host and device halves run at the same time. nvcc makes the second wait for a module id
//   from the first; here each makes its own, and the two must turn out equal.
// - <cmath>'s special functions, a third of what every file starts with, are left out. All that
//   they bring is in namespace std, so a file that compiles without them, and does not open that
//   namespace, means the same with them.
// - The header comes preprocessed to both halves. In a lesson the device's half does without the
//   declarations that the file never names.
// - It comes precompiled to the host compiler.
#include "toolchain/steps.h"

#include <algorithm>
#include <set>

#include "os/cores.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "toolchain/expansion.h"
#include "toolchain/precompiled.h"
#include "toolchain/preprocessed.h"
#include "toolchain/shared_source.h"

namespace warpschool {
namespace {

constexpr std::string_view kWithoutSpecialFunctions = " -D_GLIBCXX_BITS_SPECFUN_H -E ";
constexpr std::string_view kModuleIdOption = " --module_id_file_name \"";

// In nvcc's order. The steps from cicc to the last make the fat binary.
enum Position : std::uint8_t {
  kHostPreprocessor,
  kCudafe,
  kDevicePreprocessor,
  kCicc,
  kFirstPacker
};

// A using-directive and an alias of the namespace both end in `std;`, however they are spaced.
bool may_open_std(std::string_view text) {
  constexpr std::string_view kStd = "std";
  for (auto at = text.find(kStd); at != std::string_view::npos; at = text.find(kStd, at + 1)) {
    const auto next = text.find_first_not_of(" \t\n", at + kStd.size());
    if (next != std::string_view::npos && text[next] == ';') return true;
  }
  return false;
}

bool is_known(const Strings& steps) {
  if (steps.size() < kFirstPacker + 2) return false;
  const std::string& first = steps[kHostPreprocessor];
  return (contains(first, "__CUDACC_VER_MAJOR__=12 ") ||
          contains(first, "__CUDACC_VER_MAJOR__=13 ")) &&
         contains(first, ".cpp4.ii") && steps[kCudafe].starts_with("cudafe++ ") &&
         contains(steps[kCudafe], "--gen_module_id_file ") &&
         contains(steps[kDevicePreprocessor], ".cpp1.ii") && contains(steps[kCicc], "cicc\" ") &&
         contains(steps[kCicc], kModuleIdOption) && contains(steps.back(), ".cudafe1.cpp\" ") &&
         std::all_of(steps.begin() + kFirstPacker, steps.end() - 1, [](const std::string& step) {
           return step.starts_with("ptxas ") || step.starts_with("fatbinary ");
         });
}

// Takes steps until one fails, and keeps what they all said.
struct Lane {
  bool run(const std::string& step) { return run(plan.command_for("exec " + step)); }

  bool run(const Command& command) {
    const std::string earlier = std::move(outcome.output);
    outcome = run_process(command);
    outcome.output.insert(0, earlier);
    return outcome.succeeded();
  }

  bool preprocess(Position position, const fs::path& output) {
    const std::string& step = plan.steps[position];
    const std::optional<ShortPreprocessing> shorter = shorten_preprocessing(plan, step);
    if (shorter) header_files = shorter->header_files;
    run(with_preprocessor_limits(plan.command_for("exec " + (shorter ? shorter->step : step))));
    limit = expansion_limit_passed(compilation, outcome, output);
    return outcome.succeeded() && !limit &&
           (!shorter || shorter->complete(output, position == kDevicePreprocessor));
  }

  const Compilation& compilation;
  const Plan& plan;
  Outcome outcome;
  Strings header_files;
  std::optional<evidence::BuildLimit> limit;
};

Stepwise after_failure(const Lane& lane) {
  // A second try would only reach the same limit again.
  const bool at_limit =
      lane.outcome.timed_out || lane.outcome.flooded || ran_out_of_memory(lane.outcome);
  return {.outcome = at_limit ? std::optional(lane.outcome) : std::nullopt,
          .preprocessed = true,
          .limit = lane.limit};
}

bool run_cicc(Lane& lane, const std::string& stem) {
  std::string cicc = lane.plan.steps[kCicc];
  const std::size_t option = cicc.find(kModuleIdOption);
  const std::size_t end = cicc.find('"', option + kModuleIdOption.size());
  cicc.replace(option, end - option,
               fmt::format(" --gen_module_id_file{}{}.device_module_id", kModuleIdOption, stem));
  return lane.run(cicc);
}

// Whether the source, or a header that the preprocessor has listed, may differ in a debug build.
bool asks_about_debugging(const Lane& lane) {
  std::set<fs::path> files = {lane.compilation.source};
  for (const std::string& line : split(lane.outcome.output, '\n')) {
    if (line.starts_with('.')) files.insert(line.substr(line.find(' ') + 1));
  }
  return std::ranges::any_of(files, [&](const fs::path& file) {
    const fs::path path = lane.plan.base.folder / file;
    if (path.parent_path().filename() == "headers") return false;  // our own list of all macros
    return !fs::is_regular_file(path) || contains(read_file(path), "__CUDACC_DEBUG__");
  });
}

// This is done beside a whole build of the same file, whose longer half must not be held up.
bool make_ptx_alone(Lane& lane, const std::string& stem) {
  const std::string source = stem + ".cpp1.ii";
  SharedSource* shared = lane.compilation.shared_source;
  if (const std::optional<std::string> text = shared != nullptr ? shared->take() : std::nullopt) {
    write_file(source, *text);
  } else if (!lane.preprocess(kDevicePreprocessor, source)) {
    return false;
  }
  wait_for_a_free_core();
  return run_cicc(lane, stem);
}

bool make_ptx(Lane& lane, const std::string& stem) {
  const std::string source = stem + ".cpp1.ii";
  const bool is_preprocessed = lane.preprocess(kDevicePreprocessor, source);
  if (SharedSource* shared = lane.compilation.shared_source) {
    const bool suits_both = is_preprocessed && !asks_about_debugging(lane);
    shared->offer(suits_both ? std::optional(read_file(source)) : std::nullopt);
  }
  return is_preprocessed && run_cicc(lane, stem);
}

bool make_device_half(Lane& lane, const std::string& stem, std::optional<CoreClaim>& claim) {
  const Strings& steps = lane.plan.steps;
  const bool has_ptx = make_ptx(lane, stem);
  claim.reset();
  return has_ptx && std::all_of(steps.begin() + kFirstPacker, steps.end() - 1,
                                [&](const std::string& step) { return lane.run(step); });
}

bool make_host_source(Lane& lane, const std::string& stem) {
  return lane.preprocess(kHostPreprocessor, stem + ".cpp4.ii") &&
         lane.run(lane.plan.steps[kCudafe]);
}

// It has no steps if the short cuts do not apply.
Plan shortened_plan(const Compilation& compilation) {
  if (compilation.source.extension() != ".cu" || !compilation.allows_short_cuts) return {};
  Plan plan = read_plan(compilation);
  if (!is_known(plan.steps)) return {};
  if (may_open_std(read_file(plan.base.folder / compilation.source))) return plan;
  for (const Position each : {kHostPreprocessor, kDevicePreprocessor})
    plan.steps[each] = replace_all(plan.steps[each], " -E ", kWithoutSpecialFunctions);
  return plan;
}

}  // namespace

Stepwise compile_in_steps(const Compilation& compilation) {
  // Claimed at once, before work that can wait finds the cores free.
  std::optional<CoreClaim> for_host;
  std::optional<CoreClaim> for_device;
  if (!compilation.needs_only_ptx) {
    for_host.emplace();
    for_device.emplace();
  }
  const Plan plan = shortened_plan(compilation);
  if (plan.steps.empty()) return {};
  const bool lean = contains(plan.steps[kHostPreprocessor], kWithoutSpecialFunctions);
  const std::string stem = plan.folder / compilation.source.stem();

  Lane host{compilation, plan};
  Lane device{compilation, plan};
  if (compilation.needs_only_ptx) {
    if (!make_ptx_alone(device, stem)) return after_failure(device);
    fs::rename(stem + ".ptx", compilation.object);
    return {std::move(device.outcome), std::move(device.header_files), true};
  }
  auto device_half =
      in_background_with_us([&] { return make_device_half(device, stem, for_device); });
  if (!make_host_source(host, stem)) return after_failure(host);
  for_host.reset();
  if (lean && may_open_std(read_file(stem + ".cpp4.ii"))) return {};
  const std::string last = with_precompiled_start(plan, stem + ".cudafe1.cpp");
  if (!device_half.get()) return after_failure(device);
  if (read_file(stem + ".module_id") != read_file(stem + ".device_module_id")) return {};
  host.outcome.output += device.outcome.output;
  if (!host.run(last)) return after_failure(host);
  // The device's half reads all that the host's does, and more.
  return {std::move(host.outcome), std::move(device.header_files), true};
}

}  // namespace warpschool
