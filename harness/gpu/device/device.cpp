// The path of every command: to its handler, and from whatever that throws to a reply.
#include "gpu/device/device.h"

#include <utility>

#include "gpu/device/handlers.h"
#include "gpu/ptx/unsupported.h"

namespace warpschool::sim {
namespace {

void run_or_halt(DeviceState& device, const std::function<void()>& step);

void halt_with(DeviceState& device, FindingId id, Evidence evidence) {
  const Call* running = device.scheduler.running_call();
  FindingBuilder builder = device.findings.start(id);
  builder.at(device.machine.stopped_at, "use");
  builder.at(running != nullptr ? *running : device.call(), "call");
  // Work that was queued earlier may hold the cause.
  if (running == nullptr) run_or_halt(device, [&] { device.scheduler.run(); });
  if (device.has_halted) return;
  device.findings.flush(false);
  device.findings.add(std::move(builder), std::move(evidence));
  device.halt();
}

void run_or_halt(DeviceState& device, const std::function<void()>& step) {
  if (device.has_halted) return;
  try {
    step();
    device.registered.write_back();
  } catch (const Unsupported& lack) {
    halt_with(device, FindingId::kUnsupported, evidence::NotSimulated{lack.what()});
  } catch (const LimitReached& reached) {
    halt_with(device, FindingId::kLimit, reached.passed);
  } catch (const std::bad_alloc&) {
    halt_with(device, FindingId::kLimit, evidence::LimitPassed{evidence::LimitPassed::kOwnMemory});
  } catch (const Stalled&) {
    device.halt();
  }
}

answer::Any dispatch(DeviceState& device, const command::Any& body) {
  answer::Any answer;
  body.visit([&](const auto& command) {
    if constexpr (std::is_void_v<decltype(handle(device, command))>) {
      handle(device, command);
    } else {
      answer = handle(device, command);
    }
  });
  return answer;
}

// The driver's API has the runtime's numbers under other names, and cuBLAS has its own.
std::string error_name(std::string_view function, Status status) {
  if (function.starts_with("cublas")) return "an error";
  const bool is_drivers = function.starts_with("cu") && !function.starts_with("cuda");
  return is_drivers ? "error " + std::to_string(static_cast<int>(status))
                    : std::string(name_of(status));
}

void attempt(DeviceState& device, const DeviceCommand& command, DeviceReply& reply) {
  device.begin(command.call);
  try {
    if (!command.body.is<command::Note>()) check_stale_read(device);
    reply.answer = dispatch(device, command.body);
  } catch (Refusal& refusal) {
    std::string& returned = refusal.builder.finding.returned_error;
    if (returned.empty()) returned = error_name(device.function(), refusal.status);
    device.report(std::move(refusal.builder), std::move(refusal.evidence));
    reply.status = refusal.status;
  } catch (const Failure& failure) {
    reply.status = failure.status;
  } catch (const Unfinished& unfinished) {
    reply.progress = unfinished.progress;
  }
}

}  // namespace

Device::Device(Card card, DeviceConfig config, Host& host, Platform& platform, Sink sink)
    : state_(std::make_unique<DeviceState>(std::move(card), std::move(config), host, platform,
                                           std::move(sink))) {}

Device::~Device() = default;

DeviceReply Device::execute(const DeviceCommand& command) {
  DeviceState& device = *state_;
  DeviceReply reply;
  run_or_halt(device, [&] { attempt(device, command, reply); });
  if (device.has_waited) reply.waited_for = device.timelines.caller();
  reply.due = device.scheduler.take_due();
  if (device.fault_is_known) reply.sticky_error = device.fault;
  reply.has_work_in_flight = device.machine.config.checks && !device.timelines.is_idle();
  reply.may_signal_host = device.scheduler.may_signal_host();
  reply.host_has_undefined = host_has_undefined(device);
  reply.has_halted = device.has_halted;
  return reply;
}

void Device::advance(std::uint64_t budget) {
  DeviceState& device = *state_;
  run_or_halt(device, [&] {
    check_stale_read(device);
    device.scheduler.run(budget);
    device.scheduler.release_host_functions(device.timelines.everything());
  });
}

std::size_t Device::backlog() const { return state_->scheduler.backlog(); }

}  // namespace warpschool::sim
