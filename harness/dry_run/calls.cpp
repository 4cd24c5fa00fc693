// A call that is named nowhere in this file ends the run, so one that was overlooked does no harm.
#include "dry_run/calls.h"

#include <linux/fs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <atomic>
#include <csignal>

#include "dry_run/files.h"
#include "os/recent_linux.h"
#include "os/seccomp.h"

namespace warpschool::dry_run {
namespace {

using seccomp::Argument;
using seccomp::fail_with;
using seccomp::Filter;
using seccomp::kAllow;

// clang-format off
// These reach only the caller, or what it has open for writing: a copy, or what it inherited.
constexpr std::uint32_t kHarmlessCalls[] = {
    // Descriptors
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_preadv2, SYS_pwritev2, SYS_lseek, SYS_close, kSysCloseRange, SYS_fstat, SYS_fstatfs,
    SYS_ftruncate, SYS_fallocate, SYS_fadvise64, SYS_readahead, SYS_sendfile, SYS_splice,
    SYS_copy_file_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fcntl, SYS_flock, SYS_fchdir, SYS_umask,
    SYS_memfd_create, SYS_fgetxattr, SYS_flistxattr,
    // Sockets that are connected to nothing, or to each other
    SYS_socket, SYS_socketpair, SYS_getsockopt, SYS_setsockopt, SYS_getsockname, SYS_getpeername,
    SYS_recvfrom, SYS_recvmsg, SYS_shutdown,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_mlock, SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_mbind, SYS_get_mempolicy,
    SYS_set_mempolicy, SYS_membarrier, SYS_process_vm_readv,
    // Threads, and waiting
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_nanosleep,
    SYS_clock_nanosleep, SYS_ppoll, SYS_pselect6, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    SYS_restart_syscall, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group, SYS_prctl, SYS_setrlimit,
    // Its own signals
    SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_rt_sigpending, SYS_sigaltstack,
    SYS_signalfd4, SYS_setitimer, SYS_getitimer, SYS_timer_create, SYS_timer_settime,
    SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete,
    // Questions
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getpgid, SYS_getsid, SYS_capget, SYS_getcpu,
    SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_getpriority, SYS_sched_getaffinity, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getrlimit,
#ifdef __x86_64__
    // Older forms of the above
    SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_pause,
    SYS_alarm, SYS_time, SYS_getpgrp, SYS_arch_prctl,
#endif
};

// Programs seldom look at what these did, so they succeed and do nothing.
constexpr std::uint32_t kPretendedCalls[] = {
    SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_sync_file_range, SYS_fchown, SYS_fchownat,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_setpriority, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_setpgid,
#ifdef __x86_64__
    SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
};

// Told that these are absent, libraries use the older calls.
constexpr std::uint32_t kAbsentCalls[] = {kSysClone3, kSysOpenat2, kSysFchmodat2};

// Those that the library's own file calls come down to.
constexpr std::uint32_t kDirectCalls[] = {
    SYS_openat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, kSysFaccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_linkat,
    SYS_unlinkat, SYS_renameat, SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_getxattr, SYS_lgetxattr,
    SYS_listxattr, SYS_llistxattr, SYS_rt_sigaction,
};
// clang-format on

Cause cause_of(long call) {
  switch (call) {
    // clang-format off
    case SYS_clone: case SYS_execve: case SYS_execveat:
#ifdef __x86_64__
    case SYS_fork: case SYS_vfork:
#endif
      return Cause::kProcess;
    case SYS_connect: case SYS_bind: case SYS_listen: case SYS_accept: case SYS_accept4:
    case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg:
      return Cause::kSocket;
    case SYS_kill: case SYS_tkill: case SYS_tgkill: case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
      return Cause::kSignal;
    case SYS_shmget: case SYS_shmat: case SYS_shmctl: case SYS_semget: case SYS_semop:
    case SYS_semtimedop: case SYS_semctl: case SYS_msgget: case SYS_msgsnd: case SYS_msgrcv:
    case SYS_msgctl: case SYS_mq_open: case SYS_mq_unlink:
      return Cause::kIpc;
    // clang-format on
    default:
      return Cause::kOtherCall;
  }
}

[[noreturn]] void stop_at(long call) { stop(cause_of(call), Path().add_number(call).c_str()); }

// The kernel kills a thread that is trapped while it blocks SIGSYS, and the C library blocks every
// signal as it starts or ends a thread. So SIGSYS is taken out of every mask.
constexpr std::uint64_t kSigsysBit = std::uint64_t{1} << (SIGSYS - 1U);

long set_signal_mask(std::uint64_t& blocked, long how, const std::uint64_t* set,
                     std::uint64_t* old) {
  const std::uint64_t before = blocked;
  if (set != nullptr) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
    if (how == SIG_BLOCK) blocked |= *set;
    if (how == SIG_UNBLOCK) blocked &= ~*set;
    if (how == SIG_SETMASK) blocked = *set;
    blocked &= ~kSigsysBit;
  }
  if (old != nullptr) *old = before;
  return 0;
}

// The kernel's own struct, which is the same on x86-64 and Arm64.
struct SignalAction {
  std::uint64_t handler;
  std::uint64_t flags;
  std::uint64_t restorer;
  std::uint64_t mask;
};

long set_signal_action(long signal, const SignalAction* wanted, SignalAction* old) {
  SignalAction action = wanted != nullptr ? *wanted : SignalAction{};
  action.mask &= ~kSigsysBit;
  const bool sets = wanted != nullptr && signal != SIGSYS;
  return direct(SYS_rt_sigaction, signal, sets ? &action : nullptr, old, sizeof action.mask);
}

// To look up a user, the C library tries a caching daemon first, and does without if there is none.
bool is_name_cache(const sockaddr_un* address, std::size_t size) {
  return address != nullptr && size == sizeof *address && address->sun_family == AF_UNIX &&
         std::strncmp(address->sun_path, "/var/run/nscd/socket", sizeof address->sun_path) == 0;
}

// A call's argument, as whichever type a parameter has.
struct Word {
  long value;

  template <class Type>
  operator Type() const {
    if constexpr (std::is_pointer_v<Type>) return reinterpret_cast<Type>(value);
    if constexpr (!std::is_pointer_v<Type>) return static_cast<Type>(value);
  }
};

long emulate_on_files(const Call& call) {
  const long* raw = call.arguments;
  const Word a{raw[0]}, b{raw[1]}, c{raw[2]}, d{raw[3]}, e{raw[4]};
  const At plain{AT_FDCWD, a};
  const At at{a, b};
  // The same call again, on the path that the overlay finds.
  const auto again_at = [&](At found) {
    return direct(call.number, found.folder, found.path, raw[2], raw[3], raw[4]);
  };
  const auto again = [&](At found) {
    return direct(call.number, found.path, raw[1], raw[2], raw[3]);
  };
  switch (call.number) {
    // clang-format off
    case SYS_openat:     return open_at(at, c, d);
    case SYS_newfstatat: case kSysFaccessat2: return look(at, d, again_at);
    case SYS_statx:      return look(at, c, again_at);
    case SYS_faccessat:  return look(at, 0, again_at);
    case SYS_chdir: case SYS_statfs: case SYS_getxattr: case SYS_listxattr:
      return look(plain, 0, again);
    case SYS_lgetxattr: case SYS_llistxattr: return look(plain, AT_SYMLINK_NOFOLLOW, again);
    case SYS_readlinkat: return readlink_at(at, c, d);
    case SYS_getcwd:     return get_cwd(a, b);
    case SYS_getdents64: return get_dents(a, b, c);
    case SYS_truncate:   return truncate_path(a, b);
    case SYS_mkdirat:    return mkdir_at(at, c);
    case SYS_mknodat:    return mknod_at(at, c);
    case SYS_symlinkat:  return symlink_at(a, {b, c});
    case SYS_linkat:     return link_at(at, {c, d}, e);
    case SYS_unlinkat:   return unlink_at(at, c);
    case SYS_renameat:   return rename_at(at, {c, d}, 0);
    case SYS_renameat2:  return rename_at(at, {c, d}, e);
    case SYS_fchmodat:   return chmod_at(at, c);
    case SYS_fchmod:     return chmod_at({a, nullptr}, b);
    case SYS_utimensat:  return utimens_at(at, c, d);
#ifdef __x86_64__
    case SYS_open:       return open_at(plain, b, c);
    case SYS_creat:      return open_at(plain, O_WRONLY | O_CREAT | O_TRUNC, b);
    case SYS_stat:       return emulate_on_files({SYS_newfstatat, {AT_FDCWD, a, b, 0}});
    case SYS_lstat:
      return emulate_on_files({SYS_newfstatat, {AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW}});
    case SYS_access:     return emulate_on_files({SYS_faccessat, {AT_FDCWD, a, b}});
    case SYS_readlink:   return readlink_at(plain, b, c);
    case SYS_mkdir:      return mkdir_at(plain, b);
    case SYS_mknod:      return mknod_at(plain, b);
    case SYS_symlink:    return symlink_at(a, {AT_FDCWD, b});
    case SYS_link:       return link_at(plain, {AT_FDCWD, b}, 0);
    case SYS_unlink:     return unlink_at(plain, 0);
    case SYS_rmdir:      return unlink_at(plain, AT_REMOVEDIR);
    case SYS_rename:     return rename_at(plain, {AT_FDCWD, b}, 0);
    case SYS_chmod:      return chmod_at(plain, b);
#endif
    // clang-format on
    default:
      stop_at(call.number);
  }
}

void allow_on_itself(Filter& filter) {
  const auto self = static_cast<std::uint32_t>(getpid());
  for (const std::uint32_t call :
       {SYS_kill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo}) {
    filter.on(call, kAllow, {Argument{0}.is(self)});
  }
  // Signal 0 only asks whether a process exists.
  filter.on(SYS_kill, kAllow, {Argument{1}.is(0)});
  filter.on(SYS_prlimit64, kAllow, {Argument{0}.is(0)});
  filter.on(SYS_prlimit64, kAllow, {Argument{0}.is(self)});
  filter.on(SYS_clone, kAllow, {Argument{0}.has(CLONE_THREAD)});
  // With no address, it needs a connection.
  filter.on(SYS_sendto, kAllow, {Argument{5}.is(0)});
}

void allow_some_ioctls(Filter& filter) {
  for (const std::uint32_t request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX}) {
    filter.on(SYS_ioctl, kAllow, {Argument{1}.is(request)});
  }
  // The program has no terminal to set, and one that cannot clone a file copies it.
  filter.on(SYS_ioctl, fail_with(ENOTTY), {Argument{1}.is('T' << 8U, 0xff00)});
  filter.on(SYS_ioctl, fail_with(EOPNOTSUPP), {Argument{1}.is(FICLONE)});
}

}  // namespace

bool install_filter() {
  Filter filter(seccomp::kTrap);
  for (const std::uint32_t call : kHarmlessCalls) filter.on(call, kAllow);
  for (const std::uint32_t call : kPretendedCalls) filter.on(call, seccomp::kPretend);
  for (const std::uint32_t call : kAbsentCalls) filter.on(call, fail_with(ENOSYS));
  for (const std::uint32_t call : kDirectCalls)
    filter.on(call, kAllow, {Argument{5}.is(kPassword)});
  allow_on_itself(filter);
  allow_some_ioctls(filter);
  return filter.install();
}

long emulate(const Call& call) {
  const Word a{call.arguments[0]}, b{call.arguments[1]}, c{call.arguments[2]};
  if (call.number == SYS_rt_sigprocmask) return set_signal_mask(*call.blocked_signals, a, b, c);
  if (call.number == SYS_rt_sigaction) return set_signal_action(a, b, c);
  if (call.number == SYS_connect && is_name_cache(b, c)) return -ENOENT;
  // No other handler can interrupt this one, so a thread never waits for itself.
  static constinit std::atomic_flag overlay_is_busy;
  constexpr timespec kPause{.tv_sec = 0, .tv_nsec = 20'000};
  while (overlay_is_busy.test_and_set(std::memory_order_acquire)) direct(SYS_nanosleep, &kPause);
  const long result = emulate_on_files(call);
  overlay_is_busy.clear(std::memory_order_release);
  return result;
}

}  // namespace warpschool::dry_run
