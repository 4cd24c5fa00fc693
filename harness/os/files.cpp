// Plain POSIX calls, because their errno says why a file could not be used.
#include "os/files.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "os/descriptor.h"
#include "os/error.h"
#include "os/text.h"

namespace warpschool {

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  struct stat state {};
  if (fstat(file.get(), &state) == 0)
    bytes.reserve(std::min<std::size_t>(state.st_size, max_bytes));
  std::array<char, 65536> block{};
  ssize_t count = file.get() < 0 ? -1 : read(file.get(), block.data(), block.size());
  for (; count > 0; count = read(file.get(), block.data(), block.size())) {
    bytes.append(block.data(), static_cast<std::size_t>(count));
    if (bytes.size() > max_bytes) {
      throw Error("{} is larger than {} bytes", path.string(), max_bytes);
    }
  }
  if (count < 0) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) { write_pieces(path, {bytes}); }

void write_pieces(const fs::path& path, const std::vector<std::string_view>& pieces) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  for (const std::string_view piece : pieces) {
    if (!write_all(file, piece))
      throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

fs::path real_path(const fs::path& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : real;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return path.string().starts_with((folder / "").string());
}

std::string display_path(const fs::path& path) {
  const fs::path here = fs::current_path();
  return (is_inside(path, here) ? path.lexically_relative(here) : path).string();
}

bool is_plain_path(const fs::path& path) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("/._-+", c) != nullptr;
  };
  return std::all_of(path.native().begin(), path.native().end(), is_plain);
}

bool is_litter(std::string_view name) {
  return (name.starts_with('.') && name != "..") || name.ends_with('~') ||
         is_one_of(name, {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__"});
}

std::vector<fs::path> search_path() {
  const char* path = std::getenv("PATH");
  std::vector<fs::path> folders;
  for (const std::string& folder : split(path == nullptr ? "/usr/bin:/bin" : path, ':')) {
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  }
  return folders;
}

fs::path find_program(const fs::path& name) {
  if (name.has_parent_path()) {
    const bool runs = access(name.c_str(), X_OK) == 0 && fs::is_regular_file(name);
    return runs ? fs::absolute(name) : fs::path();
  }
  for (const fs::path& folder : search_path()) {
    if (fs::path found = find_program(folder / name); !found.empty()) return found;
  }
  return {};
}

}  // namespace warpschool
