// A file's time of modification stands for its last use.
#include "toolchain/file_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "os/error.h"
#include "os/staged_file.h"

namespace warpschool {
namespace {

constexpr std::uintmax_t kCacheMebibyte = std::uintmax_t{1} << 20U;

struct CacheSize {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
};

// Returns what is left.
CacheSize drop_oldest(const FileCache& cache) {
  struct Entry {
    std::string name;
    std::int64_t nanoseconds;
    std::uintmax_t bytes;
  };
  // This runs in every check, and std::filesystem takes five times as long.
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(cache.folder.c_str()), closedir);
  if (!folder) return {};
  std::vector<Entry> entries;
  std::uintmax_t bytes = 0;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat state {};
    if (fstatat(dirfd(folder.get()), entry->d_name, &state, AT_SYMLINK_NOFOLLOW) != 0 ||
        S_ISDIR(state.st_mode))
      continue;
    entries.push_back({entry->d_name, state.st_mtim.tv_sec * 1'000'000'000 + state.st_mtim.tv_nsec,
                       static_cast<std::uintmax_t>(state.st_size)});
    bytes += state.st_size;
  }
  const auto exceeds = [&](std::size_t tenths_spare) {
    return entries.size() > cache.most_files - cache.most_files / 10 * tenths_spare ||
           bytes > cache.most_bytes - cache.most_bytes / 10 * tenths_spare;
  };
  if (!exceeds(0)) return {entries.size(), bytes};
  // Room is made for many writes at once.
  std::ranges::sort(entries, std::greater(), &Entry::nanoseconds);
  for (; exceeds(1); entries.pop_back()) {
    unlinkat(dirfd(folder.get()), entries.back().name.c_str(), 0);
    bytes -= entries.back().bytes;
  }
  return {entries.size(), bytes};
}

// A check writes a dozen files, and looking over a full cache takes longer than writing one. So a
// process adds up its own writes, and looks now and then for those of others.
void make_room_after(const FileCache& cache, std::size_t bytes_written) {
  constexpr unsigned kWritesBetweenLooks = 16;
  struct Known {
    CacheSize size;
    unsigned writes = 0;
  };
  static std::mutex mutex;
  static std::map<fs::path, Known> folders;
  const std::lock_guard lock(mutex);
  Known& known = folders[cache.folder];
  known.size = {known.size.files + 1, known.size.bytes + bytes_written};
  if (known.writes++ % kWritesBetweenLooks == 0 || known.size.files > cache.most_files ||
      known.size.bytes > cache.most_bytes)
    known.size = drop_oldest(cache);
}

}  // namespace

bool FileCache::has(const std::string& name) const {
  std::error_code failure;
  // A power cut can leave a renamed file empty.
  if (fs::file_size(folder / name, failure) == 0 || failure) return false;
  fs::last_write_time(folder / name, fs::file_time_type::clock::now(), failure);
  return true;
}

std::optional<std::string> FileCache::read(const std::string& name) const try {
  return has(name) ? std::optional(read_file(folder / name)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

bool FileCache::is_writable() const {
  std::error_code failure;
  fs::create_directories(folder, failure);
  return access(folder.c_str(), W_OK) == 0;
}

void FileCache::write(const std::string& name, std::string_view bytes) const {
  if (bytes.size() > most_bytes / 2) return;
  try {
    fs::create_directories(folder);
    StagedFile(folder / name, bytes, folder).commit();
    make_room_after(*this, bytes.size());
  } catch (const std::runtime_error&) {
    return;  // A cache that cannot be written only makes the next check slower.
  }
}

FileCache build_cache(const fs::path& root) {
  return {root / "builds", 1000, 256 * kCacheMebibyte};
}

FileCache header_cache(const fs::path& root) {
  return {root / "headers", 100, 256 * kCacheMebibyte};
}

std::string state_of_environment() {
  std::string state;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (is_one_of(text.substr(0, text.find('=')), {"TMPDIR", "_", "OLDPWD", "MAKEFLAGS"})) continue;
    state.append(text).push_back('\0');
  }
  return state;
}

std::string fingerprint_of_files(const Strings& paths) {
  std::string text;
  for (const std::string& path : paths) {
    struct stat state {};
    stat(path.c_str(), &state);
    text += fmt::format("{} {} {}.{}\n", path, state.st_size, state.st_ctim.tv_sec,
                        state.st_ctim.tv_nsec);
  }
  return text;
}

}  // namespace warpschool
