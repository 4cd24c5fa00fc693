// A place in a program's source that a finding or a picture points at.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpschool {

struct Site {
  std::string role;  // "access", "allocation", "launch", "call", ...
  std::string file;
  int line = 0;
  int column = 0;
  // For host code, in place of file and line: return addresses, innermost first.
  std::vector<std::uint64_t> host_frames;
};

// One of a finding's sites, by its position among those that were reported.
struct SiteRef {
  int index = -1;  // -1: in a library, where no line is the user's
};

}  // namespace warpschool
