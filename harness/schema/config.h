// All that configures a simulated device. Its parent process hands this to it, and the program that
// uses the device never sees it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/card.h"

namespace warpschool {

// In which order streams, resident blocks, a block's warps and the lanes of one atomic take turns.
enum class Order : std::uint8_t { kIndex, kReverse, kShuffled };

struct Limits {
  std::uint64_t instructions = 4'000'000'000;
  std::uint64_t mebibytes = 4096;
  std::uint64_t threads = 1U << 28U;
  std::uint64_t call_depth = 512;

  [[nodiscard]] std::uint64_t bytes() const {
    return std::min<std::uint64_t>(mebibytes, 1U << 20U) << 20U;
  }
};

// What the timing model is used for.
enum class Predicting : std::uint8_t {
  kNothing,
  kForClocks,   // events and clock64() read it
  kForProfile,  // and each kernel's Prediction is sent
};

// Effort is the simulator's own work: about one for each instruction of a warp and each cache line.
struct TimingConfig {
  Card card;
  Predicting use = Predicting::kNothing;
  std::uint64_t sample_effort = 2'000'000;  // for each launch that is sampled
  // For running launches to their ends, in all. One that would pass it is sampled and left unrun.
  // The default stands for no limit at all.
  std::uint64_t running_effort = UINT64_MAX;
  // Above 0 for a time that earns stars. No block is then left out of a launch's prediction, until
  // the launches have taken well over this long.
  double rated_seconds = 0;
};

// What to record for the debugger: see debug/recording.h.
struct RecordingConfig {
  std::string path;
  std::uint64_t mebibytes = 0;  // it ends there
  // The lines and variables of the rest are left out. Their writes to global memory are not.
  std::optional<std::uint64_t> only_launch;  // from 1
  std::optional<Dim> only_block;
  std::optional<std::uint32_t> only_test;  // a lesson's case, from 0
};

// A module that the program may run but not read. The program holds only `placeholder`, and when it
// loads a text that ends so, the device loads `ptx`.
struct SuppliedModule {
  std::string placeholder;
  std::string ptx;
};

struct DeviceConfig {
  Limits limits;
  Order order = Order::kIndex;
  std::uint64_t seed = 0;      // of a shuffled order
  std::uint64_t jobs = 1;      // cores that a long launch may use
  bool checks = true;          // for races and undefined values
  bool counts = false;         // each line's cost to the memory system
  bool traces = false;         // a sample of the run, for a page
  bool digests_order = false;  // what atomics and flags gave their threads: see OrderDigest
  // To find what each test's outputs depend on. It needs one job, and no `optimised_ptx`.
  bool follows_data = false;
  // A whole program may leave its memory to cudaDeviceReset, and a function under test may not.
  bool reset_hides_no_leak = false;
  // Only a few blocks are resident at once, and `order` chooses them from the whole grid. CUDA
  // allows that, though no GPU does it.
  bool starts_blocks_in_any_order = false;
  // It has no tests to measure, and somebody to tell of a launch that will take minutes.
  bool is_whole_program = false;
  bool shows_progress = false;
  std::string toolkit_include;  // so that NVIDIA's headers are not taken for the user's code
  // Another build of the program's modules. If there is one, it is counted and timed.
  std::vector<std::string> optimised_ptx;
  std::vector<SuppliedModule> supplied_modules;
  TimingConfig timing;
  std::optional<RecordingConfig> recording;  // it needs one job
};

// A limit, as an option of `warpschool run`.
struct LimitOption {
  const char* flag;
  std::uint64_t Limits::*value;
  const char* meaning;
};

inline constexpr LimitOption kInstructionLimit{"--max-instructions", &Limits::instructions,
                                               "warp instructions that one block may run"};
inline constexpr LimitOption kMemoryLimit{"--max-memory", &Limits::mebibytes,
                                          "MiB of simulated device memory"};
inline constexpr LimitOption kThreadLimit{"--max-threads", &Limits::threads,
                                          "threads in one launch"};
inline constexpr LimitOption kCallDepthLimit{"--max-call-depth", &Limits::call_depth,
                                             "nested device calls"};

inline constexpr LimitOption kLimitOptions[] = {kInstructionLimit, kMemoryLimit, kThreadLimit,
                                                kCallDepthLimit};

// Fresh device memory and the outputs of a case both start filled with this byte.
inline constexpr unsigned char kPoisonByte = 0xcd;
// And the host's fresh heap blocks with this word, which unlike a run of one byte is no likely
// data.
inline constexpr std::uint32_t kUnsetHostWord = 0xffb7c1d9;

}  // namespace warpschool
