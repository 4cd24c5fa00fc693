// The life of an allocation: linear, pitched, managed, pinned, registered or stream-ordered.
#include "gpu/device/allocation.h"

#include <utility>

#include "gpu/device/capture.h"
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kPitchAlignment = 512;

// Kept with an allocation.
struct Ownership {
  Address destination = 0;
  bool is_stream_ordered = false;
  bool is_taken = true;      // a graph's is from its launch until a free is issued
  bool is_reported = false;  // as a leak
};

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? ~0ULL : result;
}

// A GPU that is full returns an error too. The parent makes this warning the cause of any failure
// that follows.
[[noreturn]] void refuse_for_want_of_room(DeviceState& device, std::uint64_t size) {
  FindingBuilder builder = device.start_finding(FindingId::kLimit);
  builder.finding.severity = Severity::kWarning;
  throw Refusal{Status::kMemoryAllocation, std::move(builder),
                evidence::LimitPassed{evidence::LimitPassed::kAllocation, size,
                                      device.machine.memory.bytes_in_use()}};
}

// Null for no bytes.
Allocation* allocate(DeviceState& device, Allocation::Kind kind, std::uint64_t size,
                     Address destination) {
  if (size == 0) return nullptr;
  if (size > kLargestAllocation) {
    device.refuse(Status::kMemoryAllocation, {CallFault::kTooManyBytes, size},
                  FindingId::kHugeAllocation);
  }
  Memory& memory = device.machine.memory;
  const DeviceConfig& config = device.machine.config;
  Allocation* allocation = memory.has_room(size, config.limits.bytes())
                               ? memory.allocate(kind, size, device.call())
                               : nullptr;
  if (allocation == nullptr) refuse_for_want_of_room(device, size);
  if (!config.checks) allocation->definedness.define(0, size);
  allocation->attachments.get<Ownership>().destination = destination;
  device.activity.count_allocation(kind, size);
  return allocation;
}

// The host's writes to managed and pinned memory are not all seen, but those past its end leave a
// mark.
void report_host_overrun(DeviceState& device, const Allocation& allocation) {
  if (!allocation.host_visible()) return;
  const std::string_view beyond(reinterpret_cast<const char*>(allocation.bytes) + allocation.size,
                                mapped_size(allocation.size) - allocation.size);
  const std::size_t first = beyond.find_first_not_of(static_cast<char>(kPoisonByte));
  if (first == std::string_view::npos) return;
  FindingBuilder builder = device.findings.start(FindingId::kHostOverrun);
  const evidence::PinnedOverrun found{builder.about(allocation), allocation.size + first,
                                      builder.at(device.call(), "free")};
  device.report(std::move(builder), found);
}

[[noreturn]] void refuse_free(DeviceState& device, const Allocation& allocation, Address address) {
  FindingBuilder builder =
      device.start_finding(allocation.freed ? FindingId::kDoubleFree : FindingId::kRuntimeError);
  const evidence::BadFree found{device.function(), builder.at(allocation.freed_by, "free"),
                                builder.about(allocation),
                                static_cast<std::int64_t>(address - allocation.base)};
  throw Refusal{Status::kInvalidValue, std::move(builder), found};
}

// The allocation that `address` starts, which a free of this kind must be able to release.
Allocation& allocation_to_free(DeviceState& device, Address address, bool is_pinned) {
  Host& host = device.machine.host;
  Allocation* allocation = device.machine.memory.nearest(address);
  if (allocation == nullptr) {
    device.require(host.describe(address).is_mapped, CallFault::kFreesUnknownPointer);
    device.refuse(Status::kInvalidValue,
                  {.fault = CallFault::kFreesHostMemory, .region = host.region_of(address)});
  }
  const bool is_right_kind = is_pinned ? allocation->kind == Allocation::kPinned
                                       : allocation->kind <= Allocation::kManaged;
  if (allocation->freed || address != allocation->base || !is_right_kind ||
      !allocation->made_by.is_on_host)
    refuse_free(device, *allocation, address);
  if (allocation->is_lent && !device.activity.is_driver_calling()) {
    device.refuse(Status::kInvalidValue,
                  {.fault = CallFault::kFreesCallersMemory, .name = allocation->name});
  }
  report_host_overrun(device, *allocation);
  return *allocation;
}

void report_leak(DeviceState& device, const std::vector<const Allocation*>& alike,
                 Severity severity) {
  FindingBuilder builder = device.findings.start(FindingId::kLeak);
  builder.finding.severity = alike.size() > 1 ? Severity::kError : severity;
  const evidence::Leak found{builder.about(*alike.front()), alike.size()};
  device.findings.add(std::move(builder), found);
}

}  // namespace

answer::Memory description_of(const Allocation* allocation) {
  if (allocation == nullptr) return {};
  return {allocation->base, allocation->size, allocation->kind, allocation->pitch,
          allocation->flags};
}

void report_leaks(DeviceState& device, Severity severity) {
  std::map<std::pair<HostTrace, Address>, std::vector<const Allocation*>> leaks;
  for (const auto& [base, allocation] : device.machine.memory.live()) {
    if (!allocation->made_by.is_on_host || allocation->kind == Allocation::kRegistered) continue;
    auto& ownership = allocation->attachments.get<Ownership>();
    if (!ownership.is_taken || std::exchange(ownership.is_reported, true)) continue;
    // Without a destination, nothing shows that one pointer replaced another.
    const Address destination = ownership.destination != 0 ? ownership.destination : base;
    leaks[{allocation->made_by.trace, destination}].push_back(allocation);
  }
  // After a fault nothing can be freed.
  if (device.fault != Status::kSuccess) return;
  for (const auto& [origin, alike] : leaks) report_leak(device, alike, severity);
}

bool is_taken(const Allocation& allocation) {
  return !allocation.freed && allocation.attachments.get<Ownership>().is_taken;
}

void take_for_graph(DeviceState& device, Allocation& allocation) {
  device.machine.memory.allocate_again(allocation);
  allocation.attachments.get<Ownership>() = {.is_stream_ordered = true};
}

void give_back(Allocation& allocation) { allocation.attachments.get<Ownership>().is_taken = false; }

// A graph's memory is there from when its node is made, so that later nodes can name it.
void accept_allocation(DeviceState& device, const work::Allocate& request, bool is_in_graph,
                       Work& work) {
  work.target = allocate(device, Allocation::kLinear, request.size, request.destination);
  work.has_effect = work.target != nullptr;
  if (work.target == nullptr) return;
  auto& ownership = work.target->attachments.get<Ownership>();
  ownership.is_stream_ordered = true;
  work.target->is_graphs = is_in_graph;
  ownership.is_taken = !is_in_graph;
}

void accept_free(DeviceState& device, const work::Free& free, bool is_in_graph, Work& work) {
  work.keeps_memory = is_in_graph;
  // A node may be made between two launches of the graph that allocates, while the memory is free.
  work.target = device.machine.memory.nearest(free.address);
  if (is_in_graph && work.target != nullptr && work.target->base == free.address &&
      work.target->is_graphs)
    return;
  work.target = &allocation_to_free(device, free.address, false);
  device.require(!is_in_graph, CallFault::kFreesOutsideMemory);
  give_back(*work.target);
}

// The free of its last launch may have been waiting its turn when this launch was issued.
void perform_allocation(DeviceState& device, const Work& work) {
  Allocation& allocation = *work.target;
  if (allocation.freed) take_for_graph(device, allocation);
  allocation.definedness.reset(allocation.size, !device.machine.config.checks);
  device.machine.notify(&Observer::on_transfer, Transfer{&allocation, 0, allocation.size, true});
}

void perform_free(DeviceState& device, const Work& work) {
  Allocation& allocation = *work.target;
  if (allocation.freed) return;
  device.machine.notify(&Observer::on_transfer, Transfer{&allocation, 0, allocation.size, true});
  if (!work.keeps_memory) device.machine.memory.free(allocation, work.call);
}

answer::Memory handle(DeviceState& device, const command::Allocate& request) {
  device.require(request.kind <= Allocation::kPinned, CallFault::kUnknownFlags);
  refuse_during_capture(device);
  const std::uint64_t width = request.row_bytes;
  const bool is_pitched = request.kind == Allocation::kPitched;
  const std::uint64_t steps = width / kPitchAlignment + (width % kPitchAlignment != 0 ? 1 : 0);
  const std::uint64_t pitch = is_pitched ? saturating_product(steps, kPitchAlignment) : width;
  Allocation* allocation =
      allocate(device, request.kind, saturating_product(pitch, request.rows), request.destination);
  if (allocation == nullptr) return {.pitch = pitch};
  allocation->flags = request.flags;
  if (is_pitched) {
    allocation->pitch = pitch;
    allocation->row_bytes = width;
  }
  return description_of(allocation);
}

// A free waits for the device, so that it cannot pull memory from under a kernel. The manual says
// that the free of a pointer from cudaMallocAsync does not.
void handle(DeviceState& device, const command::Free& free) {
  refuse_during_capture(device);
  const Allocation* named = device.machine.memory.find(free.address);
  if (named != nullptr && named->attachments.get<Ownership>().is_stream_ordered) {
    device.scheduler.run();
  } else {
    device.wait_for(device.timelines.everything());
  }
  Allocation& allocation = allocation_to_free(device, free.address, free.is_pinned);
  device.machine.memory.free(allocation, device.call());
}

void handle(DeviceState& device, const command::Register& request) {
  Memory& memory = device.machine.memory;
  device.require(request.size > 0 && device.machine.host.describe(request.address).is_mapped,
                 CallFault::kNotHostMemory);
  if (!memory.is_free(request.address, request.size)) {
    const Allocation* overlap = memory.find(request.address);
    const auto next = memory.live().lower_bound(request.address);
    if (overlap == nullptr && next != memory.live().end()) overlap = next->second;
    const bool is_registered = overlap != nullptr && overlap->kind == Allocation::kRegistered;
    device.refuse(is_registered ? Status::kHostMemoryAlreadyRegistered : Status::kInvalidValue,
                  {CallFault::kAlreadyPinned});
  }
  // The device keeps a copy of it, so it may be as large as the device's own memory.
  const bool fits =
      request.size <= device.machine.config.limits.bytes() - memory.bytes_registered();
  Allocation* allocation =
      fits ? memory.adopt(request.address, request.size, device.call()) : nullptr;
  if (allocation == nullptr)
    throw LimitReached(
        {evidence::LimitPassed::kAllocation, request.size, memory.bytes_registered()});
  allocation->flags = request.flags;
  device.registered.start_paging();
  device.activity.count_allocation(Allocation::kRegistered, 0);
}

void handle(DeviceState& device, const command::Unregister& request) {
  Allocation* allocation = device.machine.memory.find(request.address);
  if (allocation == nullptr || allocation->kind != Allocation::kRegistered)
    device.refuse(Status::kHostMemoryNotRegistered, {CallFault::kNotRegistered});
  device.wait_for(device.timelines.everything());
  device.registered.write_back();
  device.machine.memory.free(*allocation, device.call());
}

answer::Memory handle(DeviceState& device, const command::FindMemory& find) {
  return description_of(device.machine.memory.find(find.address));
}

std::uint64_t handle(DeviceState& device, const command::CountBytesInUse& count) {
  const Memory& memory = device.machine.memory;
  if (!count.of_graphs) return memory.bytes_in_use();
  std::uint64_t bytes = 0;
  for (const auto& [base, allocation] : memory.live()) {
    if (allocation->is_graphs && is_taken(*allocation)) bytes += allocation->size;
  }
  return bytes;
}

void handle(DeviceState& device, const command::Lend& lend) {
  constexpr std::size_t kLongestName = 200;
  if (Allocation* allocation = device.machine.memory.find(lend.address)) {
    allocation->name = lend.name.substr(0, kLongestName);
    allocation->is_lent = true;
  }
}

}  // namespace warpschool::sim
