// Performing copies and memsets, row by row. The definedness of each byte goes along with it.
#include <cstring>

#include "gpu/device/state.h"

namespace warpschool::sim {
namespace {

// One row of one side. It has no allocation in pageable host memory.
struct TransferRow {
  Allocation* allocation;
  Address address;
  std::uint64_t size;

  [[nodiscard]] std::uint64_t offset() const { return address - allocation->base; }
  [[nodiscard]] std::span<std::uint8_t> bytes() const {
    return {allocation->bytes + offset(), size};
  }
};

void announce(Machine& machine, const TransferRow& row, bool writes) {
  if (row.allocation == nullptr) return;
  machine.prepare(*row.allocation, row.offset(), row.size, writes);
  if (machine.data_flow != nullptr) machine.data_flow->notice_host_writes(*row.allocation);
  machine.notify(&Observer::on_transfer, Transfer{row.allocation, row.offset(), row.size, writes});
}

void note_download(DeviceState& device, const TransferRow& to, const TransferRow& from,
                   const Call& call) {
  auto& downloads = device.host_view.undefined_downloads;
  downloads.erase(downloads.lower_bound(to.address), downloads.lower_bound(to.address + to.size));
  if (from.allocation == nullptr) return;
  const Definedness& definedness = from.allocation->definedness;
  const std::uint64_t end = from.offset() + from.size;
  const std::uint64_t first = definedness.find_undefined(from.offset(), end);
  if (first == end) return;
  const SiteId read_at = device.machine.origins[definedness.read(first, 1).origin].read_at;
  downloads[to.address] = {to.size, from.allocation, from.offset(), call, read_at};
}

// Results that were made from unwritten memory are about to reach the host.
bool release_held_findings(DeviceState& device, const TransferRow& from) {
  bool has_released = false;
  for (const OriginId id :
       from.allocation->definedness.origins_in(from.offset(), from.offset() + from.size)) {
    const Origin& origin = device.machine.origins[id];
    has_released |= origin.is_held() && device.findings.release(origin);
  }
  return has_released;
}

void carry_definedness(DeviceState& device, const TransferRow& to, const TransferRow& from,
                       const Call& call) {
  if (from.allocation != nullptr && from.allocation->host_visible())
    from.allocation->notice_host_writes(from.offset(), from.size);
  const bool is_explained = from.allocation != nullptr && !is_on_device(to.allocation) &&
                            release_held_findings(device, from);
  if (to.allocation == nullptr)
    return note_download(device, to, is_explained ? TransferRow{} : from, call);
  Definedness& target = to.allocation->definedness;
  if (from.allocation == nullptr || is_explained) return target.define(to.offset(), to.size);
  target.copy(to.offset(), from.allocation->definedness, from.offset(), to.size);
}

// Words that still hold what the host's allocator left there stay undefined on the device. Data can
// match one by chance, so a large copy must have several.
void mark_unset_words(Machine& machine, const TransferRow& to, const Call& call) {
  constexpr std::uint64_t kWordsForEachMatch = 4096;
  constexpr std::uint64_t kMostMatchesNeeded = 8;
  const std::uint64_t first = (to.offset() + kWordBytes - 1) / kWordBytes * kWordBytes;
  const auto is_unset = [&](std::uint64_t at) {
    return word_at<std::uint32_t>({to.allocation->bytes + at, kWordBytes}) == kUnsetHostWord;
  };
  const std::uint64_t end = to.offset() + to.size;
  std::uint64_t matches = 0;
  for (std::uint64_t at = first; at + kWordBytes <= end; at += kWordBytes)
    matches += is_unset(at) ? 1 : 0;
  if (matches < std::min(1 + to.size / kWordBytes / kWordsForEachMatch, kMostMatchesNeeded)) return;
  OriginId origin = 0;
  for (std::uint64_t at = first; at + kWordBytes <= end; at += kWordBytes) {
    if (!is_unset(at)) continue;
    if (origin == 0) {
      origin = machine.origins.intern({.kind = Origin::kUpload,
                                       .allocation = to.allocation,
                                       .offset = at,
                                       .upload = std::make_shared<Call>(call)});
    }
    to.allocation->definedness.write(at, kWordBytes, {low_bits(kWordBytes), origin});
  }
}

void copy_within_host(Host& host, const TransferRow& to, const TransferRow& from) {
  constexpr std::uint64_t kChunkBytes = 1U << 18U;
  Bytes chunk;
  for (std::uint64_t done = 0; done < to.size; done += chunk.size()) {
    chunk.resize(std::min(kChunkBytes, to.size - done));
    host.read(from.address + done, chunk);
    host.write(to.address + done, chunk);
  }
}

void move_bytes(Host& host, const TransferRow& to, const TransferRow& from) {
  if (to.allocation == nullptr && from.allocation == nullptr) {
    copy_within_host(host, to, from);
  } else if (to.allocation == nullptr) {
    host.write(to.address, from.bytes());
  } else if (from.allocation == nullptr) {
    host.read(from.address, to.bytes());
  } else {
    std::memmove(to.bytes().data(), from.bytes().data(), to.size);
  }
}

// A graph, or work that waits its turn, may outlive the memory that it names.
bool report_if_freed(DeviceState& device, const Allocation* allocation, const Call& call) {
  if (allocation == nullptr || !allocation->freed) return false;
  FindingBuilder builder = device.findings.start(FindingId::kUseAfterFree);
  builder.at(*device.scheduler.running_call(), "call");
  builder.at(call, "node");
  const evidence::FreedInCall found{"", builder.at(allocation->freed_by, "free"),
                                    builder.about(*allocation)};
  device.findings.add(std::move(builder), found);
  return true;
}

Address row_start(const work::Side& side, const work::Extent& extent, std::uint64_t row) {
  return side.row(row % extent.height, row / extent.height);
}

}  // namespace

void stage_source(DeviceState& device, Work& work) {
  const auto& copy = std::get<work::Copy>(work.given);
  const auto& [width, height, depth] = copy.extent;
  work.staged.resize(width * height * depth);
  for (std::uint64_t row = 0; row < height * depth; ++row) {
    device.machine.host.read(row_start(copy.from, copy.extent, row),
                             {&work.staged[row * width], width});
  }
}

void perform_copy(DeviceState& device, const Work& work) {
  if (report_if_freed(device, work.target, work.call) ||
      report_if_freed(device, work.source, work.call))
    return;
  const auto& copy = std::get<work::Copy>(work.given);
  const auto& [width, height, depth] = copy.extent;
  if (is_on_device(work.target) != is_on_device(work.source)) {
    device.activity.count_copy(width * height * depth,
                               work.target == nullptr || work.source == nullptr);
  }
  for (std::uint64_t row = 0; row < height * depth; ++row) {
    const TransferRow to{work.target, row_start(copy.to, copy.extent, row), width};
    const TransferRow from{work.source, row_start(copy.from, copy.extent, row), width};
    announce(device.machine, from, false);
    announce(device.machine, to, true);
    carry_definedness(device, to, from, work.call);
    if (work.staged.empty()) {
      move_bytes(device.machine.host, to, from);
    } else {
      std::memcpy(to.bytes().data(), &work.staged[row * width], width);
    }
    if (from.allocation == nullptr && is_on_device(to.allocation) && device.machine.config.checks)
      mark_unset_words(device.machine, to, work.call);
    if (DataFlow* flow = device.machine.data_flow)
      flow->copy({to.allocation, to.address}, {from.allocation, from.address}, width);
  }
}

void perform_fill(DeviceState& device, const Work& work) {
  if (report_if_freed(device, work.target, work.call)) return;
  const auto& [side, extent, value, element_size] = std::get<work::Fill>(work.given);
  for (std::uint64_t row = 0; row < extent.height * extent.depth; ++row) {
    const TransferRow to{work.target, row_start(side, extent, row), extent.width};
    announce(device.machine, to, true);
    std::uint8_t* bytes = to.bytes().data();
    std::memset(bytes, static_cast<int>(value), to.size);
    for (std::uint64_t i = 0; element_size > 1 && i < to.size; i += element_size)
      std::memcpy(bytes + i, &value, element_size);
    work.target->definedness.define(to.offset(), to.size);
    if (DataFlow* flow = device.machine.data_flow) flow->fill({to.allocation, to.address}, to.size);
  }
}

}  // namespace warpschool::sim
