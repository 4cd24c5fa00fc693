// Every command gets a pseudo-terminal, as `watch` needs one.
#include "tests/ordeal.h"

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

#include "os/error.h"
#include "tests/catch.h"

namespace warpschool::testing {
namespace {

LessonRecords records_of(const fs::path& course) {
  return Progress(course, [](const std::string& message) { FAIL(message); }).read();
}

}  // namespace

Running::Running(const Strings& arguments, const fs::path& temporary_folder) {
  Strings words = {"env", "TERM=xterm", "NO_COLOR=1", "TMPDIR=" + temporary_folder.string(),
                   program_path()};
  append(words, arguments);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const winsize size{40, 400};
  int master = -1;
  pid_ = forkpty(&master, nullptr, nullptr, &size);
  if (pid_ == 0) {
    execvp(pointers[0], pointers.data());
    _exit(127);
  }
  REQUIRE(pid_ > 0);
  terminal_ = Descriptor(master);
}

bool Running::attend(int also) {
  std::array<pollfd, 2> watched{{{terminal_.get(), POLLIN}, {also, POLLIN}}};
  poll(watched.data(), watched.size(), 1);
  std::array<char, 65536> block{};
  if ((watched[0].revents & POLLIN) != 0) {
    const ssize_t count = read(terminal_.get(), block.data(), block.size());
    output_.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count > 0) return true;
  }
  // All of its output has been read once the terminal hangs up.
  int status = 0;
  if (pid_ > 0 && (watched[0].revents & POLLHUP) != 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
    pid_ = 0;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return pid_ > 0;
}

bool Running::has_result() const {
  return contains(output_, "-- Passed") || contains(output_, "-- Not ") ||
         contains(output_, "-- Could not check");
}

void Running::await_result() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (attend() && !has_result()) {
    if (std::chrono::steady_clock::now() > end) FAIL("no result came:\n" << output_);
  }
}

void Running::kill() {
  if (pid_ <= 0) return;
  ::kill(pid_, SIGKILL);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

std::map<std::string, std::string> files_below(const fs::path& folder) {
  std::map<std::string, std::string> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (entry.is_regular_file()) {
      files[entry.path().lexically_relative(folder)] = read_file(entry.path());
    }
  }
  return files;
}

LearnerAtWork::LearnerAtWork(fs::path folder) : folder_(std::move(folder)) {
  const LearnersCourse course;
  course.pass("2");
  fs::copy(course.path(), folder_, fs::copy_options::recursive);
  write_answer(0);
}

Strings LearnerAtWork::arguments(const std::string& command) const {
  Strings words = {command, "1", "--course", folder_};
  if (command != "reset") append(words, {"--device", "sim"});
  return words;
}

void LearnerAtWork::write_answer(int tag) {
  answer_ = fmt::format("{}// {}\n", right_answer(), tag);
  write_file(find_lesson(folder_, "1").exercise(), answer_);
}

bool LearnerAtWork::has_passed() const {
  return records_of(folder_)["brighten"].passed == fingerprint(answer_);
}

void LearnerAtWork::require_nothing_lost() const {
  const Lesson lesson = find_lesson(folder_, "1");
  if (read_file(lesson.exercise()) != answer_) {
    REQUIRE(read_file(lesson.exercise()) == lesson.starter());
    const auto saved = files_below(state_folder(folder_) / "saved");
    REQUIRE(std::ranges::any_of(saved, [&](const auto& file) { return file.second == answer_; }));
  }
  REQUIRE(standing_of(find_lesson(folder_, "2"), records_of(folder_)) == Standing::kPassed);
}

}  // namespace warpschool::testing
