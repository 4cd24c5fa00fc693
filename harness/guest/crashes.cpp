// The handlers do far more than a signal handler safely may. The process is about to end either
// way, and if one fails, the parent still reports the signal.
#include "guest/crashes.h"

#include <ucontext.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>

#include "guest/client.h"
#include "guest/host_stack.h"
#include "schema/processes.h"

namespace warpschool::guest {
namespace {

constexpr std::size_t kHandlerStackBytes = 1U << 18U;
constexpr std::uint64_t kSmallestPage = 4096;

struct Probe {
  sigjmp_buf resume;
  command::HostCrashed crash;
};

[[gnu::tls_model("initial-exec")]] thread_local Probe* running_probe = nullptr;

Address program_counter(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return machine.pc;
#else
  return machine.gregs[REG_RIP];
#endif
}

// The interrupted instruction is made to look like the return addresses around it.
HostTrace interrupted_place(const void* context) {
  HostTrace trace = capture_trace();
  const auto at = std::ranges::find(trace, program_counter(context));
  if (at != trace.end()) ++*trace.erase(trace.begin(), at);
  return trace;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  const command::HostCrashed crash{signal, address_of(info->si_addr)};
  if (signal == SIGSEGV && map_stack_shadow(crash.address)) return;
  if (running_probe != nullptr) {
    running_probe->crash = crash;
    siglongjmp(running_probe->resume, 1);
  }
  std::signal(signal, SIG_DFL);
  Client& link = client();
  const std::scoped_lock lock(link.mutex);
  // The crash of a forked child is its parent's business, and half a message cannot be followed.
  if (!link.is_forked && !link.is_exchanging) link.notify(crash, interrupted_place(context));
  std::raise(signal);
}

// During a command the device has had the signal too, and a running kernel is the better account.
void on_time_up(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Client& link = client();
  if (link.is_exchanging) {
    link.is_time_up = true;
    return;
  }
  const std::scoped_lock lock(link.mutex);
  link.notify(command::HostTimedOut{}, interrupted_place(context));
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, nullptr);
}

[[gnu::constructor]] void install_handlers() {
  // The first trace loads the unwinder, which is better not left to a handler.
  capture_trace();
  client();
  // A stack of their own lets the handlers report the overflow of the program's.
  static std::array<char, kHandlerStackBytes> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    handle(signal, on_crash);
  handle(kTimeIsUpSignal, on_time_up);
}

[[gnu::noinline]] void touch_each_page(Address start, std::uint64_t size, bool writes) {
  for (Address at = start; at - start < size; at += kSmallestPage - at % kSmallestPage) {
    auto& byte = *reinterpret_cast<volatile char*>(at);
    const char value = byte;
    if (writes) byte = value;
  }
}

}  // namespace

std::optional<command::HostCrashed> probe(Address start, std::uint64_t size, bool writes) {
  // Static, since a local that changes before the jump back has no defined value after it.
  static Probe state;
  running_probe = &state;
  const bool has_crashed = sigsetjmp(state.resume, 0) != 0;
  if (!has_crashed) touch_each_page(start, size, writes);
  running_probe = nullptr;
  return has_crashed ? std::optional(state.crash) : std::nullopt;
}

}  // namespace warpschool::guest
