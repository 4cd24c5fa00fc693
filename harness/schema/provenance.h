// Where the outputs of one test came from, as the device saw it. Everything is counted in words of
// four bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpschool {

// The most memory that following one test's data may take.
inline constexpr std::uint64_t kMostFollowedBytes = 128U << 20U;

// Each of the last three says more than the one before.
enum class WordOrigin : std::uint8_t {
  kHost,
  kCopyOrMemset,  // it was in device memory, and no kernel wrote it
  kKernel,
  kKernelAfterDecision,  // whose thread had branched on the inputs
  kKernelFromInputs,
};

struct OutputOrigins {
  std::uint64_t hash =
      0;  // of its bytes, so that the judge knows them for the ones that it compares
  std::vector<WordOrigin> words;
};

inline std::uint64_t hash_of_output(std::string_view bytes) {
  return std::hash<std::string_view>()(bytes);
}

// The launch that adds most to a test's span.
struct LongestLaunch {
  std::string kernel;
  std::uint64_t blocks = 0;
  std::uint64_t threads_per_block = 0;
  std::int64_t working_threads = 0;
  std::int64_t span = 0;
};

struct Provenance {
  std::uint64_t followed_bytes = 0;    // at kMostFollowedBytes, all the rest is empty
  std::vector<OutputOrigins> outputs;  // in the order of their declaration
  // What the test driver put in device memory, and how much of that the outputs depend on.
  std::uint64_t given = 0;
  std::uint64_t given_and_used = 0;
  std::uint64_t given_and_fetched = 0;  // by the program, before its last launch
  // The bytes that the program itself sent to the device, as far as the outputs depend on them.
  std::vector<char> uploaded_and_used;
  std::uint64_t downloaded = 0;  // by the program itself
  // Of that, what kernels had made and is in no output: partial sums, for instance.
  std::uint64_t partial_results = 0;
  LongestLaunch longest_launch;

  [[nodiscard]] bool is_complete() const { return followed_bytes < kMostFollowedBytes; }
};

// Whether this many words can be a summary of that many, for the host to finish or to act on.
constexpr bool is_summary(std::uint64_t words, std::uint64_t input_words) {
  return words <= 64 || words <= input_words / 4;
}

}  // namespace warpschool
