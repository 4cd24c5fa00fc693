// The end of a program, and of each case of a lesson.
#include "sim/runtime/process.h"

#include <unistd.h>

#include <utility>

#include "schema/codec.h"
#include "sim/checks/trace.h"
#include "sim/runtime/host_access.h"

namespace warpschool::sim {
namespace {

struct Ownership {
  const void* destination = nullptr;
  bool reported = false;
};

void blame_current_place(Runtime& rt, FindingBuilder& builder) {
  builder.at(rt.machine.stopped_at, "use");
  builder.at(rt.call(), "call");
}

void report_leak(Runtime& rt, const std::vector<const Allocation*>& alike, Severity severity) {
  const Allocation& first = *alike.front();
  FindingBuilder builder = rt.findings.start(FindingId::kLeak);
  builder.finding.severity = alike.size() > 1 ? Severity::kError : severity;
  rt.findings.add(builder, evidence::Leak{builder.about(first), alike.size()});
}

void send_counters(Runtime& rt) {
  for (const KernelCounters& kernel : rt.profiler.take(rt.machine.program)) send(to_record(kernel));
}

// This library is unloaded after the program's own static objects have been destroyed.
[[gnu::destructor]] void finish() {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  report_leaks(rt, Severity::kWarning);
  send_counters(rt);
  send({"finished"});
}

}  // namespace

void stop(Runtime& rt) {
  rt.findings.flush(false);
  rt.machine.flush_printed();
  std::fflush(stdout);
  _exit(1);
}

void stop_unsupported(Runtime& rt, const std::exception& lack) {
  rt.findings.flush(false);
  FindingBuilder builder = rt.findings.start(FindingId::kUnsupported);
  blame_current_place(rt, builder);
  rt.findings.add(builder, evidence::NotSimulated{lack.what()});
  stop(rt);
}

void stop_at_limit(Runtime& rt, const LimitReached& reached) {
  rt.findings.flush(false);
  FindingBuilder builder = rt.findings.start(FindingId::kLimit);
  blame_current_place(rt, builder);
  rt.findings.add(builder, evidence::LimitPassed{reached.what(), reached.limit->flag});
  stop(rt);
}

void note_destination(Allocation& allocation, const void* pointer_address) {
  allocation.attachments.get<Ownership>().destination = pointer_address;
}

void excuse_from_leaks(Allocation& allocation) {
  allocation.attachments.get<Ownership>().reported = true;
}

void report_leaks(Runtime& rt, Severity severity) {
  std::map<std::pair<HostTrace, const void*>, std::vector<const Allocation*>> leaks;
  for (const auto& [base, allocation] : rt.machine.memory.live()) {
    if (allocation->made_by.trace.empty() || allocation->kind == Allocation::kRegistered) continue;
    auto& ownership = allocation->attachments.get<Ownership>();
    if (std::exchange(ownership.reported, true)) continue;
    // Without a destination, nothing shows that one pointer replaced another.
    const void* destination = ownership.destination != nullptr ? ownership.destination : allocation;
    leaks[{allocation->made_by.trace, destination}].push_back(allocation);
  }
  // A program that has failed has usually left by a path that frees nothing.
  if (rt.findings.has_error() || rt.fault != cudaSuccess) return;
  for (const auto& [origin, alike] : leaks) report_leak(rt, alike, severity);
}

void report_huge_allocation(std::uint64_t size) {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  FindingBuilder builder = rt.findings.start(FindingId::kHugeAllocation);
  builder.at(Call{"", capture_trace()}, "call");
  rt.findings.add(builder, evidence::HostOutOfMemory{size});
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" void warpschoolResultBytes(const void* bytes, std::uint64_t size) {
  check_result_bytes(runtime(), address_of(bytes), size);
}

extern "C" void warpschoolRunnerCalls(bool running) { runtime().activity.pause(running); }

extern "C" void warpschoolNameAllocation(const void* pointer, const char* name) {
  if (Allocation* allocation = runtime().machine.memory.find(address_of(pointer))) {
    allocation->name = name;
    allocation->given_by_lesson = true;
  }
}

extern "C" void warpschoolExpectFinding(const char* name) {
  if (const std::optional<FindingId> id = finding_called(name)) runtime().findings.expect(*id);
}

extern "C" void warpschoolEndCase() {
  Runtime& rt = runtime();
  const std::scoped_lock lock(rt.mutex);
  Measures measures = rt.activity.take();
  cudaDeviceSynchronize();
  rt.activity.take();
  report_leaks(rt, Severity::kError);
  rt.undefined_downloads.clear();
  start_trace_afresh();
  // After a fault no later case can run, and what they meet is that fault.
  if (rt.fault == cudaSuccess) rt.findings.start_afresh();
  send_counters(rt);
  send(to_record(measures));
}
