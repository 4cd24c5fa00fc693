// The system calls on files, carried out on the overlay.
//
// Each takes the arguments of the call that it is named for, and returns what the kernel would: a
// failure is a negated errno. Only one thread may be in them at a time.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <cstddef>

#include "dry_run/direct.h"
#include "dry_run/overlay.h"

namespace warpschool::dry_run {

// A path as the *at calls take it: a relative one starts from the descriptor of a folder.
struct At {
  int folder;
  const char* path;
};

// For a call that changes nothing. `ask` makes it on the path that it is given.
template <class Ask>
long look(At at, int flags, Ask ask) {
  if ((flags & AT_EMPTY_PATH) != 0 && (at.path == nullptr || *at.path == 0)) return ask(at);
  Entry entry;
  if (const long error = entry.find(at.folder, at.path, (flags & AT_SYMLINK_NOFOLLOW) == 0))
    return error;
  entry.notice();
  return entry.exists() ? ask(At{AT_FDCWD, entry.current()}) : -ENOENT;
}

long open_at(At at, int flags, mode_t mode);
long truncate_path(const char* path, off_t size);
long mkdir_at(At at, mode_t mode);
long mknod_at(At at, mode_t mode);
long symlink_at(const char* target, At at);
long link_at(At from, At to, int flags);
long unlink_at(At at, int flags);
long rename_at(At from, At to, unsigned flags);
// With a null path, these two act on the descriptor.
long chmod_at(At at, mode_t mode);
long utimens_at(At at, const timespec* times, int flags);
long readlink_at(At at, char* buffer, std::size_t size);
long get_cwd(char* buffer, std::size_t size);
long get_dents(int folder, char* buffer, std::size_t size);

}  // namespace warpschool::dry_run
