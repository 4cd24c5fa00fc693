// One source built into a lesson's program for one device, in a folder of its own.
#pragma once

#include <cstdint>
#include <optional>

#include "course/lesson.h"
#include "course/source.h"
#include "judge/supplied_object.h"
#include "runner/run.h"
#include "toolchain/compile.h"
#include "toolchain/listing.h"

namespace warpschool {

enum class Language : std::uint8_t { kCuda, kHost };

// Where a hand-out has the object file that stands in for `source`.
fs::path withheld_object(fs::path source, const Target& target);

// With the architecture that the lesson asks for.
Target target_for(const Manifest& manifest, Target target);

class LessonBuild {
 public:
  LessonBuild(const Toolchain& toolchain, const Source& source, Target target,
              Language language = Language::kCuda, Strings nvcc_flags = {});

  // The steps for a learner's file, in order. Each returns what stopped it.
  std::optional<Diagnosis> compile_answer(bool with_blanks = false);
  std::optional<Diagnosis> link(const fs::path& cases_object);

  // After compile_answer() for the simulator: why no GPU could be given this code, if that is so.
  // It may run beside the link and the runs.
  std::optional<Diagnosis> refusal_for_gpu() const;

  // In the place of all those steps: the PTX alone, if the file compiles.
  Strings compile_device_half();
  // For a debug build, and for the one that takes that step beside it. It must outlive both.
  void share(SharedSource& source) { shared_source_ = &source; }

  // For one of the lesson's own files: cached, and an Error if it does not compile.
  const fs::path& compile_own();

  // It is then linked with the references that the lesson uses, and its runs are as strict as the
  // lesson asks. That must outlive this.
  void hold_to(const Lesson& lesson) { lesson_ = &lesson; }
  // The options' target is this build's own.
  Run run(CaseOptions options);
  // Asks ptxas about the kernels of a run.
  void add_registers(Run& run) const;

  // After link(): all the PTX that the program loads.
  Strings modules() const;
  // After link(): whether the cases call Cases::add_medium.
  bool has_medium_case() const;
  // Runs the cases of that size through the timing model. A build that is not optimised itself
  // needs the PTX of one that is. ptxas is asked, unless `prediction` has a way to find resources.
  Run predict(CasePrediction prediction, unsigned architecture, CaseOptions options);
  // Of this source alone, and of no reference that it is linked with.
  Listing listing(unsigned architecture);

  const Target& target() const { return target_; }
  const fs::path& program() const { return program_; }
  const UserFile& file() const { return file_; }
  const fs::path& object() const { return object_; }

 private:
  Built compile_file(bool with_blanks);
  SuppliedObject object_of_used(const Lesson& used) const;

  const Toolchain& toolchain_;
  const Lesson* lesson_ = nullptr;
  fs::path origin_;
  UserFile file_;
  Target target_;
  Language language_;
  Strings nvcc_flags_;
  Scratch scratch_;
  std::string copy_name_;
  UserFiles files_;
  bool trusted_ = true;  // what is not stays out of the cache
  bool needs_only_ptx_ = false;
  SharedSource* shared_source_ = nullptr;
  fs::path object_;
  fs::path program_;
  std::vector<SuppliedModule> supplied_modules_;
};

}  // namespace warpschool
