// `warpschool solution`: the reference, as a difference from the learner's file, and its
// walk-through.
#include <poll.h>

#include "cli/common.h"
#include "cli/ending.h"
#include "cli/study.h"
#include "os/descriptor.h"
#include "os/error.h"
#include "os/interrupt.h"
#include "os/scratch.h"
#include "os/unicode.h"
#include "report/palette.h"

namespace warpschool {
namespace {

// Reads a byte at a time, so that Ctrl-C is noticed and no input is taken from a later command.
bool agrees(const std::string& question) {
  constexpr std::size_t kLongestReply = 80;
  print(stderr, question + " [y/N] ");
  std::string reply;
  char letter = 0;
  while (reply.size() < kLongestReply) {
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {interrupt_descriptor(), POLLIN}}};
    poll(watched.data(), watched.size(), -1);
    throw_if_interrupted();
    if (read(STDIN_FILENO, &letter, 1) != 1 || letter == '\n') break;
    reply += letter;
  }
  if (letter != '\n' || isatty(STDIN_FILENO) == 0) print(stderr, "\n");
  return is_one_of(lower_case(trim(reply)), {"y", "yes"});
}

// Of copies, so that line ends and a byte-order mark make no difference.
std::string difference(const Source& from, const Source& to) {
  const Scratch scratch;
  write_file(scratch.path() / "from", from.text);
  write_file(scratch.path() / "to", to.text);
  const Outcome outcome = run_process(
      tool_command({"diff", "--unified", "--text", "--label", display_path(from.path), "--label",
                    display_path(to.path), scratch.path() / "from", scratch.path() / "to"},
                   scratch));
  if (outcome.signal != 0 || outcome.status > 1) throw Error("diff failed: {}", outcome.output);
  return printable(outcome.output);
}

std::string walk_through(const Lesson& lesson, Palette palette) {
  if (!fs::exists(lesson.walk_through())) return "";
  std::string text = "\n";
  for (const std::string& line : split(printable(read_source(lesson.walk_through()).text), '\n')) {
    const bool is_heading = line.starts_with("# ") || line.starts_with("## ");
    text += (is_heading ? palette.strong(line) : line) + "\n";
  }
  return text;
}

int solution(const Arguments& arguments) {
  const Lesson lesson = chosen_lesson(arguments, find_layout());
  lesson.require_solution();
  const std::string changes =
      difference(read_source(lesson.exercise()), read_source(lesson.solution()));
  const std::string reason =
      left_to_earn(Progress(lesson.course(), warn_on_standard_error), lesson);
  if (!changes.empty() && !arguments.has("--yes") && !reason.empty() &&
      !agrees(reason + ". Show its solution?")) {
    print(stderr, fmt::format("Not shown. For a hint: make hint N={}\n", lesson.number));
    return 1;
  }
  const Palette palette(wants_colour(stdout));
  std::string text = changes.empty() ? "Your file is the same as the reference.\n" : "";
  for (const std::string& line : split(changes, '\n')) {
    if (line.starts_with('-')) {
      text += palette.of(Severity::kError, line);
    } else if (line.starts_with('+')) {
      text += palette.good(line);
    } else {
      text += line.starts_with('@') ? palette.margin(line) : line;
    }
    text += "\n";
  }
  print(stdout, text + walk_through(lesson, palette));
  return 0;
}

}  // namespace

Subcommand solution_command() {
  return {"solution",
          "Show the reference as a difference from your file, and its walk-through",
          "warpschool solution 2",
          {lesson_option(),
           {"--yes", "Do not ask, even if the lesson is not passed yet", Option::kSwitch},
           course_option()},
          solution};
}

}  // namespace warpschool
