// A change is checked against the lower layer's permissions and then made in the upper layer, where
// the kernel finds most other errors. The errors are those of each call's page in section 2 of the
// manual.
#include "dry_run/files.h"

#include <dirent.h>
#include <linux/major.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cstdio>

namespace warpschool::dry_run {
namespace {

long open_directly(const char* path, int flags, mode_t mode = 0) {
  return direct(SYS_openat, AT_FDCWD, path, flags, mode);
}

long find_existing(Entry& entry, At at, bool follow) {
  if (const long error = entry.find(at.folder, at.path, follow)) return error;
  if (entry.exists()) return 0;
  entry.notice();
  return -ENOENT;
}

// Finds a name that is free, and makes it ready to be created in the upper layer.
long find_new(Entry& entry, At at) {
  if (const long error = entry.find(at.folder, at.path, false)) return error;
  if (!entry.exists()) return entry.prepare_parent();
  entry.notice();
  return -EEXIST;
}

bool is_standard_stream(const struct stat& file) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status {};
    if (direct(SYS_fstat, stream, &status) != 0) continue;
    if (status.st_dev == file.st_dev && status.st_ino == file.st_ino) return true;
  }
  return false;
}

// null, zero, full, random and urandom, by their numbers in Linux's devices.txt.
bool is_harmless_device(const struct stat& file) {
  const unsigned number = minor(file.st_rdev);
  return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEM_MAJOR &&
         (number == 3 || number == 5 || (number >= 7 && number <= 9));
}

// For a pipe, a terminal, a device, or a file that has no name any more.
long open_special(const Entry& entry, int flags) {
  struct stat status {};
  if (const long error = direct(SYS_newfstatat, AT_FDCWD, entry.current(), &status, 0))
    return error;
  if (S_ISREG(status.st_mode) || is_harmless_device(status) || is_standard_stream(status))
    return open_directly(entry.current(), flags & ~O_CREAT);
  if (S_ISSOCK(status.st_mode)) return -ENXIO;
  // Reading would take what was meant for another, or wait for ever.
  if ((flags & O_ACCMODE) != O_WRONLY) stop(Cause::kDevice, entry.lower());
  if (const long error = direct(SYS_faccessat, AT_FDCWD, entry.current(), W_OK)) return error;
  return open_directly("/dev/null", O_WRONLY | (flags & (O_CLOEXEC | O_NONBLOCK)));
}

// The C library keeps shm_open's and sem_open's objects in a folder that holds plain files too.
bool is_posix_ipc(std::string_view path, int flags) {
  return path.starts_with("/dev/shm/sem.") ||
         (path.starts_with("/dev/shm/") && (flags & (O_NOFOLLOW | O_DIRECTORY)) == O_NOFOLLOW);
}

long open_unnamed(const Entry& folder, int flags, mode_t mode) {
  if (!folder.is_folder()) return -ENOTDIR;
  if (const long error = direct(SYS_faccessat, AT_FDCWD, folder.current(), W_OK)) return error;
  return open_directly(scratch_folder, flags, mode);
}

// Drops from what getdents64 gave the names that this layer is not to list. Returns the new size.
long keep_own_names(const Entry& folder, bool upper_layer, char* records, long size) {
  long kept = 0;
  for (long at = 0; at < size;) {
    const auto* record = reinterpret_cast<const dirent64*>(records + at);
    const std::string_view name = record->d_name;
    const long length = record->d_reclen;
    Entry entry = folder;
    const bool in_lower = name == "." || name == ".." || entry.enter(name) != 0 || entry.in_lower();
    if (in_lower != upper_layer) {
      std::memmove(records + kept, record, length);
      kept += length;
    }
    at += length;
  }
  return kept;
}

long read_layer(const Entry& folder, bool upper_layer, int descriptor, char* records,
                std::size_t size) {
  while (true) {
    const long given = direct(SYS_getdents64, descriptor, records, size);
    if (given <= 0) return given;
    if (const long kept = keep_own_names(folder, upper_layer, records, given)) return kept;
  }
}

void reopen(int descriptor, const char* folder) {
  const long opened = open_directly(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) stop(Cause::kNoCopy, folder);
  const bool close_on_exec = direct(SYS_fcntl, descriptor, F_GETFD) == FD_CLOEXEC;
  direct(SYS_dup3, opened, descriptor, close_on_exec ? O_CLOEXEC : 0);
  direct(SYS_close, opened);
}

bool is_in_upper(int descriptor) {
  char text[Path::kCapacity];
  const long size =
      direct(SYS_readlinkat, AT_FDCWD, link_of(descriptor).c_str(), text, sizeof text);
  const std::string_view path(text, std::max(size, 0L));
  return without_upper(path) != path;
}

// A folder in both layers lists the lower one's names, and then its descriptor is turned to the
// upper one for the names that are new. So a file that is copied up meanwhile is listed once.
long read_folder(const Entry& folder, int descriptor, char* records, std::size_t size) {
  if (!folder.in_upper() || !folder.in_lower())
    return direct(SYS_getdents64, descriptor, records, size);
  if (is_in_upper(descriptor)) {
    const bool rewound = direct(SYS_lseek, descriptor, 0, SEEK_CUR) == 0;
    if (!rewound) return read_layer(folder, true, descriptor, records, size);
    reopen(descriptor, folder.lower());
  }
  if (const long count = read_layer(folder, false, descriptor, records, size)) return count;
  reopen(descriptor, folder.upper());
  return read_layer(folder, true, descriptor, records, size);
}

long require_empty(const Entry& folder) {
  const long descriptor = open_directly(folder.current(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return descriptor;
  alignas(dirent64) char records[sizeof(dirent64)];
  constexpr int kDots = 2;
  int names = 0;
  while (names <= kDots) {
    const long size = read_folder(folder, descriptor, records, sizeof records);
    if (size <= 0) break;
    for (long at = 0; at < size; ++names) at += reinterpret_cast<dirent64*>(records + at)->d_reclen;
  }
  direct(SYS_close, descriptor);
  if (names <= kDots) return 0;
  folder.notice_listing();
  return -ENOTEMPTY;
}

// Whether an entry can give way to a folder, or to something else, by removal or renaming.
long require_replaceable(const Entry& entry, bool by_folder) {
  if (entry.is_folder() != by_folder) return by_folder ? -ENOTDIR : -EISDIR;
  return by_folder ? require_empty(entry) : 0;
}

// Only regular files really change. A folder with no permissions could not be cleared away.
template <class Change>
long change_status(At at, bool follow, Change change) {
  Entry entry;
  if (at.path != nullptr) {
    if (const long error = find_existing(entry, at, follow)) return error;
  } else if (direct(SYS_fcntl, at.folder, F_GETFD) < 0) {
    return -EBADF;
  } else if (entry.find(AT_FDCWD, link_of(at.folder).c_str(), true) != 0) {
    return 0;
  }
  if (entry.type() != S_IFREG) return 0;
  entry.copy_up();
  return change(entry.upper());
}

}  // namespace

long open_at(At at, int flags, mode_t mode) {
  const bool exclusive = (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
  Entry entry;
  if (const long error = entry.find(at.folder, at.path, !exclusive && (flags & O_NOFOLLOW) == 0))
    return error;
  if (is_posix_ipc(entry.lower(), flags)) stop(Cause::kIpc);
  if (!entry.exists() && (flags & O_CREAT) != 0) {
    const long error = entry.prepare_parent();
    return error != 0 ? error : open_directly(entry.upper(), flags, mode);
  }
  const bool truncates = (flags & O_TRUNC) != 0;
  const bool reads = (flags & O_ACCMODE) != O_WRONLY && !truncates;
  if (reads || exclusive || !entry.exists()) entry.notice();
  if (!entry.exists()) return -ENOENT;
  if (exclusive) return -EEXIST;
  if ((flags & O_TMPFILE) == O_TMPFILE) return open_unnamed(entry, flags, mode);
  // With these flags the kernel opens a folder or a mere path, or fails.
  if (entry.is_folder() || (flags & (O_PATH | O_DIRECTORY)) != 0)
    return open_directly(entry.current(), flags, mode);
  if (entry.type() == S_IFLNK && !entry.is_nameless()) return -ELOOP;
  if (entry.type() != S_IFREG) return open_special(entry, flags);
  if (!entry.in_upper() && ((flags & O_ACCMODE) != O_RDONLY || truncates)) {
    if (const long error = direct(SYS_faccessat, AT_FDCWD, entry.lower(), W_OK)) return error;
    entry.copy_up(!truncates);
  }
  return open_directly(entry.current(), flags & ~O_CREAT);
}

long truncate_path(const char* path, off_t size) {
  const long file = open_at({AT_FDCWD, path}, O_WRONLY | O_CLOEXEC | (size == 0 ? O_TRUNC : 0), 0);
  if (file < 0) return file;
  const long result = direct(SYS_ftruncate, file, size);
  direct(SYS_close, file);
  return result;
}

long mkdir_at(At at, mode_t mode) {
  Entry entry;
  if (const long error = find_new(entry, at)) return error;
  return direct(SYS_mkdirat, AT_FDCWD, entry.upper(), mode | S_IRWXU);
}

long mknod_at(At at, mode_t mode) {
  Entry entry;
  if (const long error = find_new(entry, at)) return error;
  if (S_ISCHR(mode) || S_ISBLK(mode)) stop(Cause::kDevice, entry.lower());
  return direct(SYS_mknodat, AT_FDCWD, entry.upper(), mode, 0);
}

long symlink_at(const char* target, At at) {
  Entry entry;
  if (const long error = find_new(entry, at)) return error;
  return direct(SYS_symlinkat, target, AT_FDCWD, entry.upper());
}

long link_at(At from, At to, int flags) {
  Entry source;
  Entry link;
  if (const long error = find_existing(source, from, (flags & AT_SYMLINK_FOLLOW) != 0))
    return error;
  if (const long error = find_new(link, to)) return error;
  if (source.is_folder()) return -EPERM;
  if (!source.is_nameless()) source.copy_up();
  return direct(SYS_linkat, AT_FDCWD, source.current(), AT_FDCWD, link.upper(),
                source.is_nameless() ? AT_SYMLINK_FOLLOW : 0);
}

long unlink_at(At at, int flags) {
  Entry entry;
  if (const long error = find_existing(entry, at, false)) return error;
  if (const long error = entry.prepare_parent()) return error;
  if (const long error = require_replaceable(entry, (flags & AT_REMOVEDIR) != 0)) return error;
  entry.white_out();
  return entry.in_upper() ? direct(SYS_unlinkat, AT_FDCWD, entry.upper(), flags) : 0;
}

long rename_at(At from, At to, unsigned flags) {
  if ((flags & ~RENAME_NOREPLACE) != 0)
    stop(Cause::kOtherCall, Path().add_number(SYS_renameat2).c_str());
  Entry source;
  Entry target;
  if (const long error = find_existing(source, from, false)) return error;
  if (const long error = flags != 0 ? find_new(target, to) : target.find(to.folder, to.path, false))
    return error;
  if (std::strcmp(source.lower(), target.lower()) == 0) return 0;
  if (const long error = source.prepare_parent()) return error;
  if (const long error = target.prepare_parent()) return error;
  if (const long error = target.exists() ? require_replaceable(target, source.is_folder()) : 0)
    return error;
  // It would take a copy of all that the folder holds.
  if (source.is_folder() && source.in_lower()) stop(Cause::kFolderMove, source.lower());
  source.copy_up();
  if (const long error = direct(SYS_renameat, AT_FDCWD, source.upper(), AT_FDCWD, target.upper()))
    return error;
  source.white_out();
  if (target.is_folder()) target.white_out();
  return 0;
}

long chmod_at(At at, mode_t mode) {
  return change_status(
      at, true, [&](const char* copy) { return direct(SYS_fchmodat, AT_FDCWD, copy, mode); });
}

long utimens_at(At at, const timespec* times, int flags) {
  return change_status(at, (flags & AT_SYMLINK_NOFOLLOW) == 0, [&](const char* copy) {
    return direct(SYS_utimensat, AT_FDCWD, copy, times, 0);
  });
}

long readlink_at(At at, char* buffer, std::size_t size) {
  return look(at, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, [&](At link) {
    char text[Path::kCapacity];
    const long count = direct(SYS_readlinkat, link.folder, link.path, text, sizeof text);
    if (count == sizeof text) stop(Cause::kLongPath);
    if (count < 0) return count;
    return as_word(without_upper({text, static_cast<std::size_t>(count)}).copy(buffer, size));
  });
}

long get_cwd(char* buffer, std::size_t size) {
  char text[Path::kCapacity];
  const long count = direct(SYS_getcwd, text, sizeof text);
  if (count == -ERANGE) stop(Cause::kLongPath);
  if (count < 0) return count;
  const std::string_view folder = without_upper(text);
  if (folder.size() >= size) return -ERANGE;
  buffer[folder.copy(buffer, size)] = 0;
  return as_word(folder.size() + 1);
}

long get_dents(int folder, char* buffer, std::size_t size) {
  Entry entry;
  if (const long error = entry.find(folder, ".", true)) return error;
  entry.notice_listing();
  return read_folder(entry, folder, buffer, size);
}

}  // namespace warpschool::dry_run
