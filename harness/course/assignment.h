// What an assignment's file says.
#pragma once

#include <map>
#include <string>

#include "os/files.h"

namespace warpschool {

// An instructor's choice of lessons, each by its number or name, with its points.
struct Assignment {
  std::string title;
  bool partial_credit = false;
  std::map<std::string, double> points;
};

// Throws an Error that names the file, the line and the fault.
Assignment read_assignment(const fs::path& path);

std::string to_toml(const Assignment& assignment);

}  // namespace warpschool
