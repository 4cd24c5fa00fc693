// The answer is set beside the solution here, so that a mark stays small.
#include "grade/review/compiled.h"

#include <algorithm>

#include "grade/review/probes.h"
#include "judge/lesson_build.h"
#include "os/hash.h"
#include "os/unicode.h"

namespace warpschool {

ObjectFile solutions_object(const Toolchain& toolchain, const Lesson& lesson) {
  LessonBuild build(toolchain, lesson.reference(), target_for(lesson.manifest, {}), Language::kCuda,
                    lesson.manifest.nvcc_flags);
  return read_object_file(read_file(build.compile_own()));
}

Mark::Compiled summary_of(const ObjectFile& answer, const ObjectFile& solution) {
  constexpr std::size_t kMostProbes = 20;
  Mark::Compiled summary{.shows_calls = shows_own_calls(answer)};
  std::ranges::set_difference(probes_in(answer), probes_in(solution),
                              std::back_inserter(summary.probes));
  if (summary.probes.size() > kMostProbes) summary.probes.resize(kMostProbes);
  for (std::string& probe : summary.probes) probe = printable(probe);
  if (answer.kernels.empty()) return summary;
  summary.kernels = content_hash(join({answer.kernels.begin(), answer.kernels.end()}, ""));
  summary.has_solutions_kernels =
      !solution.kernels.empty() && std::ranges::includes(answer.kernels, solution.kernels);
  return summary;
}

}  // namespace warpschool
