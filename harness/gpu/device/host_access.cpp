// Before the host touches memory that it shares with the device, the queued work is run, so that
// the stream checker knows what that touches.
#include "gpu/device/host_access.h"

#include <bit>
#include <utility>

#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

// Empty unless the access is to memory that both sides reach.
std::optional<Transfer> transfer_for(DeviceState& device, const command::HostAccess& access) {
  const Allocation* allocation = device.machine.memory.find(access.address);
  if (allocation == nullptr || !allocation->host_visible() || access.size == 0) return std::nullopt;
  const std::uint64_t offset = access.address - allocation->base;
  return Transfer{allocation, offset, std::min(access.size, allocation->size - offset),
                  access.writes};
}

// The largest aligned part of the allocation, around the access, in which no work is in the way.
answer::Range quiet_range(const DeviceState& device, const Transfer& access) {
  const Allocation& allocation = *access.allocation;
  for (std::uint64_t size = std::bit_ceil(allocation.size); size >= access.size; size /= 2) {
    const std::uint64_t start = access.offset - access.offset % size;
    const std::uint64_t end = std::min(start + size, allocation.size);
    if (device.stream_checker.is_quiet({&allocation, start, end - start, access.writes},
                                       device.timelines.caller()))
      return {allocation.base + start, allocation.base + end};
  }
  return {};
}

void report_undefined(DeviceState& device, const UndefinedDownload& download, std::uint64_t offset,
                      const Call& use) {
  // In memory that was lent for a result, a gap is better told as a wrong result, with its pattern.
  const Allocation& source = *download.source;
  if (download.read_at == 0 && source.is_lent) return;
  device.host_view.has_used_undefined = true;
  const bool was_copied = download.call.is_on_host;
  FindingBuilder builder = device.findings.start(FindingId::kUninitialisedRead);
  builder.at(was_copied ? download.call : use, was_copied ? "copy" : "use");
  evidence::UndefinedOnHost found{.offset = download.source_offset + offset};
  if (download.read_at != 0) found.copied_at = builder.at(download.read_at, "read");
  builder.at(use, "use");
  found.memory = builder.about(source);
  builder.at(device.host_view.last_launch, "launch");
  device.findings.add(std::move(builder), found);
}

// Each returns whether the poison is the device's, and not data that looks like it.

bool check_shared_poison(DeviceState& device, const Transfer& read, const Call& use) {
  const Definedness& definedness = read.allocation->definedness;
  const std::uint64_t first = definedness.find_undefined(read.offset, read.offset + read.size);
  if (first == read.offset + read.size) return false;
  const Origin& origin = device.machine.origins[definedness.read(first, 1).origin];
  if (origin.is_held() && device.findings.release(origin)) {
    device.host_view.has_used_undefined = true;
  } else {
    report_undefined(device, {read.allocation->size, read.allocation, 0, {}, origin.read_at}, first,
                     use);
  }
  return true;
}

bool check_downloaded_poison(DeviceState& device, Address address, std::uint64_t size,
                             const Call& use) {
  const auto& downloads = device.host_view.undefined_downloads;
  auto found = downloads.upper_bound(address);
  const bool starts_inside = found != downloads.begin() &&
                             address - std::prev(found)->first < std::prev(found)->second.size;
  if (starts_inside) --found;
  if (!starts_inside && (found == downloads.end() || found->first - address >= size)) return false;
  report_undefined(device, found->second, starts_inside ? address - found->first : 0, use);
  return true;
}

}  // namespace

bool host_has_undefined(const DeviceState& device) {
  const HostView& known = device.host_view;
  return device.machine.config.checks && device.fault == Status::kSuccess &&
         !known.has_used_undefined &&
         (device.machine.memory.has_host_visible() || !known.undefined_downloads.empty());
}

void check_stale_read(DeviceState& device) {
  const auto read = std::exchange(device.host_view.stale_read, std::nullopt);
  if (!read) return;
  device.scheduler.run();
  if (read->bytes.allocation->freed) return;
  device.stream_checker.check_host(read->bytes, device.timelines.host(),
                                   [&] { return read->place; });
}

answer::Range handle(DeviceState& device, const command::HostAccess& access) {
  const std::optional<Transfer> transfer = transfer_for(device, access);
  if (!transfer) return {};
  // The host may poll a flag that a kernel sets. One that looks only once must not find it set.
  if (!access.writes && device.scheduler.has_new_signalling_kernel()) {
    device.host_view.stale_read = {*transfer, device.call()};
    return {};
  }
  // A kernel that is known to poll gets only a short turn, or a host's loop would crawl.
  constexpr std::uint64_t kShortTurn = 512;
  device.scheduler.run(device.scheduler.has_settled() ? kShortTurn : UINT64_MAX);
  if (transfer->allocation->freed) return {};
  device.stream_checker.check_host(*transfer, device.timelines.caller(),
                                   [&] { return device.call(); });
  if (device.scheduler.backlog() > 0 && !access.writes) {
    device.host_view.last_poll = transfer;
    return {};
  }
  return quiet_range(device, *transfer);
}

std::uint64_t handle(DeviceState& device, const command::HostReadsPoison& read) {
  if (!host_has_undefined(device)) return 1;
  const Call use = read.is_result ? Call{} : device.call();
  const std::optional<Transfer> shared = transfer_for(device, {read.address, read.size});
  const bool is_devices = shared ? check_shared_poison(device, *shared, use)
                                 : check_downloaded_poison(device, read.address, read.size, use);
  return is_devices ? 1 : 0;
}

void handle(DeviceState& device, const command::HostFunctionEnded& ended) {
  std::vector<Transfer> transfers;
  for (const command::HostAccess& access : ended.accesses) {
    if (const std::optional<Transfer> transfer = transfer_for(device, access))
      transfers.push_back(*transfer);
  }
  device.scheduler.end_host_function(ended.number, transfers);
}

void handle(DeviceState& device, const command::HostSleeps& sleep) {
  constexpr std::uint64_t kNanosecondsPerDay = 86'400'000'000'000;
  device.scheduler.let_host_spend(std::min(sleep.nanoseconds, kNanosecondsPerDay));
  device.scheduler.run();
  // An access is announced before it is made, so another thread's may yet see what has just run.
  const auto poll = std::exchange(device.host_view.last_poll, std::nullopt);
  if (poll && !poll->allocation->freed)
    device.stream_checker.acquire_on_host(*poll, device.timelines.host());
  device.scheduler.release_host_functions(device.timelines.everything());
}

void handle(DeviceState& device, const command::HostReadsClock& /*read*/) {
  const auto& [clock, launch] = device.host_view.newest_launch;
  if (!device.machine.config.checks || is_within(clock, device.timelines.host())) return;
  FindingBuilder builder = device.start_finding(FindingId::kEarlyClock);
  builder.finding.severity = Severity::kWarning;
  const evidence::EarlyClock found{builder.at(launch, "launch")};
  device.findings.add(std::move(builder), found);
}

}  // namespace warpschool::sim
