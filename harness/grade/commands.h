// The instructors' commands. cli/instructor.cpp describes their options, and starts this program.
#pragma once

#include <map>
#include <vector>

#include "cli/command.h"
#include "course/assignment.h"
#include "course/lesson.h"

namespace warpschool {

int grade(const Arguments& arguments);
int new_lesson(const Arguments& arguments);
int hand_out(const Arguments& arguments);

// What --assignment, --lessons and --partial-credit ask for, in this course.
struct Syllabus {
  Syllabus(const Arguments& arguments, const fs::path& course);

  std::vector<Lesson> lessons;   // all of the course
  std::map<int, double> points;  // of those that were chosen; empty if none was
  std::string title;
  bool partial_credit = false;
  std::optional<LatePolicy> late;
};

}  // namespace warpschool
