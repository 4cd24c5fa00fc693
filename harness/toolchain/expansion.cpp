// A preprocessor writes all that a macro expands to on the line of its use. So the very long lines
// of its output measure the expansion, however much the file includes.
#include "toolchain/expansion.h"

#include <algorithm>

namespace warpschool {
namespace {

// All of Thrust and CUB needs a second or two, under 200 MiB of memory and 13 MiB of output.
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

}  // namespace

Command with_preprocessor_limits(Command command) {
  command.confinement.cpu_seconds = kPreprocessorSeconds;
  command.confinement.data_bytes = kPreprocessorMebibytes << 20U;
  command.confinement.file_bytes = kOutputMebibytes << 20U;
  return command;
}

std::optional<evidence::BuildLimit> expansion_limit_passed(const Compilation& compilation,
                                                           const Outcome& outcome,
                                                           const fs::path& preprocessed) {
  using Limit = evidence::BuildLimit;
  if (failed_saying(outcome, {"CPU time limit exceeded"}))
    return Limit{Limit::kPreprocessorSeconds, kPreprocessorSeconds};
  if (ran_out_of_memory(outcome))
    return Limit{Limit::kPreprocessorMebibytes, kPreprocessorMebibytes};
  if (failed_saying(outcome, {"File size limit exceeded"}))
    return Limit{Limit::kPreprocessedMebibytes, kOutputMebibytes};
  if (!fs::exists(preprocessed)) return std::nullopt;
  const std::size_t as_written = fs::file_size(compilation.command.folder / compilation.source);
  if (bytes_in_long_lines(read_file(preprocessed)) > as_written + (kExpandedMebibytes << 20U)) {
    return Limit{Limit::kExpandedMebibytes, kExpandedMebibytes};
  }
  return std::nullopt;
}

std::optional<evidence::BuildLimit> try_expansion(const Compilation& compilation) {
  const fs::path preprocessed = compilation.object.string() + ".ii";
  Command command = with_preprocessor_limits(compilation.command);
  std::ranges::replace(command.arguments, std::string("-c"), std::string("-E"));
  command.arguments.back() = preprocessed;
  return expansion_limit_passed(compilation, run_process(command), preprocessed);
}

}  // namespace warpschool
