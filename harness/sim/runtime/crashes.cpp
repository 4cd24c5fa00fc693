// Explains a host program that crashes or runs out of time.
//
// The handlers do far more than a signal handler safely may. The process is about to end either
// way, and if one fails, the parent still reports the signal.
#include <fmt/format.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "sim/checks/figures.h"
#include "sim/runtime/process.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kHandlerStackBytes = 1U << 18U;

std::uint64_t program_counter(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  return machine.pc;
#else
  return machine.gregs[REG_RIP];
#endif
}

// The interrupted instruction is made to look like the return addresses around it.
Call interrupted_place(const void* context) {
  HostTrace trace = capture_trace();
  const auto at = std::ranges::find(trace, program_counter(context));
  if (at != trace.end()) ++*trace.erase(trace.begin(), at);
  return {"", trace};
}

Draft describe_device_pointer(Runtime& rt, const Call& place, const Allocation& allocation,
                              std::uint64_t address) {
  const bool overrun = allocation.host_visible() && !allocation.freed;
  const std::string_view id = overrun ? "out-of-bounds" : "use-after-free";
  Draft draft = rt.findings.draft(allocation.host_visible() ? id : "device-pointer-on-host");
  draft.at(place, "access");
  const std::string name = draft.about(allocation);
  draft.finding.label = fmt::format("touches offset {} of {}",
                                    static_cast<std::int64_t>(address - allocation.base), name);
  if (overrun) {
    draft.finding.message = fmt::format("the host goes outside {}", name);
  } else if (allocation.host_visible()) {
    draft.finding.message = fmt::format("the host uses {} after it was freed", name);
    draft.remark("note", fmt::format("it was freed at {}", draft.at(allocation.freed_by, "free")));
  } else {
    draft.finding.message = "the host follows a pointer to device memory";
    draft.remark("cause",
                 "the host may hold and pass a device address, but only a kernel or a copy can "
                 "reach what is there");
    sketch_host_pointer(draft, rt.machine, address, "the pointer used here",
                        "the host cannot follow this");
  }
  return draft;
}

Draft describe_crash(Runtime& rt, const Call& place, int signal, std::uint64_t address) {
  const bool bad_access = signal == SIGSEGV || signal == SIGBUS;
  if (const Allocation* allocation = bad_access ? rt.machine.memory.nearest(address) : nullptr) {
    return describe_device_pointer(rt, place, *allocation, address);
  }
  Draft draft = rt.findings.draft("host-crash");
  draft.at(place, "crash");
  draft.finding.message = fmt::format("the host code crashed: {}", strsignal(signal));
  if (bad_access && address >= kNullPage)
    draft.finding.label = fmt::format("touches the address {:#x}", address);
  if (bad_access && address < kNullPage) draft.finding.label = "follows a null or invalid pointer";
  if (signal == SIGFPE) draft.finding.label = "an integer division by zero, or one that overflows";
  if (signal == SIGABRT)
    draft.finding.label = "aborts, as a failed assertion or an uncaught exception does";
  return draft;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  Runtime& rt = runtime();
  rt.findings.flush(false);
  // A program that aborts on seeing an error has not made a second mistake.
  if (signal != SIGABRT || !rt.findings.has_error()) {
    rt.findings.add(
        describe_crash(rt, interrupted_place(context), signal, address_of(info->si_addr)));
  }
  stop(rt);
}

void on_time_up(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Runtime& rt = runtime();
  rt.machine.time_is_up = 1;
  if (rt.machine.in_kernel != 0) return;
  Draft draft = rt.findings.draft("timeout");
  draft.at(interrupted_place(context), "loop");
  draft.finding.message = "time ran out while the host code was running";
  draft.finding.label = "it was here";
  rt.findings.add(draft);
  stop(rt);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

[[gnu::constructor]] void install_handlers() {
  // The first trace loads the unwinder, which is better not left to a handler.
  capture_trace();
  // A stack of their own lets the handlers report the overflow of the program's.
  static std::array<char, kHandlerStackBytes> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    handle(signal, on_crash);
  handle(kTimeIsUpSignal, on_time_up);
}

}  // namespace
}  // namespace warpschool::sim
