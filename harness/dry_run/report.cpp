// Each report is a symbolic link in the scratch folder: see protocol.h.
#include "dry_run/report.h"

#include <fcntl.h>

#include "dry_run/direct.h"
#include "dry_run/path.h"

namespace warpschool::dry_run {
namespace {

Path link_path(const char* name) { return Path(scratch_folder).add("/").add(name); }

}  // namespace

void stop(Cause cause, const char* detail) {
  char message[Path::kCapacity] = {static_cast<char>(cause)};
  std::strncpy(message + 1, detail, sizeof message - 2);
  direct(SYS_symlinkat, message, AT_FDCWD, link_path(kStoppedLink).c_str());
  _exit(1);
}

void report_changed(const char* path) {
  const Path link = link_path(kChangedLink);
  direct(SYS_unlinkat, AT_FDCWD, link.c_str(), 0);
  direct(SYS_symlinkat, path, AT_FDCWD, link.c_str());
}

}  // namespace warpschool::dry_run
