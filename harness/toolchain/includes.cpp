// The usual folders are known by name. The compiler is asked for the others only if need be.
#include "toolchain/includes.h"

#include <algorithm>

#include "schema/source_kind.h"

namespace warpschool {
namespace {

std::vector<fs::path> system_folders(const Toolchain& toolchain) {
  // Without the variables by which a user adds folders of their own.
  const Outcome listing =
      run_process({.arguments = {toolchain.host_compiler, "-xc++", "-E", "-v", "/dev/null"},
                   .environment = {{"LC_ALL", "C"}, {"CPATH", ""}, {"CPLUS_INCLUDE_PATH", ""}}});
  std::vector<fs::path> folders;
  bool in_list = false;
  for (const std::string& line : split(listing.output, '\n')) {
    if (in_list && line.starts_with(" /")) folders.push_back(real_path(trim(line)));
    in_list = line.starts_with("#include <...>") || (in_list && line.starts_with(' '));
  }
  return folders;
}

// A place is a folder or one file.
bool lies_in(const fs::path& path, const std::vector<fs::path>& places) {
  return std::ranges::any_of(
      places, [&](const fs::path& place) { return path == place || is_inside(path, place); });
}

}  // namespace

std::vector<fs::path> system_header_places(const Toolchain& toolchain) {
  const std::vector<fs::path> folders = system_folders(toolchain);
  std::vector<fs::path> places = folders;
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    for (fs::recursive_directory_iterator entry(
             folder, fs::directory_options::skip_permission_denied, unreadable);
         entry != fs::end(entry); entry.increment(unreadable)) {
      if (!entry->is_symlink(unreadable)) continue;
      const fs::path target = fs::canonical(entry->path(), unreadable);
      if (!target.empty() && !lies_in(target, places)) places.push_back(target);
    }
  }
  return places;
}

std::optional<fs::path> first_foreign_file(const Toolchain& toolchain, const Strings& included) {
  std::vector<fs::path> places;
  for (const std::string& path : included) {
    if (classify_source(path, toolchain.cuda_include.string()) != SourceKind::kUser) continue;
    if (places.empty()) places = system_header_places(toolchain);
    if (!lies_in(path, places)) return path;
  }
  return std::nullopt;
}

}  // namespace warpschool
