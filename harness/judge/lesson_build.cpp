// An answer may come under any name, so its copy is always called exercise.cu.
#include "judge/lesson_build.h"

#include "course/lexer.h"
#include "judge/source_checks.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "os/pattern.h"
#include "report/wording/wording.h"
#include "toolchain/architecture.h"
#include "toolchain/cache.h"
#include "toolchain/clash.h"
#include "toolchain/confinement.h"
#include "toolchain/diagnostics.h"
#include "toolchain/includes.h"
#include "toolchain/link.h"
#include "toolchain/ptxas.h"
#include "toolchain/registers.h"

namespace warpschool {
namespace {

// It adds <functional> to every file, which doubles the time of a check. So only files that need it
// get it.
constexpr const char* kLambdaOption = "--extended-lambda";

// A guess that saves a failed compilation. What it misses, nvcc asks for.
bool seems_to_have_device_lambda(const std::string& text) {
  const std::string code = without_spaces(strip_to_code(text).text);
  return contains(code, "]__device__") || contains(code, "]__host__");
}

// nvcc puts a hash of the source's folder into the names of an unnamed namespace.
std::string with_names_of(const std::string& model, const std::string& ptx) {
  static const Pattern kHash(R"(_([0-9a-f]{8})_11_exercise_cu)");
  const std::optional<Match> wanted = kHash.search(model);
  const std::optional<Match> found = kHash.search(ptx);
  return wanted && found ? replace_all(ptx, found->groups[0], wanted->groups[0]) : ptx;
}

}  // namespace

fs::path withheld_object(fs::path source, const Target& target) {
  if (!target.simulated()) return source.replace_extension(".gpu.o");
  return source.replace_extension(target.optimised ? ".optimised.o" : ".sim.o");
}

Target target_for(const Manifest& manifest, Target target) {
  if (!manifest.is_for_hopper) return target;
  target.simulated_architecture = "90a";
  if (!target.simulated()) target.gpu_architecture = "sm_90a";
  return target;
}

LessonBuild::LessonBuild(const Toolchain& toolchain, const Source& source, Target target,
                         Language language, Strings nvcc_flags)
    : toolchain_(toolchain),
      origin_(source.path),
      file_{display_path(source.path), source.text},
      target_(std::move(target)),
      language_(language),
      nvcc_flags_(std::move(nvcc_flags)),
      copy_name_(language == Language::kCuda ? "exercise.cu" : "host.cpp"),
      files_(scratch_.path()) {
  files_.add(copy_name_, file_);
  if (seems_to_have_device_lambda(file_.text)) nvcc_flags_.emplace_back(kLambdaOption);
}

Built LessonBuild::compile_file(bool with_blanks) {
  Compilation call = lesson_compilation(toolchain_, scratch_, copy_name_,
                                        {origin_, file_.text, with_blanks, nvcc_flags_}, target_);
  call.needs_only_ptx = needs_only_ptx_;
  call.shared_source = shared_source_;
  if (!trusted_) confine(toolchain_, call.command, scratch_.path());
  Built built = trusted_ ? compile_cached(call) : compile(call);
  if (built.succeeded || !contains(built.log, kLambdaOption) ||
      is_one_of(kLambdaOption, nvcc_flags_))
    return built;
  nvcc_flags_.emplace_back(kLambdaOption);
  return compile_file(with_blanks);
}

std::optional<Diagnosis> LessonBuild::compile_answer(bool with_blanks) {
  trusted_ = !toolchain_.sandboxed();
  Built built = compile_file(with_blanks);
  if (!built.succeeded) throw_if_clash(toolchain_, built.log);
  if (with_blanks) {
    const fs::path own = real_path(toolchain_.lesson_headers());
    std::erase_if(built.included, [&](const std::string& path) { return is_inside(path, own); });
  }
  if (const std::optional<fs::path> foreign = first_foreign_file(toolchain_, built.included)) {
    return forbidden_include(*foreign, file_);
  }
  if (!built.succeeded) return Diagnosis{compile_failure(built, files_)};
  object_ = built.file;
  return std::nullopt;
}

std::optional<Diagnosis> LessonBuild::refusal_for_gpu() const {
  const std::optional<Site> objection = ptxas_objection(toolchain_, object_, target_);
  if (!objection) return std::nullopt;
  LessonBuild real(toolchain_, {origin_, file_.text}, target_.on_real_gpu(), language_,
                   nvcc_flags_);
  std::optional<Diagnosis> refusal = real.compile_answer();
  if (refusal && refusal->sites.empty() && objection->line != 0) {
    refusal->sites.push_back({objection->role, file_.name, objection->line});
  }
  return refusal;
}

Strings LessonBuild::compile_device_half() {
  needs_only_ptx_ = true;
  return compile_answer() ? Strings{} : embedded_ptx(read_file(object_));
}

const fs::path& LessonBuild::compile_own() {
  if (const fs::path ready = withheld_object(origin_, target_); !fs::exists(origin_)) {
    write_file(object_ = scratch_.path() / ready.filename(), read_file(ready));
    return object_;
  }
  const Built built = compile_file(false);
  if (!built.succeeded) {
    throw_if_clash(toolchain_, built.log);
    const Diagnosis failure{compile_failure(built, files_)};
    throw Error("{}:{}: the lesson's own file does not compile: {}", file_.name,
                failure.sites.empty() ? 1 : failure.sites[0].line, wording_of(failure).message);
  }
  return object_ = built.file;
}

SuppliedObject LessonBuild::object_of_used(const Lesson& used) const {
  LessonBuild build(toolchain_, used.reference(), target_, Language::kCuda,
                    used.manifest.nvcc_flags);
  std::string object = read_file(build.compile_own());
  if (!target_.simulated()) return {std::move(object)};
  // It was compiled under the answer's name, and its lines must not be taken for the answer's. A
  // hand-out has only the object, so the name is changed there, to one of the same length.
  return without_ptx(replace_all(std::move(object), copy_name_, "supplied.cu"));
}

Strings LessonBuild::modules() const {
  Strings all = embedded_ptx(read_file(object_));
  for (const SuppliedModule& supplied : supplied_modules_) all.push_back(supplied.ptx);
  return all;
}

std::optional<Diagnosis> LessonBuild::link(const fs::path& cases_object) {
  // A confined linker sees this folder alone.
  const fs::path cases = scratch_.path() / "cases.o";
  fs::copy_file(cases_object, cases, fs::copy_options::overwrite_existing);
  std::vector<Background<SuppliedObject>> used;
  for (const Lesson& lesson : lesson_ == nullptr ? std::vector<Lesson>{} : lesson_->used_lessons())
    used.push_back(in_background_with_us([this, lesson] { return object_of_used(lesson); }));
  Strings objects = {object_, cases};
  supplied_modules_.clear();
  for (const Background<SuppliedObject>& each : used) {
    const SuppliedObject& supplied = each.get();
    objects.push_back(scratch_.path() / fmt::format("supplied-{}.o", objects.size()));
    write_file(objects.back(), supplied.bytes);
    std::ranges::copy(supplied.modules, std::back_inserter(supplied_modules_));
  }
  const Built built =
      (trusted_ ? link_cached : link_lesson)(toolchain_, scratch_, objects, target_);
  program_ = built.file;
  if (built.succeeded) return std::nullopt;
  Diagnosis failure{link_failure(built.log, files_, target_)};
  if (failure.id == FindingId::kCompileError && failure.sites.empty()) {
    failure.circumstances.push_back(Circumstance::kLessonCallsByName);
  }
  return failure;
}

Run LessonBuild::run(CaseOptions options) {
  options.target = target_;
  options.host_only = language_ == Language::kHost;
  options.supplied_modules = supplied_modules_;
  if (lesson_ == nullptr) return run_cases(toolchain_, program_, options, files_);
  const Manifest& manifest = lesson_->manifest;
  options.starts_blocks_in_any_order = manifest.starts_blocks_in_any_order;
  Run run = run_cases(toolchain_, program_, options, files_);
  for (Diagnosis& finding : run.findings) {
    if (std::ranges::count(manifest.errors, finding.id) != 0) finding.severity = Severity::kError;
  }
  return run;
}

// Only add_medium calls this function of the runner's. A hand-out may have no text to search.
bool LessonBuild::has_medium_case() const {
  return contains(read_file(scratch_.path() / "cases.o"), "wants_medium");
}

Run LessonBuild::predict(CasePrediction prediction, unsigned architecture, CaseOptions options) {
  Strings timed = modules();
  if (Strings& ptx = prediction.optimised_ptx; !ptx.empty()) {
    timed = {with_names_of(join(timed, ""), ptx.front())};
    if (std::exchange(ptx, timed) != timed) prediction.find_resources = nullptr;
  }
  // ptxas works while the case makes its inputs.
  Background<Assembled> assembled;
  if (!prediction.find_resources) {
    assembled = in_background_with_us(
        [&] { return assemble(toolchain_, timed, as_on_card(target_, architecture)); });
    prediction.find_resources = [&] { return assembled.get().resources; };
  }
  prediction.timing.use = Predicting::kForProfile;
  options.prediction = std::move(prediction);
  return run(std::move(options));
}

Listing LessonBuild::listing(unsigned architecture) {
  return listing_of(toolchain_, object_, as_on_card(target_, architecture), files_);
}

void LessonBuild::add_registers(Run& run) const {
  const Resources resources = assemble(toolchain_, modules(), target_).resources;
  for (CaseRun& current : run.cases) {
    for (KernelCounters& kernel : current.kernels) warpschool::add_registers(resources, kernel);
  }
}

}  // namespace warpschool
