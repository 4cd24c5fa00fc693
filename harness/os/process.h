// Runs one child to its end, with no shell between. Any thread may do so.
//
// A captured child gets a process group of its own, which is killed when the child ends, passes a
// limit, or we are interrupted. An attached child shares our terminal and process group.
#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/confine.h"
#include "os/files.h"
#include "os/text.h"

namespace warpschool {

struct Command {
  Strings arguments;
  fs::path folder;  // empty: our own
  // Added to ours. Our own WARPSCHOOL_ variables are not passed on: they would alter a verdict.
  std::map<std::string, std::string> environment;
  int input = -1;         // a descriptor; -1: no input
  bool attached = false;  // writes to our own standard output and error
  // Time spent waiting for a core does not count, so a busy machine fails nobody. 0: no limit.
  double seconds = 0;
  int time_is_up_signal = SIGKILL;  // SIGKILL follows shortly
  std::size_t kept_bytes = std::size_t{16} << 20U;
  std::size_t flood_bytes = SIZE_MAX;
  std::size_t flood_lines = SIZE_MAX;
  Confinement confinement;
  std::map<int, int> descriptors;  // ours, by the number that each has in the child
  std::vector<int> blocked_signals;
};

// A process that serves a child. It shares the child's output and time limit.
struct Companion {
  Command command;
  int end_signal = SIGKILL;  // is sent when the child has exited, and should make it exit too
};

struct Ending {
  int status = 0;  // if it exited
  int signal = 0;  // if it did not
};

struct Outcome {
  int status = 0;  // if it exited
  int signal = 0;  // if it did not
  bool timed_out = false;
  bool flooded = false;
  double seconds = 0;
  std::string output;  // both streams, as far as they were kept
  std::size_t output_bytes = 0;
  // Set if the companion ended too early or badly. The child was then killed.
  std::optional<Ending> companion_failure;

  bool succeeded() const { return status == 0 && signal == 0 && !timed_out && !flooded; }
};

// Throws an Error if the program cannot be started, and Interrupted on Ctrl-C.
Outcome run_process(const Command& command, const std::optional<Companion>& companion = {});

}  // namespace warpschool
