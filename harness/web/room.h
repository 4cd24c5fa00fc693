// Everyone who uses the server, each with a desk. Without a class that is the host alone.
#pragma once

#include "web/desk.h"
#include "web/register.h"
#include "web/room_grading.h"

namespace warpschool::web {

struct RoomOptions {
  fs::path course;
  fs::path class_folder;  // empty: there is no class
  Device device;
  std::uint64_t seed = 0;
  std::size_t jobs = 1;
};

class Room {
 public:
  Room(const Toolchain& toolchain, const RoomOptions& options);

  [[nodiscard]] bool is_class() const { return !class_folder_.empty(); }
  [[nodiscard]] const Toolchain& toolchain() const { return examiners_.toolchain(); }
  Catalogue& catalogue() { return catalogue_; }
  Register& people() { return register_; }
  RoomGrading& grading() { return grading_; }

  // It lasts as long as the room.
  Desk& desk_of(const Person& person);

  [[nodiscard]] bool shows_solution(const Person& person, const Lesson& lesson);

 private:
  fs::path class_folder_;
  RoomPolicy policy_;
  Catalogue catalogue_;
  Register register_;
  Examiners examiners_;
  RoomGrading grading_;
  std::mutex mutex_;
  std::map<std::string, Desk> desks_;
  FairQueue queue_;  // last, as its jobs use all the rest
};

}  // namespace warpschool::web
