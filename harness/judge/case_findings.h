// From a run and the reference's run to findings, and to which cases have passed.
#pragma once

#include <string>
#include <vector>

#include "course/manifest.h"
#include "judge/verdict.h"
#include "runner/run.h"

namespace warpschool {

using Findings = std::vector<Diagnosis>;

// One case, as the answer and as the reference ran it.
struct CasePair {
  const CaseRun& answer;
  const CaseRun& reference;
};

// Whether the reference leaves room for following the data of an answer that does more.
bool is_traceable(const CaseRun& reference);

// The reference's cases in which the device has traced the outputs of both runs.
std::vector<CasePair> traced_cases(const Run& answer, const Run& reference);

double measure_of(const CaseRun& run, Measure::Kind kind);

// Null if there is none.
const Diagnosis* first_error(const Findings& findings);

// The run's own findings, and a wrong result for each of the reference's cases that has one.
Findings findings_of(const Run& answer, const Run& reference);

// What goes wrong in optimised code, apart from what the debug build has shown already.
Findings errors_when_optimised(const Run& optimised, const Run& reference, const Findings& known);

// A case passes if it does in every run that is marked.
void mark_cases(const Manifest& manifest, Verdict& verdict, const Findings& findings,
                const Run& answer, const Run& reference);

// One wrong result is shown: the first, with the pattern of a later one if it shows none itself.
void keep_one_wrong_result(Findings& findings);

// Throws an Error unless this run of one of the lesson's own files can serve as a reference.
void require_sound(const Run& run, const std::string& file);

}  // namespace warpschool
