// A header is named by its text and its options, and is used only if that text is exactly the
// file's start. g++ itself turns down one that another compiler made, and reads the text instead.
#include "toolchain/precompiled.h"

#include "os/error.h"
#include "os/hash.h"

namespace warpschool {
namespace {

constexpr std::string_view kEndOfHeader = "\n#pragma GCC diagnostic pop\n";
constexpr std::size_t kLongestStart = std::size_t{4} << 20U;

// The length of the text up to the end of cuda_runtime.h, or 0.
std::size_t length_of_start(std::string_view text) {
  const std::size_t last_marker = text.substr(0, kLongestStart).rfind("/cuda_runtime.h\"\n");
  const std::size_t end = text.find(kEndOfHeader, last_marker);
  return end < kLongestStart ? end + kEndOfHeader.size() : 0;
}

void precompile(const Plan& plan, const std::string& options, std::string_view start,
                const std::string& name) {
  const std::string header = plan.folder / "start.h";
  write_file(header, start);
  const std::string line = fmt::format("exec {0} -x c++-header {1} -o {1}.gch", options, header);
  if (!run_process(plan.command_for(line)).succeeded()) return;
  plan.headers.write(name, start);
  plan.headers.write(name + ".gch", read_file(header + ".gch"));
}

}  // namespace

std::string with_precompiled_start(const Plan& plan, const fs::path& host_half) {
  const std::string& step = plan.steps.back();
  const std::string bytes = read_file(host_half);
  const std::string_view text = bytes;
  // The first line names the source, which no declaration of the header depends on.
  const std::size_t first_line = text.find('\n');
  const std::size_t length = length_of_start(text);
  if (length == 0) return step;
  const std::string_view start = text.substr(first_line, length - first_line);
  const std::string options = options_of(step);
  const std::string name = content_hash(options + plan.tools + content_hash(start)) + ".h";
  const auto is_ready = [&] {
    return plan.headers.has(name + ".gch") && plan.headers.read(name) == start;
  };
  if (!is_ready()) {
    // Line markers can be forged, so a distrusted file could get its own text into a shared header.
    if (plan.base.confinement.sandbox || !plan.headers.is_writable()) return step;
    precompile(plan, options, start, name);
    if (!is_ready()) return step;
  }
  write_pieces(host_half, {text.substr(0, first_line + 1), text.substr(length)});
  return step + " -include " + plan.plain_path_of(name).string();
}

}  // namespace warpschool
