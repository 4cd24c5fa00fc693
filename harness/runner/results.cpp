// The child runs a learner's code, and later steps set each finding against the others.
// So findings are bounded here, far above what the simulator sends.
#include "runner/results.h"

#include <cstdlib>

#include "runner/facts.h"
#include "schema/codec.h"

namespace warpschool {
namespace {

constexpr std::size_t kMostFindings = 1000;
constexpr std::size_t kLongestText = 4096;

// The first error always has room, since it decides the verdict.
bool has_room_for(const Finding& finding, const Run& run) {
  if (run.findings.size() != kMostFindings) return run.findings.size() < kMostFindings;
  return finding.severity == Severity::kError;
}

std::optional<Finding> finding_in(const Record& record) {
  const auto field = [&](std::size_t i) {
    return i < record.fields.size() ? record.fields[i].substr(0, kLongestText) : "";
  };
  if (record.kind == kGuardRecord) {
    return Finding{FindingId::kHostOverrun,
                   evidence::GuardOverwritten{field(0), field(2) == "row", field(3) == "before",
                                              std::strtoull(field(1).c_str(), nullptr, 10)}};
  }
  if (record.kind == kGpuErrorRecord) {
    return Finding{FindingId::kRuntimeError, evidence::GpuError{field(0), !field(1).empty()}};
  }
  return to_finding(record);
}

void add_to_case(CaseRun& current, Record record) {
  if (record.kind == kCaseEndRecord) {
    current.complete = true;
  } else if (record.kind == kDeviceImageRecord && record.fields.size() == 1) {
    current.device_images.push_back(std::move(record.fields[0]));
  } else if (record.kind == kOutputRecord) {
    if (auto output = to_output(std::move(record))) current.outputs.push_back(std::move(*output));
  } else if (auto measures = to_measures(record)) {
    current.measures = std::move(*measures);
  }
}

void add_record(Run& run, Record record) {
  CaseRun* current = run.cases.empty() || run.cases.back().complete ? nullptr : &run.cases.back();
  if (std::optional<Finding> finding = finding_in(record)) {
    if (!has_room_for(*finding, run)) return;
    run.findings.push_back({std::move(*finding), current == nullptr ? "" : current->name});
  } else if (std::optional<KernelCounters> kernel = to_kernel_counters(record)) {
    (current == nullptr ? run.kernels : current->kernels).push_back(std::move(*kernel));
  } else if (record.kind == kCaseBeginRecord && !record.fields.empty()) {
    run.cases.push_back({record.fields[0].substr(0, kLongestText), record.fields.size() > 1});
  } else if (record.kind == kCasesDoneRecord) {
    run.all_cases_ran = true;
  } else if (current != nullptr) {
    add_to_case(*current, std::move(record));
  }
}

}  // namespace

void add_results(Run& run, std::string_view stream) {
  FactReader facts;
  for (Record& record : decode_records(stream)) {
    facts.read(record);
    add_record(run, std::move(record));
  }
  facts.hand_to(run);
}

}  // namespace warpschool
