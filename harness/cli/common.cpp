// Values arrive as text, and are checked here.
#include "cli/common.h"

#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "course/workspace.h"
#include "os/error.h"

namespace warpschool {

Option lesson_option() { return {"lesson", "The lesson's number or name", Option::kRequired}; }

Option course_option() { return {"--course", "Another folder with lessons/ and solutions/ in it"}; }

fs::path learners_course(const Layout& layout) {
  const fs::path workspace = enclosing_workspace();
  return workspace.empty() && !layout.installed ? real_path(layout.checkout) : workspace;
}

fs::path chosen_course(const Arguments& arguments, const Layout& layout) {
  if (arguments.has("--course") || arguments.has("--confined"))
    return trusted_course(arguments, layout);
  if (fs::path course = learners_course(layout); !course.empty()) return course;
  // These neither read an exercise nor make progress.
  if (arguments.has("--file") || arguments.has("--solution")) return layout.checkout;
  throw Error("this folder is in no workspace. Go to yours, or make one: warpschool init FOLDER");
}

Lesson chosen_lesson(const Arguments& arguments, const Layout& layout) {
  return find_lesson(chosen_course(arguments, layout), arguments.get("lesson"));
}

fs::path chosen_answer(const Arguments& arguments, const Lesson& lesson) {
  if (arguments.has("--solution")) lesson.require_solution();
  if (!arguments.has("--file")) {
    return arguments.has("--solution") ? lesson.solution() : lesson.exercise();
  }
  if (arguments.has("--solution")) throw Error("give either --file or --solution, not both");
  return arguments.get("--file");
}

fs::path trusted_course(const Arguments& arguments, const Layout& layout) {
  return real_path(arguments.has("--course") ? fs::path(arguments.get("--course"))
                                             : layout.checkout);
}

Option device_option() {
  return {"--device",
          "gpu: a GPU with the simulator beside it; auto (the default): that if it works",
          Option::kValue,
          {"auto", "gpu", "sim"}};
}

Device chosen_device(const Arguments& arguments, const Toolchain& toolchain, Probe probe) {
  const std::string name = arguments.get("--device");
  if (name == "sim") return choose_device(toolchain, DeviceRequest::kSimulator);
  return choose_device(toolchain, name == "gpu" ? DeviceRequest::kGpu : DeviceRequest::kAuto,
                       probe);
}

Option seed_option() { return {"--seed", "Replay the inputs of an earlier check"}; }

std::uint64_t chosen_seed(const Arguments& arguments) {
  if (arguments.has("--seed")) return whole_number(arguments, "--seed", 0);
  std::uint32_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) throw Error("no random seed; give one with --seed");
  return seed;
}

std::uint64_t whole_number(const Arguments& arguments, const std::string& name,
                           std::uint64_t least) {
  const std::string text = arguments.get(name);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least) {
    throw Error("{} needs a whole number from {} up, not `{}`", name, least, text);
  }
  return number;
}

bool wants_colour(std::FILE* stream) {
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::strcmp(terminal, "dumb") != 0);
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error("cannot write the output: {}", std::strerror(errno));
  }
}

}  // namespace warpschool
