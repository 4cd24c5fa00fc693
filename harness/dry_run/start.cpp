// A library that makes a dry run of the program that it is preloaded into: the program sees its own
// changes to files, and nobody else does. runner/dry_run.h is the parent's side.
//
// A seccomp filter turns each system call that could reach outside into a SIGSYS, whose handler
// emulates the call and sets its result: see SECCOMP_RET_TRAP in seccomp(2). Unlike a wrapper of
// the C library's functions, this also catches the calls that the C library makes within itself. It
// needs no privileges. It guards against a program's ordinary work, and not against hostile code.
#include <ucontext.h>

#include <csignal>

#include "dry_run/calls.h"
#include "dry_run/direct.h"
#include "dry_run/overlay.h"

namespace warpschool::dry_run {
namespace {

constexpr int kRaisedByFilter = 1;  // SYS_SECCOMP, which the C library's headers may lack

// syscall(2) lists the registers.
void on_trap(int /*signal*/, siginfo_t* info, void* interrupted) {
  if (info->si_code != kRaisedByFilter) return;
  const int programs_errno = errno;
  auto& context = *static_cast<ucontext_t*>(interrupted);
  Call call{.number = info->si_syscall,
            .blocked_signals = reinterpret_cast<std::uint64_t*>(&context.uc_sigmask)};
#ifdef __x86_64__
  greg_t* registers = context.uc_mcontext.gregs;
  constexpr int kArguments[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
  constexpr int kResult = REG_RAX;
#else
  auto* registers = context.uc_mcontext.regs;
  constexpr int kArguments[] = {0, 1, 2, 3, 4, 5};
  constexpr int kResult = 0;
#endif
  for (int i = 0; i < 6; ++i) call.arguments[i] = as_word(registers[kArguments[i]]);
  registers[kResult] = emulate(call);
  errno = programs_errno;
}

bool install_handler() {
  struct sigaction action {};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  // Not sigfillset, which leaves out the signal that cancels a thread.
  std::memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGSYS);
  return sigaction(SIGSYS, &action, nullptr) == 0 && sigprocmask(SIG_UNBLOCK, &own, nullptr) == 0;
}

// getenv does not work until the C library has started, which is after this library.
const char* find_variable(char** environment, std::string_view name) {
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(name) && (*entry)[name.size()] == '=')
      return *entry + name.size() + 1;
  }
  return nullptr;
}

[[gnu::constructor]] void start(int /*count*/, char** /*arguments*/, char** environment) {
  scratch_folder = find_variable(environment, kFolderVariable);
  if (scratch_folder == nullptr) _exit(1);
  if (!start_overlay() || !install_handler() || !install_filter()) stop(Cause::kNoFilter);
}

}  // namespace
}  // namespace warpschool::dry_run
