// Reports a host program that crashes or runs out of time.
//
// The handlers do far more than a signal handler safely may. The process is about to end either
// way, and if one fails, the parent still reports the signal.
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

void report_fault_near(Runtime& rt, const Call& place, const Allocation& allocation,
                       std::uint64_t address) {
  FindingId id = FindingId::kDevicePointerOnHost;
  if (allocation.host_visible())
    id = allocation.freed ? FindingId::kUseAfterFree : FindingId::kOutOfBounds;
  FindingBuilder builder = rt.findings.start(id);
  builder.at(place, "access");
  evidence::HostFault found{builder.about(allocation),
                            static_cast<std::int64_t>(address - allocation.base)};
  if (id == FindingId::kUseAfterFree) found.freed_at = builder.at(allocation.freed_by, "free");
  if (!allocation.host_visible()) {
    sketch_host_pointer(builder, rt.machine, address, "the pointer used here",
                        "the host cannot follow this");
  }
  rt.findings.add(builder, found);
}

void report_crash(Runtime& rt, const Call& place, int signal, std::uint64_t address) {
  evidence::HostCrash found{signal};
  if (signal == SIGSEGV || signal == SIGBUS) {
    if (const Allocation* allocation = rt.machine.memory.nearest(address)) {
      return report_fault_near(rt, place, *allocation, address);
    }
    found.address = address < kNullPage ? 0 : address;
  }
  FindingBuilder builder = rt.findings.start(FindingId::kHostCrash);
  builder.at(place, "crash");
  rt.findings.add(builder, found);
}

void on_crash(int signal, siginfo_t* info, void* context) {
  Runtime& rt = runtime();
  rt.findings.flush(false);
  // A program that aborts on seeing an error has not made a second mistake.
  if (signal != SIGABRT || !rt.findings.has_error()) {
    report_crash(rt, interrupted_place(context), signal, address_of(info->si_addr));
  }
  stop(rt);
}

void on_time_up(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Runtime& rt = runtime();
  rt.machine.time_is_up = 1;
  if (rt.machine.in_kernel != 0) return;
  FindingBuilder builder = rt.findings.start(FindingId::kTimeout);
  builder.at(interrupted_place(context), "loop");
  rt.findings.add(builder, evidence::HostTimeout{});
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
