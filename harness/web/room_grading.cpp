// It uses the simulator and one job, so that the class keeps its GPU and most of its cores.
#include "web/room_grading.h"

#include <set>

#include "os/error.h"
#include "os/pattern.h"
#include "os/present_time.h"

namespace warpschool::web {
namespace {

// `grade` takes a folder's name for the student's, but would pass over a hidden one, and read an
// underscore as the start of a course system's fields.
std::string folder_name(std::string name) {
  for (const char* sign : {"/", "\\", "_", "."}) name = replace_all(std::move(name), sign, " ");
  return std::string(trim(name));
}

void copy_answers(const HandIn& hand_in, const fs::path& answers) {
  const fs::path own = answers / folder_name(hand_in.name);
  fs::create_directories(own);
  for (const auto& [lesson, text] : hand_in.answers) {
    fs::create_directory(own / lesson);
    write_file(own / lesson / "exercise.cu", text);
  }
}

}  // namespace

void RoomGrading::start(const std::vector<HandIn>& hand_ins, const std::string& lessons) {
  const std::scoped_lock lock(mutex_);
  const fs::path folder = folder_ / present_time("%Y-%m-%d-%H%M%S", TimeZone::kLocal);
  if ((last_.valid() && !last_.is_ready()) || fs::exists(folder))
    throw Refusal(Status::kConflict, "the room is being graded already");
  if (hand_ins.empty()) throw Refusal(Status::kConflict, "nobody has joined yet");
  for (const HandIn& hand_in : hand_ins) copy_answers(hand_in, folder / "answers");
  Command command{.arguments = {toolchain_.program(), "grade", folder / "answers", "--out",
                                folder / "marks", "--course", course_, "--device=sim", "--jobs=1"}};
  if (!lessons.empty()) command.arguments.push_back("--lessons=" + lessons);
  last_ = in_background([command, folder] {
    try {
      const Outcome outcome = run_process(command);
      if (!fs::exists(folder / "marks/index.html")) fs::remove_all(folder);
      return outcome.succeeded() ? "" : fmt::format("The grading failed: {}", trim(outcome.output));
    } catch (const std::runtime_error& error) {
      return std::string(error.what());
    }
  });
}

Json RoomGrading::state() {
  const std::scoped_lock lock(mutex_);
  std::set<std::string, std::greater<>> done;
  std::error_code missing;
  for (const fs::path& grading : fs::directory_iterator(folder_, missing)) {
    if (fs::exists(grading / "marks/index.html")) done.insert(grading.filename());
  }
  const bool is_running = last_.valid() && !last_.is_ready();
  return {{"is_running", is_running},
          {"error", last_.valid() && !is_running ? last_.get() : ""},
          {"done", done}};
}

fs::path RoomGrading::marks_file(const std::string& grading, const std::string& path) const {
  static const Pattern kName(R"(^[\d-]+$)");
  const fs::path marks = real_path(folder_ / grading / "marks");
  fs::path file = real_path(marks / path);
  if (!kName.search(grading) || !is_inside(file, marks) || !fs::is_regular_file(file))
    throw Refusal(Status::kNotFound, "there is no such file of marks");
  return file;
}

}  // namespace warpschool::web
