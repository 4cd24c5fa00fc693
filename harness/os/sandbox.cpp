// Whatever is not listed is refused. A system call that is not listed seems not to exist, which is
// the failure that C libraries know how to work round.
#include "os/sandbox.h"

#include <linux/capability.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstring>

#include "os/descriptor.h"
#include "os/error.h"
#include "os/recent_linux.h"
#include "os/seccomp.h"
#include "os/text.h"

namespace warpschool {
namespace {

using Guest = Sandbox::Guest;
using seccomp::Argument;
using seccomp::fail_with;
using seccomp::Filter;
using seccomp::kAllow;
using seccomp::kPretend;

constexpr std::uint64_t kFileRights =
    landlock::kExecute | landlock::kReadFile | landlock::kWriteFile;
constexpr std::uint64_t kRead = landlock::kExecute | landlock::kReadFile | landlock::kReadFolder;
constexpr std::uint64_t kReadAndWrite = kRead | landlock::kWriteFile;
// No links and no pipes, by which the parent could be led to read elsewhere or to wait for ever.
constexpr std::uint64_t kOwn = kReadAndWrite | landlock::kMakeFile | landlock::kRemoveFile;

bool grant(const Descriptor& rules, const char* path, std::uint64_t rights) {
  const Descriptor place(open(path, O_PATH | O_CLOEXEC));
  struct stat state {};
  if (fstat(place.get(), &state) != 0) return true;
  const landlock::PathRule rule{S_ISDIR(state.st_mode) ? rights : rights & kFileRights,
                                place.get()};
  return syscall(kSysLandlockAddRule, rules.get(), landlock::kPathRule, &rule, 0) == 0;
}

bool restrict_files(const Sandbox& sandbox) {
  const landlock::Ruleset handled{landlock::kAllRights};
  const Descriptor rules(
      static_cast<int>(syscall(kSysLandlockCreateRuleset, &handled, sizeof handled, 0)));
  // A rule on /proc lasts only while the kernel remembers the entry, so this one stays open.
  open("/proc/self", O_PATH);
  // NVIDIA's driver does not start unless it can write its threads' names there.
  bool granted =
      grant(rules, "/proc/self", sandbox.guest == Guest::kGpuProgram ? kReadAndWrite : kRead) &&
      grant(rules, "/dev/null", kReadAndWrite);
  if (!sandbox.folder.empty()) granted &= grant(rules, sandbox.folder.c_str(), kOwn);
  for (const fs::path& path : sandbox.readable) granted &= grant(rules, path.c_str(), kRead);
  for (const fs::path& path : sandbox.devices) granted &= grant(rules, path.c_str(), kReadAndWrite);
  return granted && syscall(kSysLandlockRestrictSelf, rules.get(), 0) == 0;
}

// Root keeps only its way through other users' folders, which Landlock bounds.
bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[2] = {};
  if (syscall(SYS_capget, &header, sets) != 0) return false;
  const std::uint32_t kept =
      sets[0].effective & (CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_DAC_READ_SEARCH));
  sets[0] = {kept, kept, 0};
  sets[1] = {};
  return syscall(SYS_capset, &header, sets) == 0;
}

// These reach only the caller, what it has open, or what Landlock guards.
// clang-format off
constexpr std::uint32_t kHarmlessCalls[] = {
    // Files
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_openat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat,
    kSysFaccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_mkdirat, SYS_mknodat, SYS_symlinkat,
    SYS_ftruncate, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fcntl, kSysCloseRange,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_mlock, SYS_munlock, SYS_mbind, SYS_get_mempolicy, SYS_set_mempolicy, SYS_membarrier,
    // Threads, and waiting
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_nanosleep,
    SYS_clock_nanosleep, SYS_ppoll, SYS_pselect6, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_timerfd_create, SYS_timerfd_settime, SYS_restart_syscall, SYS_execve,
    SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
    // Its own signals
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    // Questions
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getgroups, SYS_getpgid, SYS_getcpu, SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo,
    SYS_getrandom, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getpriority,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_getrlimit,
#ifdef __x86_64__
    // Older forms of the above
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_unlink,
    SYS_rename, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_dup2, SYS_pipe, SYS_poll,
    SYS_select, SYS_epoll_wait, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp, SYS_arch_prctl,
#endif
};
// clang-format on

// Landlock's first version lets a file that may be read be emptied as it is opened.
void guard_truncation(Filter& filter) {
  for (const std::uint32_t mode : {O_RDONLY, O_ACCMODE}) {
    filter.on(SYS_openat, fail_with(EACCES), {Argument{2}.is(O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
#ifdef __x86_64__
    filter.on(SYS_open, fail_with(EACCES), {Argument{1}.is(O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
#endif
  }
}

void guard_other_processes(Filter& filter) {
  for (const std::uint32_t call : {SYS_kill, SYS_tgkill}) {
    filter.on(call, kAllow, {Argument{0}.is(static_cast<std::uint32_t>(getpid()))});
    filter.on(call, fail_with(EPERM));
  }
  // The owner of a file is sent its signals, and a lease stalls whoever opens the file next.
  for (const std::uint32_t command : {F_SETOWN, F_SETOWN_EX, F_SETLEASE}) {
    filter.on(SYS_fcntl, fail_with(EPERM), {Argument{1}.is(command)});
  }
  filter.on(SYS_prlimit64, kAllow, {Argument{0}.is(0)});
  filter.on(SYS_prctl, kAllow, {Argument{0}.is(PR_SET_NAME)});
  filter.on(SYS_prctl, kAllow, {Argument{0}.is(PR_GET_NAME)});
  filter.on(SYS_prctl, fail_with(EINVAL));
  for (const std::uint32_t call :
       {SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_setpriority}) {
    filter.on(call, kPretend);
  }
}

void guard_cloning(Filter& filter, Guest guest) {
  constexpr std::uint32_t kNever = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                                   CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
  const std::uint32_t needed = guest == Guest::kTool ? 0 : CLONE_THREAD;
  filter.on(SYS_clone, kAllow, {Argument{0}.is(needed, kNever | needed)});
  filter.on(SYS_clone, fail_with(EPERM));
#ifdef __x86_64__
  filter.on(SYS_vfork, guest == Guest::kTool ? kAllow : fail_with(EPERM));
#endif
}

// The driver works by ioctl, and listens on a local socket, to which nobody need come.
void admit_driver(Filter& filter) {
  constexpr std::uint32_t kIoctlFamily = 0xff00;
  for (const std::uint32_t family : {SIOCSPGRP, 'f' << 8U, 'v' << 8U, 'X' << 8U, 0x9400}) {
    // Those of sockets and of file systems, some of which alter a file that is open for reading.
    filter.on(SYS_ioctl, fail_with(ENOTTY), {Argument{1}.is(family & kIoctlFamily, kIoctlFamily)});
  }
  // Datagrams can be sent without connecting.
  filter.on(SYS_socket, fail_with(EACCES), {Argument{1}.is(SOCK_DGRAM, 0xe)});
  filter.on(SYS_socket, kAllow, {Argument{0}.is(AF_UNIX)});
  filter.on(SYS_connect, fail_with(ENOENT));
  for (const std::uint32_t call : {SYS_ioctl, SYS_bind, SYS_listen, SYS_setsockopt, SYS_getsockopt,
                                   SYS_getsockname, SYS_shutdown, SYS_memfd_create}) {
    filter.on(call, kAllow);
  }
}

// The filter knows the file only by its number, so no other file may take that.
void admit_shared_descriptor(Filter& filter, std::uint32_t descriptor) {
  filter.on(SYS_mmap, kAllow,
            {Argument{3}.is(MAP_SHARED, MAP_SHARED | MAP_ANONYMOUS), Argument{4}.is(descriptor)});
  filter.on(SYS_close, fail_with(EPERM), {Argument{0}.is(descriptor)});
  filter.on(kSysCloseRange, fail_with(EPERM),
            {Argument{0}.at_most(descriptor), Argument{1}.at_least(descriptor)});
  filter.on(SYS_dup3, fail_with(EPERM), {Argument{1}.is(descriptor)});
#ifdef __x86_64__
  filter.on(SYS_dup2, fail_with(EPERM), {Argument{1}.is(descriptor)});
#endif
}

bool restrict_calls(const Sandbox& sandbox) {
  const Guest guest = sandbox.guest;
  Filter filter(fail_with(ENOSYS));
  guard_truncation(filter);
  guard_other_processes(filter);
  guard_cloning(filter, guest);
  if (guest == Guest::kGpuProgram) admit_driver(filter);
  if (sandbox.shared_descriptor >= 0) admit_shared_descriptor(filter, sandbox.shared_descriptor);
  // Shared memory counts towards no limit.
  if (guest == Guest::kProgram)
    filter.on(SYS_mmap, fail_with(EPERM), {Argument{3}.has(MAP_SHARED)});
  filter.on(SYS_socket, fail_with(EACCES));
  filter.on(SYS_ioctl, fail_with(ENOTTY));
  for (const std::uint32_t call : kHarmlessCalls) filter.on(call, kAllow);
  return filter.install();
}

std::string process_file(pid_t pid, const char* name) try {
  return read_file(fmt::format("/proc/{}/{}", pid, name));
} catch (const Error&) {
  return "";
}

std::uint64_t number_after(const std::string& text, std::string_view label) {
  const std::size_t at = text.rfind(label);
  return at == std::string::npos ? 0 : std::strtoull(&text[at + label.size()], nullptr, 10);
}

}  // namespace

std::string why_no_sandbox() {
  if (syscall(kSysLandlockCreateRuleset, nullptr, 0, landlock::kAskVersion) < 1) {
    if (errno == EOPNOTSUPP)
      return "Landlock is switched off in this kernel (see its `lsm=` option)";
    // A version number proves nothing: it is an option of the kernel's build, and gVisor is no
    // Linux.
    if (errno == ENOSYS) {
      return "this kernel has no Landlock. It came with Linux 5.13, but some later kernels are "
             "built "
             "without it (RHEL before 9.6), and gVisor or a container's seccomp profile can hide "
             "it";
    }
    return fmt::format(
        "Landlock is refused here ({}), as an old container runtime's seccomp profile does",
        std::strerror(errno));
  }
  return prctl(PR_GET_SECCOMP) < 0 ? "this kernel has no seccomp" : "";
}

bool enter_sandbox(const Sandbox& sandbox) {
  constexpr unsigned kCloseOnExec = 4;
  return syscall(kSysCloseRange, STDERR_FILENO + 1, ~0U, kCloseOnExec) == 0 &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && drop_capabilities() &&
         restrict_files(sandbox) && restrict_calls(sandbox);
}

bool enters_sandbox(std::string_view variable) {
  return is_one_of(variable, {"PATH", "LD_LIBRARY_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                              "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"});
}

bool is_overdrawn(pid_t pid, std::uint64_t data_bytes, std::uint64_t file_bytes) {
  constexpr std::uint64_t kMaxThreads = 512;
  constexpr std::uint64_t kFullFiles = 4;
  const std::string status = process_file(pid, "status");
  const std::uint64_t threads = number_after(status, "\nThreads:");
  const std::uint64_t resident = number_after(status, "\nVmRSS:") * 1024;
  // Once its first thread has gone, a process no longer shows its memory.
  if (threads > kMaxThreads || (threads > 1 && resident == 0)) return true;
  if (data_bytes != 0 && resident > data_bytes + data_bytes / 4) return true;
  return file_bytes != 0 &&
         number_after(process_file(pid, "io"), "wchar:") > kFullFiles * file_bytes;
}

}  // namespace warpschool
