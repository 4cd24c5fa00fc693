// Files are known by their real path, as each tool spells a path in its own way.
#include "toolchain/user_files.h"

#include "schema/source_kind.h"

namespace warpschool {

void UserFiles::add(const fs::path& compiled_as, UserFile file) {
  files_[real_path(folder_ / compiled_as)] = std::move(file);
}

const UserFile* UserFiles::find(const std::string& path) {
  // A lesson's object may come from the cache, and name the folder of an earlier check.
  const bool in_lesson = toolchain_ == nullptr;
  const fs::path real =
      real_path(folder_ / (in_lesson ? fs::path(path).filename() : fs::path(path)));
  if (!files_.contains(real)) {
    if (!is_users_header(real)) return nullptr;
    add(real, {display_path(real), read_file(real)});
  }
  return &files_.at(real);
}

std::map<std::string, std::string> UserFiles::texts() const {
  std::map<std::string, std::string> texts;
  for (const auto& [path, file] : files_) texts[file.name] = file.text;
  return texts;
}

bool UserFiles::is_users_header(const fs::path& path) const {
  std::error_code unreadable;
  if (toolchain_ == nullptr || !fs::is_regular_file(path, unreadable)) return false;
  for (const char* linked_in : {"harness/gpu", "harness/sim", "harness/protocol"}) {
    if (is_inside(path, real_path(toolchain_->checkout / linked_in))) return false;
  }
  return classify_source(path.string(), toolchain_->cuda_include.string()) == SourceKind::kUser;
}

}  // namespace warpschool
