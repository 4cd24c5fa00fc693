// Any log gives one finding, at a line of the user's file or at none, unless it blames the machine.
#include "toolchain/diagnostics.h"
#include "os/error.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {
namespace {

void check(const Finding& finding) {
  require(finding.id == FindingId::kCompileError || finding.id == FindingId::kUnsupported,
          "the id is one of two");
  require(finding.severity == Severity::kError, "a failed build is an error");
  for (const Site& site : finding.sites) {
    require(site.file == "mine.cu" && site.line >= 0, "a site is in the user's file");
  }
}

}  // namespace

void try_input(std::string_view bytes) try {
  UserFiles files("/nowhere");
  files.add("exercise.cu", {"mine.cu", ""});
  check(compile_failure(bytes, files));
  check(link_failure(bytes, files, {}));
} catch (const Error& error) {
  require(*error.what() != '\0', "a fault of the machine has a reason");
}

}  // namespace warpschool::fuzz
