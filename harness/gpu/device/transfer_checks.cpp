// What can be wrong with a copy or a memset.
#include "gpu/checks/diagrams.h"
#include "gpu/device/state.h"

namespace warpschool::sim {
namespace {

using evidence::CopySide;
using evidence::WrongSide;

using work::Extent;
using work::Side;
__extension__ using Wide = unsigned __int128;

Wide slice_span_of(const Side& side, const Extent& extent) {
  return Wide{extent.height - 1} * side.pitch + extent.width;
}

// From a side's first byte to just past its last.
std::uint64_t span_of(const Side& side, const Extent& extent) {
  const Wide most = ~0ULL;
  const Wide whole_slices = std::min(most, Wide{extent.depth - 1} * side.slice_pitch);
  return static_cast<std::uint64_t>(
      std::min(most, whole_slices + std::min(most, slice_span_of(side, extent))));
}

class SideCheck {
 public:
  // Sets `allocation` when the side is resolved.
  SideCheck(DeviceState& device, const Side& side, const Extent& extent, CopySide role,
            Allocation*& allocation)
      : device_(device),
        host_(device.machine.host),
        side_(side),
        extent_(extent),
        role_(role),
        span_(span_of(side, extent)),
        allocation_(allocation) {}

  void resolve() {
    if (side_.address < kNullPage)
      device_.refuse(Status::kInvalidValue, {.fault = CallFault::kNullSide, .side = role_});
    allocation_ = device_.machine.memory.nearest(side_.address);
    if (allocation_ == nullptr) host_block_ = require_mapped(side_.address).block;
    if (allocation_ == nullptr || !allocation_->freed) return;
    FindingBuilder builder = device_.start_finding(FindingId::kUseAfterFree);
    const evidence::FreedInCall found{device_.function(), builder.at(allocation_->freed_by, "free"),
                                      builder.about(*allocation_)};
    throw Refusal{Status::kInvalidValue, std::move(builder), found};
  }

  void require_on_device(WrongSide::Task task) const {
    if (allocation_ != nullptr) return;
    FindingBuilder builder = device_.start_finding(FindingId::kCopyDirection);
    WrongSide found{device_.function(), task, role_, host_.region_of(side_.address)};
    if (const Allocation* variable = device_.registry.variable_shadowed_at(side_.address))
      found.shadowed = variable->name;
    add_host_pointer_diagram(builder, device_.machine, side_.address,
                             role_ == CopySide::kSource ? diagram::Pointer::kCallSource
                                                        : diagram::Pointer::kCallDestination);
    throw Refusal{Status::kInvalidValue, std::move(builder), found};
  }

  void check_pitch_fits(Status status) const {
    if (extent_.width <= side_.pitch) return;
    device_.refuse(status, {CallFault::kRowWiderThanPitch, extent_.width, side_.pitch, "", role_},
                   FindingId::kPitchMismatch);
  }

  void check_slice_fits() const {
    device_.require(extent_.depth == 1 || slice_span_of(side_, extent_) <= side_.slice_pitch,
                    CallFault::kBoxTallerThanSlice);
  }

  void check_bounds() const {
    const Allocation* allocation = allocation_;
    if (allocation == nullptr || allocation->holds(side_.address, span_)) return;
    FindingBuilder builder = device_.start_finding(FindingId::kCopyOutOfBounds);
    const evidence::CopyOverrun found{device_.function(), builder.about(*allocation),
                                      static_cast<std::int64_t>(side_.address - allocation->base),
                                      span_, extent_.height};
    add_diagram(builder);
    throw Refusal{Status::kInvalidValue, std::move(builder), found};
  }

  void check_layout() const {
    const Allocation* allocation = allocation_;
    if (allocation == nullptr || allocation->kind != Allocation::kPitched ||
        allocation->pitch == allocation->row_bytes)
      return;
    const bool rows_misplaced = extent_.height > 1 && side_.pitch % allocation->pitch != 0;
    const std::uint64_t end =
        (side_.address - allocation->base) % allocation->pitch + extent_.width;
    const bool whole_rows =
        end % allocation->pitch == 0 || end % allocation->pitch == allocation->row_bytes;
    const bool as_if_packed =
        extent_.width == allocation->size / allocation->pitch * allocation->row_bytes;
    const bool flat =
        extent_.height == 1 && end > allocation->row_bytes && (!whole_rows || as_if_packed);
    if (!rows_misplaced && !flat) return;
    FindingBuilder builder = device_.start_finding(FindingId::kPitchMismatch);
    const evidence::RowsIgnored found{device_.function(), builder.about(*allocation), role_,
                                      flat ? std::optional(extent_.width) : std::nullopt,
                                      side_.pitch};
    add_diagram(builder);
    device_.report(builder, found);
  }

  // A GPU's runtime knows no bounds for pageable memory, and would just overrun it.
  [[nodiscard]] bool check_host_bounds() const {
    const std::optional<HostBlock>& block = host_block_;
    if (!block || span_ <= block->base + block->size - side_.address) return true;
    FindingBuilder builder = device_.start_finding(FindingId::kCopyOutOfBounds);
    builder.at(Call{"", {block->return_address}}, "allocation");
    device_.report(builder, evidence::HostCopyOverrun{
                                device_.function(), role_, side_.address - block->base, span_,
                                block->size, extent_.height, side_.pitch, block->name});
    return false;
  }

  [[nodiscard]] const std::optional<HostBlock>& host_block() const { return host_block_; }

  // For a copy that no allocation puts a bound on.
  void require_end_mapped() const { require_mapped(side_.address + (span_ - 1)); }

 private:
  HostMemory require_mapped(Address address) const {  // NOLINT(modernize-use-nodiscard)
    const HostMemory memory = host_.describe(address);
    if (!memory.is_mapped || address < side_.address)
      device_.refuse(Status::kInvalidValue, {.fault = CallFault::kWildSide, .side = role_});
    return memory;
  }

  void add_diagram(FindingBuilder& builder) const {
    add_rows_diagram(builder, device_.machine.program, *allocation_, side_.address,
                     {.action = diagram::Rows::kCall,
                      .width = as_signed(extent_.width),
                      .count = as_signed(extent_.height),
                      .step = as_signed(side_.pitch)});
  }

  DeviceState& device_;
  Host& host_;
  const Side& side_;
  const Extent& extent_;
  CopySide role_;
  std::uint64_t span_;
  Allocation*& allocation_;
  std::optional<HostBlock> host_block_;
};

// A GPU's runtime trusts the pointers over the kind, unless it is told that the host's own memory
// is the device's.
void check_direction(const work::Copy& copy, const SideCheck& to, const SideCheck& from) {
  if (copy.kind == work::Copy::kHostToDevice) to.require_on_device(WrongSide::kHostToDevice);
  if (copy.kind == work::Copy::kDeviceToHost) from.require_on_device(WrongSide::kDeviceToHost);
  if (copy.kind == work::Copy::kDeviceToDevice) {
    for (const SideCheck* side : {&to, &from}) side->require_on_device(WrongSide::kDeviceToDevice);
  }
}

}  // namespace

// A copy that would damage the host's memory is reported, and then does nothing.
void accept_copy(DeviceState& device, const work::Copy& copy, Work& work) {
  device.require(copy.kind <= work::Copy::kAny, CallFault::kUnknownCopyKind,
                 Status::kInvalidMemcpyDirection);
  work.has_effect = !copy.extent.is_empty();
  if (!work.has_effect) return;
  SideCheck to(device, copy.to, copy.extent, CopySide::kDestination, work.target);
  SideCheck from(device, copy.from, copy.extent, CopySide::kSource, work.source);
  const std::array sides = {&to, &from};
  for (const SideCheck* side : sides) {
    side->check_pitch_fits(copy.extent.height > 1 ? Status::kInvalidPitchValue
                                                  : Status::kInvalidValue);
  }
  for (const SideCheck* side : sides) side->check_slice_fits();
  for (SideCheck* side : sides) side->resolve();
  check_direction(copy, to, from);
  for (const SideCheck* side : sides) side->check_bounds();
  for (const SideCheck* side : sides) side->check_layout();
  work.has_effect = to.check_host_bounds() && from.check_host_bounds();
  if (work.has_effect && work.target == nullptr && work.source == nullptr) to.require_end_mapped();
  work.host_blocks = {to.host_block(), from.host_block()};
}

bool has_host_memory_gone(DeviceState& device, const Work& work) {
  Host& host = device.machine.host;
  for (const CopySide side : {CopySide::kDestination, CopySide::kSource}) {
    const std::optional<HostBlock>& block = work.host_blocks[static_cast<std::size_t>(side)];
    if (!block || block->region == HostRegion::kStatic) continue;
    // A thread can see only its own stack.
    if (block->region == HostRegion::kStack && host.region_of(block->base) != HostRegion::kStack)
      continue;
    if (host.describe(block->base).block == block) continue;
    FindingBuilder builder = device.start_finding(FindingId::kUseAfterFree);
    const evidence::HostMemoryGone found{builder.at(work.call, "node"), side, block->name};
    builder.at(Call{"", {block->return_address}}, "allocation");
    device.report(std::move(builder), found);
    // The copy is left out, and what it would have written is no second mistake.
    if (work.target != nullptr) work.target->definedness.define(0, work.target->size);
    return true;
  }
  return false;
}

void accept_fill(DeviceState& device, const work::Fill& fill, Work& work) {
  const std::uint32_t size = fill.element_size;
  device.require((size == 1 || size == 2 || size == 4) && fill.extent.width % size == 0,
                 CallFault::kBadElementSize);
  work.has_effect = !fill.extent.is_empty();
  if (!work.has_effect) return;
  SideCheck check(device, fill.to, fill.extent, CopySide::kDestination, work.target);
  if (fill.extent.height > 1) check.check_pitch_fits(Status::kInvalidValue);
  check.check_slice_fits();
  check.resolve();
  check.require_on_device(WrongSide::kSet);
  check.check_bounds();
  check.check_layout();
  // -1 and 0x3f3f3f3f are what the bytes will be together.
  const auto value = static_cast<std::int32_t>(fill.value);
  if (size != 1 || (value >= INT8_MIN && value <= UINT8_MAX) ||
      fill.value == (fill.value & 0xffU) * 0x0101'0101U)
    return;
  FindingBuilder builder = device.start_finding(FindingId::kMemsetValue);
  builder.finding.severity = Severity::kWarning;
  device.findings.add(std::move(builder), evidence::WideMemsetValue{device.function(), value});
}

}  // namespace warpschool::sim
