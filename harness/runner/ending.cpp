// An exit or a crash after an error is its consequence, and is not reported again.
#include "runner/ending.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "os/error.h"

namespace warpschool {
namespace {

void add_error(Run& run, const char* id, std::string message, std::string help = "") {
  const bool in_case = !run.cases.empty() && !run.cases.back().complete;
  Diagnosis diagnosis{{id, Severity::kError, std::move(message)},
                      in_case ? run.cases.back().name : ""};
  if (!help.empty()) diagnosis.remarks.push_back({"help", std::move(help)});
  run.findings.push_back(std::move(diagnosis));
}

void add_crash(Run& run) {
  const int signal = run.outcome.signal;
  add_error(
      run, "host-crash",
      fmt::format("the program was ended by signal {} ({})", signal, strsignal(signal)),
      signal == SIGKILL ? "the system does this to a program that takes too much memory" : "");
}

// An endless loop of slow prints can run out of time before it reaches the cap.
bool is_flood(const Outcome& outcome) {
  constexpr std::size_t kSuspiciousBytes = std::size_t{1} << 18U;
  return outcome.flooded || (outcome.timed_out && outcome.output_bytes > kSuspiciousBytes);
}

// The simulator says where the program was, if it can. On a GPU, or under a signal handler of the
// program's own, nothing does.
void explain_timeout(Run& run, double time_limit) {
  if (!run.outcome.timed_out || run.has("endless-kernel")) return;
  const std::string allowed = counted(static_cast<std::size_t>(std::lround(time_limit)), "second");
  const auto placed = std::ranges::find(run.findings, "timeout", &Finding::id);
  if (placed != run.findings.end()) {
    placed->remarks.push_back({"note", "the time limit is " + allowed});
  } else {
    add_error(run, "timeout", "the program did not finish within " + allowed,
              "unless it is only long, look for a loop or a wait that never ends");
  }
}

// What a program still held when it was cut short is no leak.
void drop_leaks_at_exit(Run& run) {
  std::erase_if(run.findings, [](const Finding& finding) {
    return finding.id == "leak" && finding.severity != Severity::kError;
  });
}

}  // namespace

void explain_end_of_cases(Run& run, double time_limit) {
  const Outcome& outcome = run.outcome;
  drop_leaks_at_exit(run);
  if (is_flood(outcome)) {
    add_error(run, "output-flood",
              fmt::format("the program was stopped after printing {} bytes", outcome.output_bytes),
              "look for a print in a loop that never ends, or print from one thread only");
  } else {
    explain_timeout(run, time_limit);
  }
  if (run.has_error()) return;
  if (outcome.signal != 0) {
    add_crash(run);
  } else if (!run.all_cases_ran || outcome.status != 0) {
    add_error(run, "early-exit",
              fmt::format("the program exited with status {} {}", outcome.status,
                          run.all_cases_ran ? "after its cases" : "before its cases were done"),
              "the lesson's function must return to its caller");
  }
}

void explain_end_of_program(Run& run, double time_limit) {
  if (run.outcome.succeeded()) return;
  drop_leaks_at_exit(run);
  explain_timeout(run, time_limit);
  if (run.has_error()) return;
  if (run.outcome.signal != 0) {
    add_crash(run);
  } else {
    add_error(run, "program-failed",
              fmt::format("the program exited with status {}", run.outcome.status));
  }
}

}  // namespace warpschool
