// The parent and the library talk through a scratch folder, as dry_run/protocol.h describes.
#include "runner/dry_run.h"

#include <algorithm>
#include <cstdlib>

#include "dry_run/protocol.h"
#include "os/error.h"

namespace warpschool {
namespace {

// Each follows "the simulator does not support".
std::string describe_stop(dry_run::Cause cause, const std::string& detail) {
  using dry_run::Cause;
  switch (cause) {
    case Cause::kProcess:
      return "starting another process in a dry run";
    case Cause::kSocket:
      return "using a socket in a dry run";
    case Cause::kSignal:
      return "signalling another process in a dry run";
    case Cause::kIpc:
      return "System V or POSIX interprocess communication in a dry run";
    case Cause::kDevice:
      return fmt::format("using the pipe or device {} in a dry run", display_path(detail));
    case Cause::kFolderMove:
      return fmt::format("renaming the folder {} in a dry run", display_path(detail));
    case Cause::kNoCopy:
      return fmt::format("changing {} in a dry run, as no temporary copy of it could be made",
                         display_path(detail));
    case Cause::kLongPath:
      return "a path as long as this program's in a dry run";
    case Cause::kOtherCall:
      return fmt::format("system call {} in a dry run", detail);
    case Cause::kNoFilter:
      break;
  }
  return "a dry run on this system, where a seccomp filter cannot be installed";
}

bool is_failed_end(const Finding& finding) {
  return finding.id == FindingId::kProgramFailed || finding.id == FindingId::kHostCrash;
}

// The kernel's answer to a trap that the library's handler could not take.
bool is_death_by_sigsys(const Finding& finding) {
  const auto* killed = finding.evidence.as<evidence::Killed>();
  return killed != nullptr && killed->signal == SIGSYS;
}

}  // namespace

DryRun::DryRun(const Layout& layout) {
  const fs::path library = layout.libraries / "libwarpschool_dry_run.so";
  // The dynamic linker would only warn, and run the program for real.
  if (access(library.c_str(), R_OK) != 0) throw Error("cannot read {}", library.string());
  // LD_PRELOAD is split at spaces and colons.
  library_ = scratch_.link(library.filename().string(), library);
  fs::create_directory(scratch_.path() / dry_run::kUpperFolder);
  fs::create_directory(scratch_.path() / dry_run::kMarksFolder);
  write_file(scratch_.path() / dry_run::kFirstRunFile, "");
}

Command DryRun::adjust(Command command) const {
  const char* inherited = std::getenv("LD_PRELOAD");
  std::string& preloaded =
      command.environment.try_emplace("LD_PRELOAD", inherited != nullptr ? inherited : "")
          .first->second;
  preloaded += " " + library_.string();
  command.environment[dry_run::kFolderVariable] = real_path(scratch_.path());
  return command;
}

std::string DryRun::read_message(const char* link) const {
  std::error_code absent;
  return fs::read_symlink(scratch_.path() / link, absent);
}

std::string DryRun::why_cut_short(const std::vector<Diagnosis>& findings,
                                  bool first_run_succeeded) const {
  const std::string stopped = read_message(dry_run::kStoppedLink);
  if (!stopped.empty()) return describe_stop(dry_run::Cause{stopped[0]}, stopped.substr(1));
  if (std::ranges::any_of(findings, is_death_by_sigsys))
    return "a system call while SIGSYS is blocked in a dry run";
  const std::string changed = read_message(dry_run::kChangedLink);
  if (changed.empty() || !first_run_succeeded || std::ranges::none_of(findings, is_failed_end))
    return "";
  return fmt::format("running this program again, as its first run may have changed {}",
                     display_path(changed));
}

bool DryRun::explain_end(std::vector<Diagnosis>& findings, bool first_run_succeeded) const {
  std::string why = why_cut_short(findings, first_run_succeeded);
  if (why.empty()) return false;
  std::erase_if(findings, is_failed_end);
  findings.push_back({{FindingId::kUnsupported, evidence::NotSimulated{std::move(why)}}});
  return true;
}

}  // namespace warpschool
