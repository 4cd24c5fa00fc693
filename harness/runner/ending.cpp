// An exit or a crash after an error is its consequence, and is not reported again.
#include "runner/ending.h"

#include <algorithm>

namespace warpschool {
namespace {

Diagnosis& add_error(Run& run, FindingId id, Evidence evidence) {
  const bool in_case = !run.cases.empty() && !run.cases.back().complete;
  return run.findings.emplace_back(
      Diagnosis{{id, std::move(evidence)}, in_case ? run.cases.back().name : ""});
}

// An endless loop of slow prints can run out of time before it reaches the cap.
bool is_flood(const Outcome& outcome) {
  constexpr std::size_t kSuspiciousBytes = std::size_t{1} << 18U;
  return outcome.flooded || (outcome.timed_out && outcome.output_bytes > kSuspiciousBytes);
}

// The simulator says where the program was, if it can. On a GPU, or under a signal handler of the
// program's own, nothing does.
void explain_timeout(Run& run, double time_limit) {
  if (!run.outcome.timed_out || run.has(FindingId::kEndlessKernel)) return;
  const auto placed = std::ranges::find(run.findings, FindingId::kTimeout, &Finding::id);
  Diagnosis& timeout = placed != run.findings.end()
                           ? *placed
                           : add_error(run, FindingId::kTimeout, evidence::Overtime{});
  timeout.time_limit = time_limit;
}

// What a program still held when it was cut short is no leak.
void drop_leaks_at_exit(Run& run) {
  std::erase_if(run.findings, [](const Finding& finding) {
    return finding.id == FindingId::kLeak && finding.severity != Severity::kError;
  });
}

// An allocation past the simulator's limit returns an error, as on a GPU that is full. What goes
// wrong after that may well go right on a GPU with more memory.
void blame_want_of_memory(Run& run, bool has_failed) {
  const auto refusal = std::ranges::find_if(run.findings, [](const Finding& finding) {
    return finding.id == FindingId::kLimit && finding.severity == Severity::kWarning;
  });
  if (refusal == run.findings.end() || !has_failed) return;
  refusal->severity = Severity::kError;
  run.findings.erase(refusal + 1, run.findings.end());
}

// The program was killed for that, so nothing else about its end means anything.
bool explain_failed_device(Run& run) {
  const std::optional<Ending>& failure = run.outcome.companion_failure;
  if (failure)
    add_error(run, FindingId::kUnsupported,
              evidence::DeviceFailed{failure->signal, failure->status});
  return failure.has_value();
}

}  // namespace

void explain_end_of_cases(Run& run, double time_limit) {
  const Outcome& outcome = run.outcome;
  drop_leaks_at_exit(run);
  if (explain_failed_device(run)) return;
  blame_want_of_memory(run, true);
  if (is_flood(outcome)) {
    add_error(run, FindingId::kOutputFlood, evidence::OutputFlood{outcome.output_bytes});
  } else {
    explain_timeout(run, time_limit);
  }
  if (run.has_error()) return;
  if (outcome.signal != 0) {
    add_error(run, FindingId::kHostCrash, evidence::Killed{run.outcome.signal});
  } else if (!run.all_cases_ran || outcome.status != 0) {
    const auto when =
        run.all_cases_ran ? evidence::Exited::kAfterCases : evidence::Exited::kBeforeCasesEnded;
    add_error(run, FindingId::kEarlyExit, evidence::Exited{when, outcome.status});
  }
}

void explain_end_of_program(Run& run, double time_limit) {
  if (explain_failed_device(run)) return;
  blame_want_of_memory(run, run.has_error() || !run.outcome.succeeded());
  if (run.outcome.succeeded()) return;
  drop_leaks_at_exit(run);
  explain_timeout(run, time_limit);
  if (run.has_error()) return;
  if (run.outcome.signal != 0) {
    add_error(run, FindingId::kHostCrash, evidence::Killed{run.outcome.signal});
  } else {
    add_error(run, FindingId::kProgramFailed, evidence::Exited{.status = run.outcome.status});
  }
}

}  // namespace warpschool
