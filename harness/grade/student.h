// A class, as far as its files and its roster tell.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/text.h"

namespace warpschool {

// Which system named a student's files.
enum class Origin : std::uint8_t { kFolder, kCanvas, kMoodle, kBlackboard, kRosterOnly };

struct HandIn {
  std::string path;  // as it was handed in
  std::string id;    // of its copy in the Store
  std::string time;  // of handing in, if the file's name gives it: "2026-03-01 09:00"
};

// A file that may have been meant for grading, and is not graded.
struct Unplaced {
  std::string path;
  std::string reason;
};

struct Student {
  std::string name;
  Origin origin = Origin::kFolder;
  std::string id;  // Canvas's user id, or Moodle's number of a participant or of a group
  bool late = false;
  std::map<int, HandIn> answers;  // by lesson
  // While there are any, a lesson with no answer gets no mark, not a zero.
  std::vector<Unplaced> unplaced;
  Strings notes;
  std::optional<std::size_t> roster_row;
  std::string group;  // the group that handed in the answers, if one did
  // Why it is not known whose work this is, or which work is this person's. Nothing is imported.
  std::string doubt;
  // Blackboard's ASSIGNMENT_USER, if `name` is only a guess at its second half.
  std::string prefixed_name;
  std::string username;  // if the download's or the folder's name is likely to be one
};

struct Class {
  std::vector<Student> students;
  std::vector<Unplaced> strays;  // files that are no student's
};

}  // namespace warpschool
