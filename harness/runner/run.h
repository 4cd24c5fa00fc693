// Starts a built program, and gathers what it reported into a Run.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "os/process.h"
#include "runner/device_process.h"
#include "runner/output.h"
#include "schema/config.h"
#include "schema/counters.h"
#include "schema/diagnosis.h"
#include "schema/measure.h"
#include "schema/record.h"
#include "toolchain/toolchain.h"
#include "toolchain/user_files.h"

namespace warpschool {

struct CaseRun {
  std::string name;
  bool large = false;
  bool complete = false;
  std::vector<Output> outputs;
  std::vector<FindingId> expected;  // findings that are part of its job
  Measures measures;
  Measures drivers_measures;  // of the calls that the runner says are its own
  std::vector<OrderDigest> order_digests;
  Measures useful_measures;
  Provenance provenance;
  std::vector<KernelCounters> kernels;
};

struct Run {
  std::vector<CaseRun> cases;
  bool all_cases_ran = false;
  std::vector<Diagnosis> findings;      // in the order in which they arose
  std::vector<KernelCounters> kernels;  // of a whole program
  Outcome outcome;
  Trace trace;  // if one was asked for
  // Of a profile. Once a launch has been left unrun, nothing that was found is a mistake.
  std::vector<Span> timeline;
  bool has_incomplete_outputs = false;

  // Null unless the case ran to its end.
  const CaseRun* completed(const std::string& name) const;
  bool has_error() const;
  bool has(FindingId id) const;
};

// A run of a lesson's cases of one size alone, for the timing model. Only a rated case gives
// outputs.
struct CasePrediction {
  enum Size : std::uint8_t { kMedium, kLarge, kRated };

  Size size = kLarge;
  TimingConfig timing;
  ResourceFinder find_resources;
  Strings optimised_ptx;  // see DeviceConfig
};

struct CaseOptions {
  std::uint64_t seed = 0;
  Target target;
  double seconds = 0;
  bool large_cases = false;
  bool host_only = false;
  bool traced = false;
  Order order = Order::kIndex;
  // For an answer's run. What the answer's process says of its cases counts only as far as this
  // run agrees.
  const Run* reference = nullptr;
  std::uint64_t seed_count = 1;
  Strings tool;  // a command that runs the program, such as a sanitizer
  std::optional<CasePrediction> prediction;
  bool starts_blocks_in_any_order = false;  // see DeviceConfig
  std::optional<RecordingConfig> recording;
  std::vector<SuppliedModule> supplied_modules;
};

// Runs a lesson's program under the limits of a check. A run that stopped short has an error.
Run run_cases(const Toolchain& toolchain, const fs::path& program, const CaseOptions& options,
              UserFiles& files);

// Runs a whole program, as `command` describes it. One that failed has an error. It is given a
// simulated device if there is a configuration for one. `results` may name the file for its
// records.
Run run_program(const Toolchain& toolchain, Command command,
                const std::optional<DeviceConfig>& simulator, UserFiles& files,
                const ResourceFinder& find_resources = {}, const fs::path& results = {});

// What a program that is still running on the simulator has put in that file.
Run results_so_far(const Toolchain& toolchain, const fs::path& program, const fs::path& results,
                   UserFiles& files);

}  // namespace warpschool
