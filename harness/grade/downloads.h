// Whose a file or folder is, by the name that Canvas, Moodle, Blackboard or a person gave it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "grade/student.h"

namespace warpschool {

// Within a series, a later attempt replaces an earlier one.
struct Attempt {
  std::string series;
  std::string time;  // sorts as text; empty if unknown
};

struct Owner {
  Origin origin = Origin::kFolder;
  std::string name;
  std::string id;
  bool late = false;
  std::string own_name;  // the part of the file's name that the student chose
  Attempt attempt;
};

// How likely an owner is, for a name that can be read in two ways. More is likelier.
using Plausibility = std::function<int(const Owner&)>;

// Empty unless the name is in the form of a course system's download.
std::optional<Owner> owner_in_download(const std::string& name, bool is_folder,
                                       const Plausibility& plausibility = {});

// Also takes any other folder or archive as the work of a student of that name.
std::optional<Owner> owner_of(const std::string& name, bool is_folder,
                              const Plausibility& plausibility = {});

}  // namespace warpschool
