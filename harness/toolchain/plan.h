// The shell commands that nvcc would run for one compilation, as `nvcc --dryrun` prints them.
#pragma once

#include <string>

#include "toolchain/compile.h"
#include "toolchain/file_cache.h"

namespace warpschool {

struct Plan {
  Strings steps;      // empty if nvcc refuses the options
  Command base;       // the compilation's limits, with nvcc's environment
  fs::path folder;    // of the steps' intermediate files
  std::string tools;  // see state_of_tools()
  FileCache headers;

  Command command_for(const std::string& shell_line) const;
  // For naming a file of `headers` in a step.
  fs::path plain_path_of(const std::string& name) const { return folder / "headers" / name; }
};

Plan read_plan(const Compilation& compilation);

// A step of the host compiler's, without its input and output, and without the options that only
// concern files of the source's own.
std::string options_of(const std::string& step);

}  // namespace warpschool
