// A class's folder holds register.json, desks/ID/ for each person, and gradings/.
#include "web/room.h"

#include "cli/study.h"

namespace warpschool::web {
namespace {

using namespace std::chrono_literals;

constexpr RoomPolicy kPolicyAlone{.examiners_kept = 3,
                                  .prepares_references = true,
                                  .between_looks = 40ms,
                                  .recording_mebibytes = 256};

RoomPolicy policy_for_class(std::size_t jobs) {
  constexpr std::size_t kIdleExaminers = 40;
  return {.examiners_kept = kIdleExaminers + jobs,
          // That work is outside the queue, and someone who leafs through the lessons would have
          // dozens of references being built.
          .prepares_references = false,
          // Nobody has an editor on the server.
          .between_looks = 500ms,
          // Everyone may have a recording in the server's memory.
          .recording_mebibytes = 24};
}

}  // namespace

Room::Room(const Toolchain& toolchain, const RoomOptions& options)
    : class_folder_(options.class_folder),
      policy_(is_class() ? policy_for_class(options.jobs) : kPolicyAlone),
      catalogue_(options.course),
      register_(is_class() ? class_folder_ : state_folder(options.course) / "workbench"),
      examiners_(toolchain, options.device, options.seed, policy_),
      grading_(toolchain, options.course, class_folder_ / "gradings"),
      queue_(options.jobs) {}

Desk& Room::desk_of(const Person& person) {
  const std::scoped_lock lock(mutex_);
  const fs::path folder = is_class() ? class_folder_ / "desks" / person.id : catalogue_.course();
  return desks_.try_emplace(person.id, Workshop{policy_, catalogue_, examiners_, queue_}, folder)
      .first->second;
}

bool Room::shows_solution(const Person& person, const Lesson& lesson) {
  const std::string policy = register_.settings().solutions;
  if (person.is_host() || policy == "shown") return true;
  if (policy == "hidden") return false;
  return left_to_earn(desk_of(person).progress(), lesson).empty();
}

}  // namespace warpschool::web
