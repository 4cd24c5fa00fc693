// How freely the server spends time and memory. A class shares them, and one person need not.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace warpschool::web {

struct RoomPolicy {
  std::size_t examiners_kept = 0;
  // Whether a lesson's reference is built and run as soon as any job is about that lesson.
  bool prepares_references = false;
  std::chrono::milliseconds between_looks{};  // for an editor's saves
  std::uint64_t recording_mebibytes = 0;
};

}  // namespace warpschool::web
