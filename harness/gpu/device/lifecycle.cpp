// The device as a whole: opening and resetting it, and the end of a program or of one test.
#include "gpu/device/allocation.h"
#include "gpu/device/handlers.h"
#include "gpu/ptx/unsupported.h"

namespace warpschool::sim {
namespace {

void send_counters(DeviceState& device) {
  for (const KernelCounters& kernel : device.profiler.take(device.machine.program))
    device.sink(kernel);
  for (const KernelCounters& kernel : device.predictor.take()) device.sink(kernel);
}

// Handles only grow, so those above the last one of an earlier test are this test's.
void count_undestroyed(DeviceState& device, Measures& measures) {
  const Handle first = std::exchange(device.first_handle_of_test, device.new_handle());
  const auto left_in = [&](const auto& objects) {
    return std::distance(objects.upper_bound(first), objects.end());
  };
  measures[{Measure::kStreamsLeft}] = std::ranges::count_if(
      device.timelines.streams(),
      [&](const auto& entry) { return entry.first > first && !entry.second.is_threads_own; });
  measures[{Measure::kEventsLeft}] = left_in(device.events);
  measures[{Measure::kGraphsLeft}] = left_in(device.graphs) + left_in(device.executables);
}

}  // namespace

void handle(DeviceState& /*device*/, const command::Note& /*note*/) {}

answer::Description handle(DeviceState& device, const command::Open& open) {
  device.runtime_version = open.runtime_version;
  return {device.machine.card(), device.machine.config.limits.bytes()};
}

void handle(DeviceState& device, const command::Refuse& refuse) {
  const bool is_direction = refuse.fault == CallFault::kSymbolOnWrongSide;
  constexpr std::size_t kLongestName = 200;
  FindingBuilder builder =
      device.start_finding(is_direction ? FindingId::kCopyDirection : FindingId::kRuntimeError);
  builder.finding.returned_error = refuse.returned.substr(0, kLongestName);
  throw Refusal{refuse.status, std::move(builder),
                evidence::CallRefused{.fault = std::min(refuse.fault, kLastCallFault),
                                      .amount = refuse.amount,
                                      .bound = refuse.bound,
                                      .name = refuse.name.substr(0, kLongestName),
                                      .function = device.function()}};
}

void handle(DeviceState& /*device*/, const command::ReportUnsupported& report) {
  throw Unsupported(report.feature);
}

void handle(DeviceState& device, const command::SetHeapLimit& limit) {
  Machine& machine = device.machine;
  device.scheduler.run();
  machine.heap_limit =
      std::max(machine.heap_in_use, std::min(limit.bytes, machine.config.limits.bytes()));
}

void handle(DeviceState& device, const command::SetStackLimit& limit) {
  device.scheduler.run();
  device.machine.stack_limit = limit.bytes;
}

void handle(DeviceState& device, const command::Reset& /*reset*/) {
  Machine& machine = device.machine;
  const StreamClock& everything = device.timelines.everything();
  device.run_up_to(everything);
  if (machine.config.reset_hides_no_leak) report_leaks(device, Severity::kError);
  const bool has_faulted = std::exchange(device.fault, Status::kSuccess) != Status::kSuccess;
  device.fault_is_known = has_faulted;
  device.wait_for(everything);
  device.registered.write_back();
  std::vector<Allocation*> doomed;
  for (const auto& [base, allocation] : machine.memory.live()) {
    if (allocation->name.empty()) doomed.push_back(allocation);
  }
  for (Allocation* allocation : doomed) machine.memory.free(*allocation, device.call());
  machine.heap_in_use = 0;
  machine.stack_limit = kUsualStackBytes;
  machine.textures.clear();
  machine.program.initialise_all();
  // Only a new process gets the device back after a kernel's fault.
  if (has_faulted) device.fault = Status::kDevicesUnavailable;
}

// Work that nobody waited for is still checked, unless it needs a host that has now gone.
void handle(DeviceState& device, const command::HostExits& /*exits*/) {
  Scheduler& scheduler = device.scheduler;
  do {
    scheduler.run();
  } while (scheduler.backlog() > 0 && !scheduler.polls_host() &&
           scheduler.progress() == Progress::kBusy);
  if (scheduler.progress() == Progress::kSpinsOnDeviceMemory) scheduler.give_up();
  device.findings.flush(false);
  report_leaks(device, Severity::kWarning);
  send_counters(device);
}

void handle(DeviceState& device, const command::MarkDriverCalls& mark) {
  device.activity.mark_driver_calls(mark.are_drivers);
}

void handle(DeviceState& device, const command::DeclareOutput& output) {
  if (device.machine.data_flow != nullptr)
    device.output_tracer.declare(output.address, output.bytes);
}

void handle(DeviceState& device, const command::EndTest& /*end*/) {
  device.run_up_to(device.timelines.everything());
  report_leaks(device, Severity::kError);
  device.host_view = {};
  device.machine.notify(&Observer::on_test_end);
  // After a fault no later test can run, and what they meet is that fault.
  if (device.fault == Status::kSuccess) device.findings.start_afresh();
  send_counters(device);
  auto [provenance, slice] = device.output_tracer.take();
  record::TestEnded ended = device.activity.take(slice.useful_launches);
  ended.measures.merge(slice.own_measures);
  ended.useful_measures.merge(slice.useful_measures);
  ended.useful_measures[{Measure::kOverlappedAsyncCopyBytes}] =
      std::min(value_in(ended.measures, {Measure::kOverlappedAsyncCopyBytes}),
               value_in(ended.useful_measures, {Measure::kAsyncCopyBytes}));
  count_undestroyed(device, ended.measures);
  ended.provenance = std::move(provenance);
  ended.order_digests = device.order_digester.take();
  device.sink(ended);
}

void handle(DeviceState& device, const command::Relay& relay) {
  device.sink(record::FromGuest{relay.bytes});
}

}  // namespace warpschool::sim
