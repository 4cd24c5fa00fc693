// A class's folder holds register.json, desks/ID/ for each person, and gradings/.
#include "web/room.h"

#include "cli/study.h"

namespace warpschool::web {
namespace {

constexpr std::size_t kExaminersKept = 3;
constexpr std::size_t kExaminersKeptForClass = 40;

}  // namespace

Room::Room(const Toolchain& toolchain, const RoomOptions& options)
    : class_folder_(options.class_folder),
      catalogue_(options.course),
      register_(is_class() ? class_folder_ : state_folder(options.course) / "workbench"),
      examiners_(toolchain, options.device, options.seed,
                 is_class() ? kExaminersKeptForClass + options.jobs : kExaminersKept),
      grading_(toolchain, options.course, class_folder_ / "gradings"),
      queue_(options.jobs) {}

Desk& Room::desk_of(const Person& person) {
  const std::scoped_lock lock(mutex_);
  const fs::path folder = is_class() ? class_folder_ / "desks" / person.id : catalogue_.course();
  return desks_.try_emplace(person.id, Workshop{catalogue_, examiners_, queue_}, folder)
      .first->second;
}

bool Room::shows_solution(const Person& person, const Lesson& lesson) {
  const std::string policy = register_.settings().solutions;
  if (person.is_host() || policy == "shown") return true;
  if (policy == "hidden") return false;
  return left_to_earn(desk_of(person).progress(), lesson).empty();
}

}  // namespace warpschool::web
