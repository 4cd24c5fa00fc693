// `warpschool profile`: how fast a program's kernels would be on a card, why, and what to try next.
#include "judge/profile.h"

#include "cli/common.h"
#include "cli/page.h"
#include "cli/program_options.h"
#include "os/error.h"
#include "report/report.h"

namespace warpschool {
namespace {

// A source file has an extension, and a lesson's number or name has none.
bool names_lesson(const Strings& files) {
  return files.size() == 1 && !fs::path(files[0]).has_extension() && !fs::is_regular_file(files[0]);
}

Verdict profile_named_lesson(const Toolchain& toolchain, Arguments arguments,
                             const ProfileRequest& request) {
  if (arguments.has("--flags") || !arguments.after_dashes.empty())
    throw Error(
        "a lesson is built and run in its own way, so it takes no --flags and no arguments");
  arguments.given["lesson"] = arguments.all("files");
  const Lesson lesson = chosen_lesson(arguments, toolchain);
  return profile_lesson(toolchain, lesson, read_source(chosen_answer(arguments, lesson)), request);
}

int profile(const Arguments& arguments) {
  const Toolchain toolchain = find_toolchain();
  Program program = chosen_program(arguments);
  const bool is_lesson = names_lesson(program.files);
  if (!is_lesson && (arguments.has("--file") || arguments.has("--solution")))
    throw Error("--file and --solution go with a lesson's number or name");
  if (arguments.has("--seed")) program.simulator.seed = chosen_seed(arguments);
  const ProfiledCard card =
      find_card(arguments.has("--card") ? arguments.get("--card") : card_names().front());
  // Read first, as the new report may be about to replace it.
  std::vector<KernelCounters> earlier;
  if (arguments.has("--against")) earlier = read_profile(arguments.get("--against"));
  const Page page(arguments, toolchain, "profile-" + fs::path(program.files[0]).stem().string());
  if (arguments.has("--report")) start_report(arguments.get("--report"), program.files);

  const ProfileRequest request{card, chosen_device(arguments, toolchain), arguments.has("--whole"),
                               page.is_wanted()};
  Verdict verdict = is_lesson ? profile_named_lesson(toolchain, arguments, request)
                              : profile_program(toolchain, program, request);
  if (arguments.has("--against")) {
    verdict.reference_kernels = std::move(earlier);
    verdict.profile->compared_with = arguments.get("--against");
  }
  if (arguments.has("--report")) write_file(arguments.get("--report"), to_json(verdict));
  print(stdout, to_text(verdict, wants_colour(stdout)));
  page.write(verdict);
  return exit_status(verdict.result);
}

}  // namespace

Subcommand profile_command() {
  Subcommand command{
      "profile",
      "Predict how fast each kernel is, why, and what to try next",
      "warpschool profile rmsnorm.cu --card a100 --html",
      {{"files", "A program's source files, or a lesson's number or name", Option::kRequiredList},
       {"--card", fmt::format("One of {} (the first by default), or a file from `calibrate`",
                              join(card_names(), ", "))},
       device_option(),
       {"--report", "Also write the profile to this file, as JSON"},
       {"--against", "Compare with this earlier report"},
       html_option(),
       html_file_option(),
       {"--flags", "Options for nvcc", Option::kRepeatable},
       {"--whole", "Run every block of every launch, however long it takes", Option::kSwitch},
       {"--file", "Profile this answer, not the lesson's exercise.cu"},
       {"--solution", "Profile the lesson's reference solution", Option::kSwitch},
       course_option(),
       {"--seed", "Is accepted as `run` accepts it, and changes no prediction"},
       {"--max-seconds", "Stop the program after this long"},
       {"--jobs", "How many cores a long launch may use (all by default)"}},
      profile,
      true};
  add_limit_options(command);
  return command;
}

}  // namespace warpschool
