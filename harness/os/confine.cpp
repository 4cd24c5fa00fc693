// Resource limits, and seccomp filters that each refuse one system call.
//
// A kernel without seccomp leaves the child unfiltered. Its process group is still killed.
#include "os/confine.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <iterator>

#include "os/recent_linux.h"

namespace warpschool {
namespace {

void limit(int resource, std::uint64_t most) {
  const rlimit bounds{most, most};
  setrlimit(resource, &bounds);
}

// Makes `call` fail with `error`, unless its first argument has one of the `exempt` bits.
void refuse(std::uint32_t call, std::uint32_t error, std::uint32_t exempt = 0) {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, exempt, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program{std::size(steps), steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void refuse_children() {
  // A filter cannot see clone3's flags. Told that it is absent, the C library uses clone.
  refuse(kSysClone3, ENOSYS);
  refuse(SYS_clone, EPERM, CLONE_THREAD);
#ifdef SYS_fork
  refuse(SYS_fork, EPERM);
  refuse(SYS_vfork, EPERM);
#endif
}

}  // namespace

bool confine(const Confinement& confinement) {
  // Not RLIMIT_AS: CUDA and the simulator both reserve far more addresses than they use.
  if (confinement.data_bytes != 0) limit(RLIMIT_DATA, confinement.data_bytes);
  if (confinement.file_bytes != 0) limit(RLIMIT_FSIZE, confinement.file_bytes);
  if (confinement.cpu_seconds != 0) {
    // The soft limit sends SIGXCPU, which tells the parent why. The hard one kills.
    const rlimit seconds{confinement.cpu_seconds, confinement.cpu_seconds + 1};
    setrlimit(RLIMIT_CPU, &seconds);
    limit(RLIMIT_CORE, 0);
  }
  if (confinement.stay_in_group) {
    limit(RLIMIT_CORE, 0);
    refuse(SYS_setsid, EPERM);
    refuse(SYS_setpgid, EPERM);
  }
  if (confinement.no_children) refuse_children();
  if (!confinement.sandbox) return true;
  // Ends even a compiler's child that was orphaned because we were killed.
  constexpr std::uint64_t kMaxCpuSeconds = 900;
  if (confinement.cpu_seconds == 0) limit(RLIMIT_CPU, kMaxCpuSeconds);
  return enter_sandbox(*confinement.sandbox);
}

}  // namespace warpschool
