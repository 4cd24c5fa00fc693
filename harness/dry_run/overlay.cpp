// Whiteouts are kept apart from the upper layer, as marks named by a hash of the path. A folder
// that is removed and made again is then opaque with no more work, and a listing has nothing to
// skip.
#include "dry_run/overlay.h"

#include <fcntl.h>

#include <algorithm>

#include "dry_run/direct.h"

namespace warpschool::dry_run {
namespace {

constexpr int kMaxLinks = 40;  // as in Linux

constinit Path upper_root;
constinit timespec first_run{};

constexpr const char* kWhiteout = "/whiteout-";
// On a copy that began with what the first run had written.
constexpr const char* kInherited = "/inherited-";

Path mark_path(const char* kind, std::string_view path) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : path) hash = (hash ^ byte) * 0x100000001b3;
  return Path(scratch_folder).add("/").add(kMarksFolder).add(kind).add_number(hash);
}

void mark(const char* kind, const char* path) {
  const long made = direct(SYS_symlinkat, ".", AT_FDCWD, mark_path(kind, path).c_str());
  if (made != 0 && made != -EEXIST) stop(Cause::kNoCopy, path);
}

bool has_mark(const char* kind, const char* path) {
  return direct(SYS_faccessat, AT_FDCWD, mark_path(kind, path).c_str(), F_OK) == 0;
}

long status_of(const char* path, struct stat& status) {
  return direct(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
}

template <class Time>
bool is_since_first_run(const Time& time) {
  return time.tv_sec != first_run.tv_sec ? time.tv_sec > first_run.tv_sec
                                         : time.tv_nsec >= first_run.tv_nsec;
}

bool has_changed(const char* path) {
  struct stat status {};
  return status_of(path, status) == 0 && is_since_first_run(status.st_ctim);
}

// Not every file system records a time of birth.
bool may_be_new(const char* path) {
  struct statx status {};
  const bool known = direct(SYS_statx, AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 &&
                     (status.stx_mask & STATX_BTIME) != 0;
  return known ? is_since_first_run(status.stx_btime) : has_changed(path);
}

long add_link_target(Path& path, const char* link) {
  char target[Path::kCapacity];
  const long size = direct(SYS_readlinkat, AT_FDCWD, link, target, sizeof target);
  if (size < 0) return size;
  if (size == sizeof target) stop(Cause::kLongPath);
  path.add(without_upper({target, static_cast<std::size_t>(size)}));
  return 0;
}

bool copy_contents(const char* from, long to) {
  // Too large for the handler's stack. The lock on the overlay guards it.
  static char block[1U << 16U];
  const long source = direct(SYS_openat, AT_FDCWD, from, O_RDONLY | O_CLOEXEC);
  if (source < 0) return false;
  long count = 0;
  do {
    count = direct(SYS_read, source, block, sizeof block);
  } while (count > 0 && direct(SYS_write, to, block, count) == count);
  direct(SYS_close, source);
  return count == 0;
}

bool copy_file(const char* from, const char* to, bool with_contents) {
  struct stat status {};
  if (status_of(from, status) != 0) return false;
  if (S_ISLNK(status.st_mode)) {
    Path target;
    return add_link_target(target, from) == 0 &&
           direct(SYS_symlinkat, target.c_str(), AT_FDCWD, to) == 0;
  }
  if (!S_ISREG(status.st_mode)) return false;
  const long copy = direct(SYS_openat, AT_FDCWD, to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (copy < 0) return false;
  const bool copied = !with_contents || copy_contents(from, copy);
  const timespec times[] = {status.st_atim, status.st_mtim};
  direct(SYS_utimensat, copy, 0, times, 0);
  direct(SYS_fchmod, copy, status.st_mode & ACCESSPERMS);
  direct(SYS_close, copy);
  return copied;
}

// Takes the first name off a path. It is empty if only slashes are left.
std::string_view take_name(std::string_view& path) {
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(name.size());
  return name;
}

std::string_view parent_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace

bool start_overlay() {
  upper_root.add(scratch_folder).add("/").add(kUpperFolder);
  struct stat status {};
  if (stat(Path(scratch_folder).add("/").add(kFirstRunFile).c_str(), &status) != 0) return false;
  first_run = status.st_mtim;
  return true;
}

std::string_view without_upper(std::string_view path) {
  if (!path.starts_with(upper_root.view())) return path;
  return path.size() == upper_root.size() ? "/" : path.substr(upper_root.size());
}

Path link_of(int descriptor) {
  // Not /proc/self, whose links go when the main thread ends.
  Path link("/proc/self/task/");
  link.add_number(direct(SYS_gettid));
  return descriptor == AT_FDCWD ? link.add("/cwd") : link.add("/fd/").add_number(descriptor);
}

const char* Entry::lower() const {
  return path_.size() == upper_root.size() ? "/" : upper() + upper_root.size();
}

void Entry::go_to_root() {
  path_ = upper_root;
  type_ = S_IFDIR;
  in_upper_ = in_lower_ = parent_in_lower_ = true;
}

long Entry::enter(std::string_view name) {
  path_.add("/").add(name);
  // Removing a name gives its folder an upper layer, so other folders have no whiteouts.
  whited_out_ = in_upper_ && in_lower_ && has_mark(kWhiteout, lower());
  parent_in_lower_ = in_lower_;
  struct stat status {};
  type_ = 0;
  const long found = in_lower_ && !whited_out_ ? status_of(lower(), status) : -ENOENT;
  in_lower_ = found == 0;
  in_upper_ = in_upper_ && status_of(upper(), status) == 0;
  if (exists()) type_ = status.st_mode & S_IFMT;
  return found == -ENOENT ? 0 : found;
}

// Makes `target` the absolute path that this link stands for. False if there is none.
bool Entry::read_link(Path& target) {
  if (add_link_target(target, current()) != 0) return false;
  const bool absolute = target.view().starts_with('/');
  if (std::string_view(lower()).starts_with("/proc/")) {
    through_proc_ = true;
    // Such as "pipe:[7]" and "/tmp/x (deleted)".
    nameless_ = absolute ? target.view().ends_with(" (deleted)")
                         : target.view().find(':') != std::string_view::npos;
    if (nameless_) return false;
  }
  if (!absolute) target = Path(parent_of(lower())).add(target.view());
  return true;
}

long Entry::find(int folder, const char* path, bool follow) {
  // The kernel finds a bad pointer without crashing.
  if (direct(SYS_faccessat, AT_FDCWD, path, F_OK) == -EFAULT) return -EFAULT;
  if (*path == 0) return -ENOENT;
  Path whole;
  if (*path != '/') {
    if (add_link_target(whole, link_of(folder).c_str()) != 0) return -EBADF;
    if (!whole.view().starts_with('/')) return -ENOTDIR;
  }
  std::string_view rest = whole.add("/").add(path).view();
  go_to_root();
  int links = 0;
  for (std::string_view name = take_name(rest); !name.empty(); name = take_name(rest)) {
    if (name == ".") continue;
    // A link or `..` gives a new path, and the walk starts again on that.
    Path next;
    if (name == "..") {
      next.add(parent_of(lower()));
    } else {
      if (const long error = enter(name)) return error;
      if (!exists()) {
        if (rest.find_first_not_of('/') == std::string_view::npos) return 0;
        notice();
        return -ENOENT;
      }
      if (type_ != S_IFLNK || (rest.empty() && !follow)) {
        if (!rest.empty() && !is_folder()) return -ENOTDIR;
        continue;
      }
      if (++links > kMaxLinks) return -ELOOP;
      if (!read_link(next)) return nameless_ && rest.empty() ? 0 : -ENOENT;
    }
    whole = next.add(rest);
    rest = whole.view();
    go_to_root();
  }
  return 0;
}

Path Entry::lower_parent() const { return Path(parent_of(lower())); }

void Entry::make_upper_parents() const {
  Path folder;
  std::string_view rest = parent_of(lower());
  folder.add(upper_root.view());
  for (std::string_view name = take_name(rest); !name.empty(); name = take_name(rest)) {
    const long made = direct(SYS_mkdirat, AT_FDCWD, folder.add("/").add(name).c_str(), S_IRWXU);
    if (made != 0 && made != -EEXIST) stop(Cause::kNoCopy, lower());
  }
}

long Entry::prepare_parent() const {
  if (!parent_in_lower_) return 0;
  if (const long error = direct(SYS_faccessat, AT_FDCWD, lower_parent().c_str(), W_OK))
    return error;
  make_upper_parents();
  return 0;
}

void Entry::copy_up(bool with_contents) {
  if (in_upper_) return;
  make_upper_parents();
  if (!copy_file(lower(), upper(), with_contents)) stop(Cause::kNoCopy, lower());
  if (with_contents && has_changed(lower())) mark(kInherited, lower());
  in_upper_ = true;
}

void Entry::white_out() const {
  if (in_lower_) mark(kWhiteout, lower());
}

void Entry::notice() const {
  // These are always new: the kernel's own files, and by way of them the program and its input.
  const std::string_view path = lower();
  if (through_proc_ || path.starts_with("/proc/") || path.starts_with("/sys/")) return;
  bool changed = false;
  if (!exists()) {
    changed = parent_in_lower_ && !whited_out_ && has_changed(lower_parent().c_str());
  } else if (in_lower_ && is_folder()) {
    changed = may_be_new(lower());
  } else if (in_lower_) {
    changed = in_upper_ ? has_mark(kInherited, lower()) : has_changed(lower());
  }
  if (changed) report_changed(lower());
}

void Entry::notice_listing() const {
  if (in_lower_ && !through_proc_ && has_changed(lower())) report_changed(lower());
}

}  // namespace warpschool::dry_run
