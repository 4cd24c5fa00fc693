// What a parent and the simulated program that it starts have agreed on: the environment
// variables that configure the simulator, their defaults, and the few signals between the two.
#pragma once

#include <csignal>
#include <cstdint>

namespace warpschool {

// The path of the result stream.
inline constexpr const char* kResultsVariable = "WARPSCHOOL_RESULTS";
// The toolkit's include folder, so that its headers are not taken for the user's code.
inline constexpr const char* kToolkitIncludeVariable = "WARPSCHOOL_TOOLKIT_INCLUDE";
// If set, a launch runs nothing, and sends an image of the memory that it could have read.
inline constexpr const char* kSkipKernelsVariable = "WARPSCHOOL_SKIP_KERNELS";
// If set, the checkers for races and uninitialised values are off.
inline constexpr const char* kNoChecksVariable = "WARPSCHOOL_NO_CHECKS";
// How many cores a long launch may use; one if it is not set.
inline constexpr const char* kJobsVariable = "WARPSCHOOL_JOBS";
// If set, a long launch shows its progress on standard error.
inline constexpr const char* kProgressVariable = "WARPSCHOOL_PROGRESS";

struct Limit {
  const char* variable;
  const char* flag;  // of `warpschool run`
  std::uint64_t standard;
  const char* meaning;
};

inline constexpr Limit kInstructionLimit{"WARPSCHOOL_MAX_INSTRUCTIONS", "--max-instructions",
                                         4'000'000'000, "warp instructions that one block may run"};
inline constexpr Limit kMemoryLimit{"WARPSCHOOL_MAX_MEMORY", "--max-memory", 4096,
                                    "MiB of simulated device memory"};
inline constexpr Limit kThreadLimit{"WARPSCHOOL_MAX_THREADS", "--max-threads", 1U << 28U,
                                    "threads in one launch"};
inline constexpr Limit kCallDepthLimit{"WARPSCHOOL_MAX_CALL_DEPTH", "--max-call-depth", 512,
                                       "nested device calls"};

inline constexpr Limit kLimits[] = {kInstructionLimit, kMemoryLimit, kThreadLimit, kCallDepthLimit};

// Asks a simulated program to report where it is, as a `timeout`, and exit.
inline constexpr int kTimeIsUpSignal = SIGXCPU;

// The exit status of a child that could not write to its result stream.
inline constexpr int kExitResultsLost = 113;

// Fresh device memory and the outputs of a case both start filled with this byte.
inline constexpr unsigned char kPoisonByte = 0xcd;

}  // namespace warpschool

// The simulator's entry points for a lesson's runner. They are absent on a GPU.
extern "C" {
// Declares host bytes to be a result: reports those that came from unwritten device memory.
[[gnu::weak]] void warpschoolResultBytes(const void* bytes, std::uint64_t size);
// Declares the true bounds of a host buffer that lies between guard bytes. A size of 0 forgets it.
[[gnu::weak]] void warpschoolHostBuffer(const void* bytes, std::uint64_t size);
// While set, the runtime calls are the runner's own, and are in no measure.
[[gnu::weak]] void warpschoolRunnerCalls(bool running);
// Gives an allocation of the runner's the name that findings call it by.
[[gnu::weak]] void warpschoolNameAllocation(const void* pointer, const char* name);
// Findings with this id are part of the current case's job, and are not reported.
[[gnu::weak]] void warpschoolExpectFinding(const char* id);
// Reports what the case leaked or left in flight, sends its measures, and starts them afresh.
[[gnu::weak]] void warpschoolEndCase();
}
