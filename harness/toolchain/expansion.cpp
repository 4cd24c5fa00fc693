// A preprocessor writes all that a macro expands to on the line of its use. So the very long lines
// of its output measure the expansion, however much the file includes.
#include "toolchain/expansion.h"

#include <algorithm>

#include "os/error.h"

namespace warpschool {
namespace {

// All of Thrust and CUB needs a second or two, 200 MiB of memory and 10 MiB of output.
constexpr std::uint64_t kPreprocessorSeconds = 20;
constexpr std::uint64_t kPreprocessorMebibytes = 1024;
constexpr std::uint64_t kOutputMebibytes = 64;
constexpr std::size_t kExpandedMebibytes = 2;

std::size_t bytes_in_long_lines(std::string_view text) {
  constexpr std::size_t kLongLine = 16384;
  std::size_t bytes = 0;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    if (length > kLongLine) bytes += length;
    text.remove_prefix(length);
  }
  return bytes;
}

std::string refusal(std::string_view limit) {
  return fmt::format(
      "the source expands past the limit of {}; look for macros or includes that multiply", limit);
}

}  // namespace

Command with_preprocessor_limits(Command command) {
  command.confinement.cpu_seconds = kPreprocessorSeconds;
  command.confinement.data_bytes = kPreprocessorMebibytes << 20U;
  command.confinement.file_bytes = kOutputMebibytes << 20U;
  return command;
}

std::string expansion_refusal(const Compilation& compilation, const Outcome& outcome,
                              const fs::path& preprocessed) {
  if (failed_saying(outcome, {"CPU time limit exceeded"})) {
    return refusal(fmt::format("{} seconds of preprocessing", kPreprocessorSeconds));
  }
  if (ran_out_of_memory(outcome)) {
    return refusal(fmt::format("{} MiB of memory for preprocessing", kPreprocessorMebibytes));
  }
  if (failed_saying(outcome, {"File size limit exceeded"})) {
    return refusal(fmt::format("{} MiB with its headers", kOutputMebibytes));
  }
  if (!fs::exists(preprocessed)) return "";
  const std::size_t as_written = fs::file_size(compilation.command.folder / compilation.source);
  if (bytes_in_long_lines(read_file(preprocessed)) <= as_written + (kExpandedMebibytes << 20U))
    return "";
  return refusal(fmt::format("{} MiB of code made by macros", kExpandedMebibytes));
}

std::string try_expansion(const Compilation& compilation) {
  const fs::path preprocessed = compilation.object.string() + ".ii";
  Command command = with_preprocessor_limits(compilation.command);
  std::ranges::replace(command.arguments, std::string("-c"), std::string("-E"));
  command.arguments.back() = preprocessed;
  return expansion_refusal(compilation, run_process(command), preprocessed);
}

}  // namespace warpschool
