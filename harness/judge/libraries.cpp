// A required library must take a quarter of the share that it has in the reference, so that one
// call beside a hand-written answer does not pass.
#include "judge/libraries.h"

#include <algorithm>

namespace warpschool {

bool uses_libraries(const Run& run) {
  return std::ranges::any_of(
      run.cases, [](const CaseRun& each) { return measure_of(each, Measure::kLibraryWork) > 0; });
}

std::optional<Diagnosis> find_wrong_library_use(Libraries policy, const Run& answer,
                                                const Run& reference) {
  struct Share {
    double library = 0;
    double all = 0;

    void add(const CaseRun& run) {
      library += measure_of(run, Measure::kLibraryWork);
      all += measure_of(run, Measure::kWork);
    }
    [[nodiscard]] double value() const { return library / std::max(all, 1.0); }
  };
  Share found;
  Share model;
  std::string last_case;
  for (const CasePair& pair : traced_cases(answer, reference)) {
    found.add(pair.answer);
    model.add(pair.reference);
    last_case = pair.reference.name;
  }
  const bool is_forbidden = policy == Libraries::kForbidden;
  const bool is_wrong = is_forbidden
                            ? found.library > 0
                            : policy == Libraries::kRequired && 4 * found.value() < model.value();
  if (!is_wrong) return std::nullopt;
  return {
      {{FindingId::kLibraryUse, evidence::LibraryUse{is_forbidden, found.value(), model.value()}},
       last_case}};
}

}  // namespace warpschool
