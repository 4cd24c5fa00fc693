// Keeps a child's mistakes from outliving it or exhausting the machine.
// The limits guard against accidents. Hostile code needs the sandbox too.
#pragma once

#include <cstdint>
#include <optional>

#include "os/sandbox.h"

namespace warpschool {

struct Confinement {
  std::uint64_t data_bytes = 0;  // 0: no limit
  std::uint64_t file_bytes = 0;
  bool stay_in_group = false;  // so that one kill reaches every descendant
  bool no_children = false;    // threads are still allowed
  std::optional<Sandbox> sandbox;
  std::uint64_t cpu_seconds = 0;  // for each process; 0: no limit
};

// Applies to the calling process. Safe between fork and exec.
// False, with errno set, if a sandbox was asked for and could not be made.
[[nodiscard]] bool confine(const Confinement& confinement);

}  // namespace warpschool
