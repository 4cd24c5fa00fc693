// What an assignment's file says.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "os/files.h"

namespace warpschool {

// What late work loses, in percent of the points that it earned.
struct LatePolicy {
  std::string due;  // a date and a time, as text
  double grace_minutes = 0;
  double percent = 0;
  double percent_per_day = 0;  // that is begun
  double most_percent = 100;
  std::string submitted_column;  // the roster's heading over the times; empty for the usual ones
};

// An instructor's choice of lessons, each by its number or name, with its points.
struct Assignment {
  std::string title;
  bool partial_credit = false;
  std::map<std::string, double> points;
  std::optional<LatePolicy> late;
};

// Throws an Error that names the file, the line and the fault.
Assignment read_assignment(const fs::path& path);

// Without the policy for late work, as an autograder's service has its own.
std::string to_toml(const Assignment& assignment);

}  // namespace warpschool
