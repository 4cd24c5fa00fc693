// A file's time of modification stands for its last use.
#include "toolchain/file_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "os/error.h"
#include "os/staged_file.h"

namespace warpschool {
namespace {

constexpr std::uintmax_t kCacheMebibyte = std::uintmax_t{1} << 20U;

// What a killed check left half written is dropped in its turn, like any other file.
void drop_oldest(const FileCache& cache) {
  std::multimap<double, std::pair<fs::path, std::uintmax_t>, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache.folder)) {
    struct stat state {};
    if (lstat(entry.path().c_str(), &state) != 0) continue;
    newest_first.emplace(static_cast<double>(state.st_mtim.tv_sec) +
                             static_cast<double>(state.st_mtim.tv_nsec) * 1e-9,
                         std::pair(entry.path(), state.st_size));
  }
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
  for (const auto& [time, file] : newest_first) {
    bytes += file.second;
    if (++files > cache.most_files || bytes > cache.most_bytes) fs::remove_all(file.first);
  }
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
    drop_oldest(*this);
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
