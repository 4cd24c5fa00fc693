// Following data across the bus.
//
// The host reads and writes pinned and managed memory unseen. Whatever has changed there since the
// device last looked is taken as an upload, and whatever kernels have written there is taken as a
// download when the host next waits.
#include <algorithm>
#include <cstring>

#include "gpu/vm/data_flow.h"

namespace warpschool::sim {
namespace {

struct Range {
  std::uint64_t start = UINT64_MAX;
  std::uint64_t end = 0;

  void include(std::uint64_t offset, std::uint64_t size) {
    start = std::min(start, offset);
    end = std::max(end, offset + size);
  }
};

// Of memory that the host can reach.
struct LastSeen {
  Bytes bytes;
  std::uint64_t turn = 0;
  Range unread;  // what the device has written since the host last waited
};

}  // namespace

void DataFlow::on_operation_start(const Operation& operation) { on_operation_resume(operation); }

void DataFlow::on_operation_resume(const Operation& operation) {
  operation_ = &operation;
  is_drivers_operation_ = operation.is_drivers;
  ++turn_;
}

void DataFlow::upload(Allocation& to, std::uint64_t offset, std::uint64_t size, Address from,
                      FlowNode::Kind kind) {
  if (graph.is_full()) return;
  const std::span<const std::uint8_t> bytes(to.bytes + offset, size);
  const Recognised known =
      kind == FlowNode::kGiven ? Recognised{} : downloads.recognise(from, bytes, false);
  for (std::uint64_t at = 0; at < size; at += kWordBytes) {
    const std::uint64_t part = std::min<std::uint64_t>(kWordBytes, size - at);
    if (kind == FlowNode::kGiven || known.words[at / kWordBytes] == Recognised::kNone) {
      const auto word = word_at<std::uint32_t>(bytes.subspan(at));
      to.producers.set(offset + at, part, graph.add_upload(word, part, kind));
    } else {
      to.producers.copy(offset + at, known.producers, at, part);
    }
  }
}

void DataFlow::compare_with_last_seen(Allocation& allocation) {
  LastSeen& seen = allocation.attachments.get<LastSeen>();
  if (std::exchange(seen.turn, turn_) == turn_ || graph.is_full()) return;
  const std::uint64_t size = allocation.size;
  machine_.prepare(allocation, 0, size, false);
  if (seen.bytes.empty()) {
    graph.charge(size);
    seen.bytes.assign(size, kPoisonByte);
  }
  if (std::memcmp(seen.bytes.data(), allocation.bytes, size) == 0) return;
  const auto has_changed = [&](std::uint64_t at) {
    const std::uint64_t part = std::min<std::uint64_t>(kWordBytes, size - at);
    return std::memcmp(&seen.bytes[at], allocation.bytes + at, part) != 0;
  };
  for (std::uint64_t at = 0; at < size; at += kWordBytes) {
    const std::uint64_t start = at;
    while (at < size && has_changed(at)) at += kWordBytes;
    if (at == start) continue;
    upload(allocation, start, std::min(at, size) - start, allocation.base + start,
           FlowNode::kUpload);
  }
  std::memcpy(seen.bytes.data(), allocation.bytes, size);
}

void DataFlow::note_device_write(Allocation& allocation, std::uint64_t offset, std::uint64_t size) {
  Bytes& seen = allocation.attachments.get<LastSeen>().bytes;
  if (!seen.empty()) std::memcpy(&seen[offset], allocation.bytes + offset, size);
}

void DataFlow::note_kernel_write(Allocation& allocation, std::uint64_t offset, std::uint64_t size) {
  note_device_write(allocation, offset, size);
  Range& unread = allocation.attachments.get<LastSeen>().unread;
  if (unread.end == 0) written_.push_back(&allocation);
  unread.include(offset, size);
}

void DataFlow::on_host_sync(const StreamClock& /*finished*/, bool /*is_idle*/) {
  for (Allocation* allocation : std::exchange(written_, {})) {
    if (allocation->freed) continue;
    const auto [start, end] = std::exchange(allocation->attachments.get<LastSeen>().unread, {});
    downloads.add(allocation->base + start, *allocation, start, end - start, allocation->is_lent);
  }
}

void DataFlow::copy(Side to, Side from, std::uint64_t size) {
  if (from.allocation == nullptr && to.allocation == nullptr) return;
  if (from.allocation == nullptr) {
    upload(*to.allocation, to.offset(), size, from.address,
           is_drivers_operation_ ? FlowNode::kGiven : FlowNode::kUpload);
  } else if (to.allocation == nullptr) {
    downloads.add(to.address, *from.allocation, from.offset(), size, is_drivers_operation_);
  } else {
    to.allocation->producers.copy(to.offset(), from.allocation->producers, from.offset(), size);
  }
  if (to.allocation == nullptr || !to.allocation->host_visible()) return;
  note_device_write(*to.allocation, to.offset(), size);
  if (from.allocation != nullptr)
    downloads.add(to.address, *to.allocation, to.offset(), size, to.allocation->is_lent);
}

void DataFlow::fill(Side to, std::uint64_t size) {
  to.allocation->producers.set(to.offset(), size, 0);
  if (to.allocation->host_visible()) note_kernel_write(*to.allocation, to.offset(), size);
}

void DataFlow::start_afresh() {
  for (const auto& [base, allocation] : machine_.memory.live()) {
    allocation->producers = {};
    if (allocation->host_visible()) allocation->attachments.get<LastSeen>() = {};
  }
  graph = {};
  downloads = Downloads(graph);
  decisions_.clear();
  written_.clear();
}

}  // namespace warpschool::sim
