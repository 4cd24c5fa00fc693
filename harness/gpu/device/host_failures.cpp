// A host program that crashes, runs out of time or runs out of memory. The device knows what a bad
// address may have been meant for.
#include <csignal>

#include "gpu/checks/diagrams.h"
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

void report_fault_near(DeviceState& device, const Allocation& allocation, Address address) {
  FindingId id = FindingId::kDevicePointerOnHost;
  if (allocation.host_visible())
    id = allocation.freed ? FindingId::kUseAfterFree : FindingId::kOutOfBounds;
  FindingBuilder builder = device.findings.start(id);
  builder.at(device.call(), "access");
  evidence::HostFault found{builder.about(allocation),
                            static_cast<std::int64_t>(address - allocation.base)};
  if (id == FindingId::kUseAfterFree) found.freed_at = builder.at(allocation.freed_by, "free");
  if (!allocation.host_visible()) {
    add_host_pointer_diagram(builder, device.machine, address, diagram::Pointer::kHostCode);
  }
  device.findings.add(std::move(builder), found);
}

void report_crash(DeviceState& device, const command::HostCrashed& crash) {
  evidence::HostCrash found{crash.signal};
  if (crash.signal == SIGSEGV || crash.signal == SIGBUS) {
    if (const Allocation* allocation = device.machine.memory.nearest(crash.address))
      return report_fault_near(device, *allocation, crash.address);
    found.address = crash.address < kNullPage ? 0 : crash.address;
  }
  FindingBuilder builder = device.findings.start(FindingId::kHostCrash);
  builder.at(device.call(), "crash");
  device.findings.add(std::move(builder), found);
}

}  // namespace

void handle(DeviceState& device, const command::HostOutOfMemory& failure) {
  device.report(device.start_finding(FindingId::kHugeAllocation),
                evidence::HostOutOfMemory{failure.bytes});
}

void handle(DeviceState& device, const command::HostCrashed& crash) {
  device.scheduler.run();
  device.findings.flush(false);
  // A program that aborts on seeing a kernel's error has not made a second mistake.
  if (crash.signal != SIGABRT || !device.fault_is_known) report_crash(device, crash);
  device.halt();
}

void handle(DeviceState& device, const command::HostTimedOut& /*timeout*/) {
  FindingBuilder builder = device.findings.start(FindingId::kTimeout);
  builder.at(device.call(), "loop");
  device.findings.flush(false);
  device.findings.add(std::move(builder), evidence::HostTimeout{});
  device.halt();
}

}  // namespace warpschool::sim
