// A program's PTX and machine code, sorted by the kernel and the line of source that they came
// from.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "toolchain/toolchain.h"
#include "toolchain/user_files.h"

namespace warpschool {

struct LineListing {
  Strings ptx;
  Strings machine_code;
};

struct Listing {
  // By the kernel's symbol, the file's name and the line.
  std::map<std::tuple<std::string, std::string, int>, LineListing> lines;
  bool has_machine_code = false;  // which takes nvdisasm
};

// Of an optimised program or object file that was built for the simulator.
Listing listing_of(const Toolchain& toolchain, const fs::path& program, const Target& target,
                   UserFiles& files);

}  // namespace warpschool
