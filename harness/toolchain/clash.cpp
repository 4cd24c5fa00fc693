// A log is never believed, as a source can make the compiler say anything. It only decides whether
// a trial is worth its second.
#include "toolchain/clash.h"

#include <algorithm>

#include "os/error.h"
#include "os/pattern.h"
#include "toolchain/trial.h"

namespace warpschool {
namespace {

constexpr std::size_t kLongestComplaint = 400;

}  // namespace

std::string complaint_in(const std::string& output) {
  const Strings lines = split(trim(output), '\n');
  if (lines.empty()) return "it failed without a message";
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, "error") || contains(line, "fatal");
  });
  return (error == lines.end() ? lines[0] : *error).substr(0, kLongestComplaint);
}

void require_disk_space() {
  constexpr std::uintmax_t kEnough = 64 << 20;
  const Scratch scratch;
  if (fs::space(scratch.path()).available < kEnough) {
    throw Error("the disk that holds {} is nearly full", scratch.path().parent_path().string());
  }
}

void throw_if_clash(const Toolchain& toolchain, const std::string& log) {
  // A clash shows in the headers, which come before a source's first line.
  if (Pattern(R"(\.(cu|cpp)[(:]\d)").search(complaint_in(log))) return;
  require_disk_space();
  const Trial trial = try_toolchain(toolchain);
  if (!trial.passed()) throw Error("{}. {}", trial.cause, trial.cure);
}

}  // namespace warpschool
