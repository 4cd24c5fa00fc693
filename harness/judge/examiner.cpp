// The order of a check: the text, the compiler, the simulator, any stars, then the GPU. Within a
// run, what the checkers saw comes before the wrong result that follows from it, and the lesson's
// rules are only applied to an answer that is otherwise right.
#include "judge/examiner.h"

#include <algorithm>

#include "judge/arch_on_host.h"
#include "judge/case_findings.h"
#include "judge/credit.h"
#include "judge/images.h"
#include "judge/libraries.h"
#include "judge/live_rules.h"
#include "judge/old_card.h"
#include "judge/other_orders.h"
#include "judge/parallelism.h"
#include "judge/provenance.h"
#include "judge/rating.h"
#include "judge/rules.h"
#include "judge/source_checks.h"
#include "judge/speed.h"
#include "os/cores.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "report/wording/wording.h"
#include "toolchain/ptxas.h"
#include "toolchain/shared_source.h"

namespace warpschool {
namespace {

constexpr double kAnswerSeconds = 5;
// A challenge takes any method, and some are far slower to simulate than the reference's.
constexpr double kChallengeSeconds = 30;
constexpr double kReferenceSeconds = 60;
// On a machine where even the reference is slow, the limits grow with it.
constexpr double kTimesTheReference = 5;

double time_limit(double seconds, const Run& reference) {
  return std::max(seconds, kTimesTheReference * reference.outcome.seconds);
}

void add_all(Findings& findings, const Findings& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

template <class Wanted>
Run only_cases(const Run& reference, Wanted is_wanted) {
  Run part{.outcome = reference.outcome};
  std::ranges::copy_if(reference.cases, std::back_inserter(part.cases), is_wanted);
  return part;
}

bool is_fit_for_gpu(const Findings& findings) {
  return std::ranges::none_of(findings, [](const Finding& finding) {
    return policy_of(finding.id).has(FindingPolicy::kKeptFromGpu);
  });
}

bool results_may_be_right(const Findings& findings) {
  const Diagnosis* error = first_error(findings);
  return error == nullptr || policy_of(error->id).has(FindingPolicy::kResultsMayBeRight);
}

void note_gpu_pass(Findings& findings) {
  const auto error = std::ranges::find(findings, Severity::kError, &Finding::severity);
  if (error == findings.end() || policy_of(error->id).has(FindingPolicy::kJudgesResult)) return;
  error->circumstances.push_back(Circumstance::kGpuResultsWereRight);
}

void build_own(LessonBuild& build, const Background<fs::path>& cases) {
  build.compile_own();
  const fs::path& cases_object = cases.get();
  if (const std::optional<Diagnosis> failure = build.link(cases_object)) {
    throw Error("{} does not link with the cases: {}", build.file().name,
                wording_of(*failure).message);
  }
}

Run run_own(LessonBuild& build, std::uint64_t seed, bool large_cases = false) {
  Run run = build.run({.seed = seed, .seconds = kReferenceSeconds, .large_cases = large_cases});
  require_sound(run, build.file().name);
  return run;
}

Device fit_for(const Manifest& manifest, Device device) {
  constexpr int kHopper = 90;
  if (device.gpu && manifest.is_for_hopper && device.gpu->capability != kHopper)
    return {.why_no_gpu = fmt::format(
                "this lesson needs a Hopper card, such as an H100, and the {} is not one",
                device.gpu->name)};
  const int needed = manifest.compute_capability;
  if (!device.gpu || device.gpu->capability >= needed) return device;
  return {.why_no_gpu =
              fmt::format("this lesson needs compute capability {}.{}, and the {} is older",
                          needed / 10, needed % 10, device.gpu->name)};
}

}  // namespace

Examiner::Examiner(const Toolchain& toolchain, const Lesson& lesson, Device device,
                   std::uint64_t seed)
    : toolchain_(toolchain),
      lesson_(lesson),
      device_(fit_for(lesson.manifest, std::move(device))),
      seed_(seed) {}

std::unique_ptr<LessonBuild> Examiner::build_of(const Source& source, const Target& target) const {
  auto build =
      std::make_unique<LessonBuild>(toolchain_, source, target_for(lesson_.manifest, target),
                                    Language::kCuda, lesson_.manifest.nvcc_flags);
  build->hold_to(lesson_);
  return build;
}

Run Examiner::run_optimised(LessonBuild& build, double seconds, const Run* reference) const {
  Run run = build.run({.seed = seed_, .seconds = seconds, .reference = reference});
  if (needs_registers(lesson_.manifest.rules)) build.add_registers(run);
  return run;
}

void Examiner::start_baselines() {
  if (cases_) return;
  cases_ = std::make_unique<LessonBuild>(toolchain_, read_source(lesson_.cases()), Target{},
                                         Language::kHost);
  cases_object_ = in_background([this] { return cases_->compile_own(); });
  const auto start = [this](const Target& target) {
    return in_background([this, target] { return make_baseline(target); });
  };
  on_simulator_ = start({});
  if (device_.gpu) on_gpu_ = start(device_.gpu->target);
  if (!lesson_.manifest.stars) return;
  rated_.emplace([this] { return run_reference_for_stars(*optimised_reference(), seed_); });
}

std::unique_ptr<LessonBuild> Examiner::optimised_reference() const {
  auto build = build_of(lesson_.reference(), {.optimised = true});
  build_own(*build, cases_object_);
  return build;
}

void Examiner::require_sound_lesson() {
  start_baselines();
  on_simulator_.get();
  if (rated_) rated_->get();
}

std::string Examiner::case_too_large_to_trace() const {
  const std::vector<CaseRun>& cases = on_simulator_.get().run.cases;
  const auto found = std::ranges::find_if_not(cases, is_traceable);
  return found == cases.end() ? "" : found->name;
}

bool Examiner::only_predicts() const {
  return predicts_ && lesson_.manifest.predicts_time && !needs_counters(lesson_.manifest.rules);
}

Examiner::Baseline Examiner::make_baseline(const Target& target) const {
  const Source solution = lesson_.reference();
  auto build = build_of(solution, target);
  build_own(*build, cases_object_);
  // The answer is being compiled, and needs this run only after that.
  wait_for_a_free_core();
  Run run = run_own(*build, seed_, !target.simulated());
  std::optional<PredictedCase> predicted;
  if (target.simulated() && needs_counters(lesson_.manifest.rules)) {
    const auto optimised = optimised_reference();
    const Run counted = run_optimised(*optimised, kReferenceSeconds);
    require_sound(counted, optimised->file().name);
    add_counters(run, counted);
    if (predicts_) predicted = predict_medium_case(toolchain_, *optimised);
  } else if (target.simulated() && only_predicts()) {
    // As for an answer, only the PTX is needed. The answer's run would wait for a link.
    const std::string object = read_file(build_of(solution, {.optimised = true})->compile_own());
    predicted = predict_medium_case(toolchain_, *build, embedded_ptx(object));
  }
  if (target.simulated()) require_live_rules(toolchain_, lesson_, run);
  return {std::move(build), std::move(run), predicted};
}

// A GPU on which even the reference fails is busy, broken or too old, and not the learner's fault.
const Examiner::Baseline* Examiner::gpu_baseline(Verdict& verdict) const try {
  return &on_gpu_.get();
} catch (const Error& error) {
  const std::string reason =
      fmt::format("the reference does not work on the {} ({})", device_.gpu->name, error.what());
  if (device_.gpu_required) throw Error("{}", reason);
  verdict.device = {.why_no_gpu = reason};
  return nullptr;
}

Findings Examiner::faults_of_method(const Run& run, const Run& reference) const {
  const Manifest& manifest = lesson_.manifest;
  Libraries libraries = manifest.libraries;
  if (libraries == Libraries::kAsReference)
    libraries =
        uses_libraries(on_simulator_.get().run) ? Libraries::kAllowed : Libraries::kForbidden;
  const std::optional<Diagnosis> library_use = find_wrong_library_use(libraries, run, reference);
  // The rules would only describe the library's own code.
  if (library_use && libraries == Libraries::kForbidden) return {*library_use};
  Findings findings = apply_rules(manifest.rules, run, reference);
  if (library_use) findings.push_back(*library_use);
  if (!manifest.is_parallel) return findings;
  if (std::optional<Diagnosis> serial = find_serial_work(run, reference))
    findings.push_back(*serial);
  return findings;
}

void Examiner::judge_on_simulator(LessonBuild& build, const Background<Run>& optimised,
                                  Verdict& verdict) {
  const Run& reference = on_simulator_.get().run;
  const double seconds = time_limit(rated_ ? kChallengeSeconds : kAnswerSeconds, reference);
  Run run = build.run({.seed = seed_, .seconds = seconds, .reference = &reference});
  verdict.findings = findings_of(run, reference);
  mark_cases(lesson_.manifest, verdict, verdict.findings, run, reference);

  // Where cases earn points, those still clean get the later tests even after an error. Otherwise
  // one case failed on purpose would get the others past them.
  Run clean;
  bool is_hosts = false;
  const auto has_more_to_test = [&] {
    clean = only_cases(reference, [&](const CaseRun& model) {
      return std::ranges::find(verdict.cases, model.name, &CaseVerdict::name)->earns;
    });
    return !clean.cases.empty() && !is_hosts &&
           (counts_cases_ || first_error(verdict.findings) == nullptr);
  };
  const auto note = [&](const Findings& findings, const Run& tested) {
    mark_cases(lesson_.manifest, verdict, findings, tested, clean);
    add_all(verdict.findings, findings);
  };
  const auto look_for_host_work = [&](const Run& tested) {
    const std::optional<Diagnosis> host_work = find_host_work(tested, clean);
    if (host_work) note({*host_work}, Run{});
    is_hosts = host_work.has_value();
  };
  // Blocks that wait for earlier ones take longer in another order.
  const auto run_in = [&](Order order) {
    return build.run(
        {.seed = seed_, .seconds = 2 * seconds, .order = order, .reference = &reference});
  };
  if (has_more_to_test()) look_for_host_work(run);
  if (has_more_to_test()) note(errors_in_other_orders(run, clean, run_in), run);
  if (optimised.valid() && has_more_to_test()) {
    const Run& counted = optimised.get();
    note(errors_when_optimised(counted, clean, verdict.findings), counted);
    if (has_more_to_test()) look_for_host_work(counted);
    add_counters(run, counted);
  }
  if (first_error(verdict.findings) == nullptr)
    show_counters(lesson_.manifest.rules, run, reference, verdict);
  if (has_more_to_test()) note(faults_of_method(run, clean), run);

  for (CaseVerdict& each : verdict.cases) {
    if (const CaseRun* current = run.completed(each.name)) each.measures = current->measures;
  }
  verdict.output = run.outcome.output;
  show_images(run, reference, verdict);
  if (!traces_) return;
  verdict.trace = build.run({.seed = seed_, .seconds = 2 * seconds, .traced = true}).trace;
}

void Examiner::show_images(const Run& run, const Run& reference, Verdict& verdict) const {
  if (auto images = images_of(lesson_.manifest.image, run, reference))
    verdict.images = std::move(images);
}

void Examiner::rate(LessonBuild& optimised, Verdict& verdict) {
  const StarTiers& tiers = *lesson_.manifest.stars;
  const Run& reference = rated_->get();
  const Run run = run_answer_for_stars(optimised, seed_, tiers, reference);
  verdict.rating = rating_of(tiers, run, reference);
  if (run.has_incomplete_outputs) return;
  Findings errors = errors_in_rated_case(run, reference);
  if (errors.empty() && leaves_state(run))
    errors = errors_when_repeated(optimised, *optimised_reference(), seed_);
  mark_cases(lesson_.manifest, verdict, errors, run, reference);
  add_all(verdict.findings, errors);
  show_images(run, reference, verdict);
}

void Examiner::judge_on_gpu(LessonBuild& build, const Baseline& baseline, Verdict& verdict) const {
  // A large case has nothing to add about an answer that is wrong in a small one.
  const bool large_cases = results_may_be_right(verdict.findings);
  // One that has passed on the simulator is likelier to be slow in a large case than stuck.
  const double seconds =
      first_error(verdict.findings) == nullptr ? kReferenceSeconds : kAnswerSeconds;
  const Run run = build.run({.seed = seed_,
                             .seconds = time_limit(seconds, baseline.run),
                             .large_cases = large_cases,
                             .reference = &baseline.run});
  const Run small = only_cases(baseline.run, [](const CaseRun& model) { return !model.large; });
  const Run& reference = large_cases ? baseline.run : small;
  Findings findings = findings_of(run, reference);
  mark_cases(lesson_.manifest, verdict, findings, run, reference);
  const Diagnosis* error = first_error(findings);
  verdict.gpu_alone = error == nullptr ? "pass" : name_of(error->id);
  if (error == nullptr) {
    note_gpu_pass(verdict.findings);
    verdict.timings = timings_of(run, baseline.run);
    if (verdict.rating && verdict.rating->awaits_gpu && !verdict.timings.empty())
      rate_by_measured_time(*verdict.rating, verdict.timings.back());
  } else if (result_of(verdict.findings, true) != Result::kFail) {
    // The simulator's account of a failure is the better one, so the GPU's only stands in for it.
    for (Diagnosis& each : findings) each.circumstances.push_back(Circumstance::kSeenOnGpuOnly);
    verdict.findings.insert(verdict.findings.begin(), findings.begin(), findings.end());
  }
}

std::optional<Diagnosis> Examiner::compile_and_link(LessonBuild& build) const {
  const std::optional<Diagnosis> failure = build.compile_answer();
  return failure ? failure : build.link(cases_object_.get());
}

Run Examiner::count(LessonBuild& optimised, const std::optional<Diagnosis>& failure) const {
  if (failure) return Run{.findings = {*failure}};
  const Run& reference = on_simulator_.get().run;
  return run_optimised(optimised, time_limit(kAnswerSeconds, reference), &reference);
}

void Examiner::examine_on_simulator(const Source& answer, Verdict& verdict) {
  SharedSource preprocessed;
  const auto build = build_of(answer, {});
  const auto optimised = build_of(answer, {.optimised = true});
  Background<std::optional<Diagnosis>> optimised_failure;
  Background<Run> counted;
  Background<Strings> timed_ptx;  // none if there is no time to predict
  if (needs_counters(lesson_.manifest.rules)) {
    optimised_failure = in_background_with_us([&] { return compile_and_link(*optimised); });
    counted = in_background_with_us(
        [&, optimised_failure] { return count(*optimised, optimised_failure.get()); });
    timed_ptx = in_background_with_us([&, optimised_failure] {
      const bool is_timed = predicts_ && !optimised_failure.get() && optimised->has_medium_case();
      return is_timed ? optimised->modules() : Strings{};
    });
  } else if (only_predicts()) {
    build->share(preprocessed);
    optimised->share(preprocessed);
    timed_ptx = in_background_with_us([&] { return optimised->compile_device_half(); });
  }
  Background<Assembled> assembled;
  if (timed_ptx.valid()) {
    assembled = in_background_with_us([&, timed_ptx] {
      return assemble_for_prediction(toolchain_, timed_ptx.get(), optimised->target());
    });
  }
  const auto predict = [&]() -> std::optional<PredictedCase> {
    if (!timed_ptx.valid() || timed_ptx.get().empty()) return std::nullopt;
    const auto find_resources = [&] { return assembled.get().resources; };
    return counted.valid()
               ? predict_medium_case(toolchain_, *optimised, {}, find_resources)
               : predict_medium_case(toolchain_, *build, timed_ptx.get(), find_resources);
  };

  Verdict judged = verdict;
  std::optional<Diagnosis> failure = build->compile_answer();
  if (!failure) {
    if (look_) look_(build->object());
    auto refusal = in_background_with_us([&] {
      // Optimised code that ptxas has accepted settles the question, and saves a second run of it.
      const bool is_accepted = assembled.valid() && assembled.get().is_accepted;
      return is_accepted ? std::nullopt : build->refusal_for_gpu();
    });
    failure = build->link(cases_object_.get());
    if (!failure) {
      // It runs beside the check, and is given up if that finds the results wrong.
      Cancellable<std::optional<PredictedCase>> predicted(predict);
      judge_on_simulator(*build, counted, judged);
      // An answer that breaks a rule on speed has its time shown too: the rule is about that.
      const std::optional<PredictedCase>& reference = on_simulator_.get().predicted;
      if (reference && results_may_be_right(judged.findings)) {
        judged.predicted = predicted.get();
        if (judged.predicted) judged.predicted->reference_seconds = reference->seconds;
      }
    }
    if (const std::optional<Diagnosis>& refused = refusal.get()) failure = refused;
  }
  if (!failure) {
    verdict = std::move(judged);
    return;
  }
  verdict.findings = blanks_behind(*failure, build->file());
  if (verdict.findings.empty()) verdict.findings = {*failure};
  // If the reference fails too, the fault is the machine's, and this throws.
  on_simulator_.get();
}

void Examiner::examine(const Source& answer, Verdict& verdict) {
  start_baselines();
  std::unique_ptr<LessonBuild> native;
  Background<std::optional<Diagnosis>> native_failure;
  if (device_.gpu) {
    native = build_of(answer, device_.gpu->target);
    native_failure = in_background_with_us([&] { return compile_and_link(*native); });
  }
  std::unique_ptr<LessonBuild> optimised;
  Background<std::optional<Diagnosis>> optimised_failure;
  if (rated_) {
    optimised = build_of(answer, {.optimised = true});
    optimised_failure = in_background_with_us([&] { return compile_and_link(*optimised); });
  }
  examine_on_simulator(answer, verdict);
  if (rated_ && first_error(verdict.findings) == nullptr) {
    const std::optional<Diagnosis>& failure = optimised_failure.get();
    failure ? verdict.findings.push_back(*failure) : rate(*optimised, verdict);
  }
  if (!native || !is_fit_for_gpu(verdict.findings)) return;
  const std::optional<Diagnosis>& refused = native_failure.get();
  const std::string lack = what_card_lacks(*device_.gpu, answer.text, refused, verdict.cases);
  if (!lack.empty()) {
    verdict.device = {.why_no_gpu = lack};
    return;
  }
  const Baseline* baseline = gpu_baseline(verdict);
  if (baseline == nullptr) return;
  if (refused) {
    verdict.gpu_alone = name_of(refused->id);
    verdict.findings.push_back(*refused);
  } else {
    judge_on_gpu(*native, *baseline, verdict);
  }
}

Verdict Examiner::judge(const Source& answer) {
  const UserFile file{display_path(answer.path), answer.text};
  Verdict verdict{
      .lesson = CheckedLesson{lesson_.number, lesson_.manifest.title, lesson_.next_number,
                              file.name, !counts_cases_ && fs::exists(lesson_.walk_through())},
      .seed = seed_,
      .device = device_,
      .findings = check_before_compiling(file),
      .sources = {{file.name, file.text}}};
  if (verdict.findings.empty()) examine(answer, verdict);
  if (!verdict.cases.empty()) {
    add_all(verdict.findings, find_arch_on_host(file));
    add_all(verdict.findings, style_notes(lesson_.manifest.notes, file));
  }
  if (counts_cases_) verdict.credit = credit_for(lesson_.manifest, verdict);
  keep_one_wrong_result(verdict.findings);
  merge_and_rank(verdict.findings);
  add_advice(lesson_.manifest, verdict.findings);
  verdict.result = result_of(verdict.findings, true);
  if (verdict.result == Result::kPass) verdict.credit = 1;
  apply_stars(lesson_.manifest, verdict);
  return verdict;
}

Verdict Examiner::record(const Source& answer, Order order, const RecordingConfig& recording) {
  const UserFile file{display_path(answer.path), answer.text};
  Verdict verdict{
      .seed = seed_, .findings = check_before_compiling(file), .sources = {{file.name, file.text}}};
  const auto build = build_of(answer, {});
  if (verdict.findings.empty()) {
    start_baselines();
    if (const std::optional<Diagnosis> failure = compile_and_link(*build))
      verdict.findings = {*failure};
  }
  if (verdict.findings.empty()) {
    const Run& reference = on_simulator_.get().run;
    const Run run = build->run({.seed = seed_,
                                .seconds = time_limit(kChallengeSeconds, reference),
                                .order = order,
                                .reference = &reference,
                                .recording = recording});
    verdict.findings = findings_of(run, reference);
    mark_cases(lesson_.manifest, verdict, verdict.findings, run, reference);
    verdict.output = run.outcome.output;
  }
  keep_one_wrong_result(verdict.findings);
  merge_and_rank(verdict.findings);
  add_advice(lesson_.manifest, verdict.findings);
  verdict.result = result_of(verdict.findings, true);
  return verdict;
}

std::optional<OracleDifference> Examiner::compare_with_oracle(std::uint64_t seeds) {
  start_baselines();
  LessonBuild oracle(toolchain_, read_source(lesson_.oracle()), {}, Language::kHost);
  build_own(oracle, cases_object_);
  std::vector<const Baseline*> baselines = {&on_simulator_.get()};
  if (device_.gpu) baselines.push_back(&on_gpu_.get());
  // Starting a GPU is most of a run, so all seeds are first tried in one process. That fails for
  // a lesson whose last case leaves the device unusable.
  const CaseOptions together{.seed = seed_, .seconds = kReferenceSeconds, .seed_count = seeds};
  const auto agrees_throughout = [&, expected = seeds > 1 ? oracle.run(together)
                                                          : Run{}](const Baseline* each) {
    return expected.all_cases_ran &&
           first_error(findings_of(each->build->run(together), expected)) == nullptr;
  };
  if (std::ranges::all_of(baselines, agrees_throughout)) return std::nullopt;
  for (std::uint64_t seed = seed_; seed - seed_ < seeds; ++seed) {
    const Run expected = run_own(oracle, seed);
    for (const Baseline* baseline : baselines) {
      const Findings findings = seed == seed_
                                    ? findings_of(baseline->run, expected)
                                    : findings_of(run_own(*baseline->build, seed), expected);
      const Diagnosis* error = first_error(findings);
      if (error != nullptr) return {{*error, baseline != baselines[0], seed}};
    }
  }
  return std::nullopt;
}

std::optional<Diagnosis> Examiner::compare_rated_case_with_oracle() {
  start_baselines();
  if (!rated_) return std::nullopt;
  LessonBuild oracle(toolchain_, read_source(lesson_.oracle()), {}, Language::kHost);
  build_own(oracle, cases_object_);
  const Run expected = oracle.run({.seed = seed_,
                                   .seconds = kReferenceSeconds,
                                   .prediction = CasePrediction{CasePrediction::kRated}});
  const Run& found = rated_->get();
  require_sound(expected, oracle.file().name);
  const Findings findings = findings_of(found, expected);
  const Diagnosis* error = first_error(findings);
  return error == nullptr ? std::nullopt : std::optional(*error);
}

std::string Examiner::sanitize(const std::string& tool) {
  if (!device_.gpu) throw Error("compute-sanitizer needs a GPU");
  start_baselines();
  const Run run = on_gpu_.get().build->run(
      {.seed = seed_,
       .seconds = kReferenceSeconds,
       .tool = {"compute-sanitizer", "--tool", tool, "--error-exitcode", "1"}});
  return run.outcome.succeeded() && run.all_cases_ran ? "" : "it says:\n" + run.outcome.output;
}

std::optional<Diagnosis> Examiner::compile_with_blanks(const Source& starter) const {
  return build_of(starter, {})->compile_answer(true);
}

}  // namespace warpschool
