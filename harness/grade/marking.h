// Judges many answers at once, and keeps a fault of the machine from becoming a student's failure.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "course/lesson.h"
#include "grade/store.h"
#include "toolchain/gpu.h"

namespace warpschool {

struct Task {
  int lesson = 0;
  std::string answer;  // its id in the Store

  auto operator<=>(const Task&) const = default;
};

// All that a verdict depends on, but for the answer.
class Exam {
 public:
  Exam(Toolchain toolchain, const std::vector<Lesson>& lessons, Device device, std::uint64_t seed);

  const Toolchain& toolchain() const { return toolchain_; }
  const Lesson& lesson(int number) const { return lessons_.at(number); }
  const Device& device() const { return device_; }
  std::uint64_t seed() const { return seed_; }

  // Under which its mark is stored.
  std::string key_of(const Task& task) const { return keys_.at(task.lesson) + "-" + task.answer; }

 private:
  Toolchain toolchain_;
  std::map<int, Lesson> lessons_;
  Device device_;
  std::uint64_t seed_;
  std::map<int, std::string> keys_;
};

// Says on standard error how far the work is, and how long it will take.
class Meter {
 public:
  explicit Meter(std::size_t total) : total_(total) {}
  ~Meter();

  void advance(std::size_t count = 1);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  std::size_t done_ = 0;
  bool line_is_open_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};

// Leaves a mark in the store for each task, which may be a kFault. Tasks of one lesson should be
// adjacent. With `seconds`, no task is begun after that long.
void mark_all(const Exam& exam, const Store& store, const std::vector<Task>& tasks,
              std::size_t jobs, double seconds = 0);

// Whether the task has a mark that another try could not change.
bool has_final_mark(const Exam& exam, const Store& store, const Task& task);

}  // namespace warpschool
