// A sandbox for hostile code that needs no root and no namespaces, so it works in any container.
//
// Landlock decides which files can be opened, and a seccomp list which system calls exist. Only the
// first version of Landlock is used, and seccomp does the rest, so that the guards are the same on
// every kernel from 5.13 on. docs/confinement.md says what is promised.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.h"

namespace warpschool {

struct Sandbox {
  enum class Guest : std::uint8_t { kTool, kProgram, kGpuProgram };

  Guest guest = Guest::kTool;      // only a tool may start other processes
  fs::path folder;                 // the one place where files can be written; empty: none
  std::vector<fs::path> readable;  // files and folders; those that do not exist are passed over
  std::vector<fs::path> devices;   // read and written
  // The one file that a kProgram may map as shared memory. It cannot be closed or replaced, but
  // like any other it is marked close-on-exec on entry, and F_SETFD can set or clear that mark.
  int shared_descriptor = -1;
};

// Empty if this kernel can make a sandbox.
std::string why_no_sandbox();

// Applies to the calling process for good. Safe between fork and exec. On failure errno says why.
[[nodiscard]] bool enter_sandbox(const Sandbox& sandbox);

// Whether one of our own environment variables is passed into a sandbox.
bool enters_sandbox(std::string_view variable);

// Whether a process holds more than resource limits would let it if they counted everything: they
// miss threads, some kinds of memory, and the sum over files.
bool is_overdrawn(pid_t pid, std::uint64_t data_bytes, std::uint64_t file_bytes);

}  // namespace warpschool
