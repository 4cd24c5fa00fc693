// Resource limits, and a seccomp filter that refuses a few system calls.
//
// A kernel without seccomp leaves the child unfiltered. Its process group is still killed.
#include "os/confine.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>

#include "os/recent_linux.h"
#include "os/seccomp.h"

namespace warpschool {
namespace {

void limit(int resource, std::uint64_t most) {
  const rlimit bounds{most, most};
  setrlimit(resource, &bounds);
}

void refuse_calls(const Confinement& confinement) {
  constexpr std::uint32_t kRefuse = seccomp::fail_with(EPERM);
  seccomp::Filter filter(seccomp::kAllow);
  if (confinement.stay_in_group) {
    filter.on(SYS_setsid, kRefuse);
    filter.on(SYS_setpgid, kRefuse);
  }
  if (confinement.no_children) {
    // A filter cannot see clone3's flags. Told that it is absent, the C library uses clone.
    filter.on(kSysClone3, seccomp::fail_with(ENOSYS));
    filter.on(SYS_clone, kRefuse, {seccomp::Argument{0}.is(0, CLONE_THREAD)});
#ifdef SYS_fork
    filter.on(SYS_fork, kRefuse);
    filter.on(SYS_vfork, kRefuse);
#endif
  }
  filter.install();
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
  if (confinement.stay_in_group) limit(RLIMIT_CORE, 0);
  if (confinement.stay_in_group || confinement.no_children) refuse_calls(confinement);
  if (!confinement.sandbox) return true;
  // Ends even a compiler's child that was orphaned because we were killed.
  constexpr std::uint64_t kMaxCpuSeconds = 900;
  if (confinement.cpu_seconds == 0) limit(RLIMIT_CPU, kMaxCpuSeconds);
  return enter_sandbox(*confinement.sandbox);
}

}  // namespace warpschool
