// A folder's owner holds a lock on it, which the kernel releases however the owner dies (flock(2)).
// So a folder of ours that can be locked is abandoned.
#include "os/scratch.h"

#include <dirent.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <climits>
#include <cstring>
#include <memory>
#include <mutex>

#include "os/error.h"
#include "os/hash.h"
#include "os/text.h"

namespace warpschool {
namespace {

constexpr std::string_view kRandomPart = "XXXXXX";

// It names the host, since a cluster's shared disk may not show one host's locks to another.
std::string scratch_prefix() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("warpschool-{:.8}-", content_hash(host.data()));
}

Descriptor open_folder(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

void remove_abandoned_folders(const fs::path& parent) {
  const std::string prefix = scratch_prefix();
  std::error_code ignored;
  // A cache has a thousand files, and std::filesystem would build a path for each at every write.
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(parent.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(prefix) || name.size() != prefix.size() + kRandomPart.size()) continue;
    const Descriptor folder = open_folder(parent / name);
    struct stat state {};
    if (fstat(folder.get(), &state) == 0 && state.st_uid == geteuid() &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(parent / name, ignored);
    }
  }
}

}  // namespace

Scratch::Scratch() {
  std::error_code failure;
  fs::path parent = real_path(fs::temp_directory_path(failure));
  if (failure || !is_plain_path(parent)) parent = real_path("/tmp");
  // Only once, as that folder can be large.
  static std::once_flag swept;
  std::call_once(swept, remove_abandoned_folders, parent);
  create_in(parent);
}

Scratch::Scratch(const fs::path& parent) {
  remove_abandoned_folders(parent);
  create_in(parent);
}

void Scratch::create_in(const fs::path& parent) {
  // Until it is locked a new folder looks abandoned, and another process may remove it.
  do {
    std::string name = parent / scratch_prefix().append(kRandomPart);
    if (mkdtemp(name.data()) == nullptr) {
      throw Error("cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
    }
    path_ = name;
    lock_ = open_folder(path_);
    // Where a file system has no locks this fails, but then nobody else can lock the folder.
    flock(lock_.get(), LOCK_EX);
  } while (!fs::exists(path_));
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::link(std::string_view name, const fs::path& target) const {
  fs::path link = path_ / name;
  if (!fs::is_symlink(link)) fs::create_symlink(fs::absolute(target), link);
  return link;
}

}  // namespace warpschool
