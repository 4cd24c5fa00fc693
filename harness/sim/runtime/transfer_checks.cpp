// What can be wrong with a copy or a memset.
#include "sim/checks/figures.h"
#include "sim/checks/host_memory.h"
#include "sim/runtime/registry.h"
#include "sim/runtime/transfer.h"

namespace warpschool::sim {
namespace {

using evidence::CopySide;
using evidence::WrongSide;

// From a side's first byte to just past its last.
std::uint64_t span_of(const Side& side, const cudaExtent& extent) {
  __extension__ using Wide = unsigned __int128;
  const Wide span = Wide{extent.depth - 1} * side.slice_pitch +
                    Wide{extent.height - 1} * side.pitch + extent.width;
  return span >> 64U != 0 ? ~0ULL : static_cast<std::uint64_t>(span);
}

class SideCheck {
 public:
  SideCheck(Runtime& rt, Side& side, const cudaExtent& extent, CopySide role)
      : rt_(rt), side_(side), extent_(extent), role_(role), span_(span_of(side, extent)) {}

  void resolve() {
    if (side_.address < kNullPage) {
      rt_.refuse(cudaErrorInvalidValue, {.fault = CallFault::kNullSide, .side = role_});
    }
    side_.allocation = rt_.machine.memory.nearest(side_.address);
    if (side_.allocation == nullptr && !is_host_memory(side_.address)) {
      rt_.refuse(cudaErrorInvalidValue, {.fault = CallFault::kWildSide, .side = role_});
    }
    if (side_.allocation == nullptr || !side_.allocation->freed) return;
    FindingBuilder builder = rt_.start_finding(FindingId::kUseAfterFree);
    const evidence::FreedInCall found{function(), builder.at(side_.allocation->freed_by, "free"),
                                      builder.about(*side_.allocation)};
    throw Refusal{cudaErrorInvalidValue, std::move(builder), found};
  }

  void require_on_device(WrongSide::Task task) const {
    if (side_.allocation != nullptr) return;
    FindingBuilder builder = rt_.start_finding(FindingId::kCopyDirection);
    WrongSide found{function(), task, role_, host_region_of(side_.address)};
    if (const Allocation* variable = variable_shadowed_at(rt_, side_.address))
      found.shadowed = variable->name;
    sketch_host_pointer(builder, rt_.machine, side_.address,
                        role_ == CopySide::kSource ? "the call's source" : "the call's destination",
                        "this must point at device memory");
    throw Refusal{cudaErrorInvalidValue, std::move(builder), found};
  }

  void check_pitch_fits(cudaError_t code) const {
    if (extent_.width <= side_.pitch) return;
    rt_.refuse(code, {CallFault::kRowWiderThanPitch, extent_.width, side_.pitch, "", role_},
               FindingId::kPitchMismatch);
  }

  void check_bounds() const {
    const Allocation* allocation = side_.allocation;
    if (allocation == nullptr || allocation->holds(side_.address, span_)) return;
    FindingBuilder builder = rt_.start_finding(FindingId::kCopyOutOfBounds);
    const evidence::CopyOverrun found{function(), builder.about(*allocation),
                                      static_cast<std::int64_t>(side_.address - allocation->base),
                                      span_, extent_.height};
    sketch(builder);
    throw Refusal{cudaErrorInvalidValue, std::move(builder), found};
  }

  void check_layout() const {
    const Allocation* allocation = side_.allocation;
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
    FindingBuilder builder = rt_.start_finding(FindingId::kPitchMismatch);
    const evidence::RowsIgnored found{function(), builder.about(*allocation), role_,
                                      flat ? std::optional(extent_.width) : std::nullopt,
                                      side_.pitch};
    sketch(builder);
    rt_.findings.add(builder, found);
  }

  // A GPU's runtime knows no bounds for pageable memory, and would just overrun it.
  [[nodiscard]] bool check_host_bounds() const {
    const std::optional<HostBlock> block =
        side_.allocation == nullptr ? host_block_at(side_.address) : std::nullopt;
    if (!block || span_ <= block->base + block->size - side_.address) return true;
    FindingBuilder builder = rt_.start_finding(FindingId::kCopyOutOfBounds);
    builder.at(Call{"", {block->return_address}}, "allocation");
    rt_.findings.add(
        builder, evidence::HostCopyOverrun{function(), role_, side_.address - block->base, span_,
                                           block->size, extent_.height, side_.pitch});
    return false;
  }

 private:
  void sketch(const FindingBuilder& builder) const {
    sketch_rows(builder, rt_.machine.program, *side_.allocation,
                {"call", side_.address, extent_.width, extent_.height, side_.pitch});
  }

  [[nodiscard]] std::string function() const { return std::string(rt_.current_call.function); }

  Runtime& rt_;
  Side& side_;
  const cudaExtent& extent_;
  CopySide role_;
  std::uint64_t span_;
};

// A GPU's runtime trusts the pointers over the kind, unless it is told that the host's own memory
// is the device's.
void check_direction(const Copy& copy, const SideCheck& to, const SideCheck& from) {
  if (copy.kind == cudaMemcpyHostToDevice) to.require_on_device(WrongSide::kHostToDevice);
  if (copy.kind == cudaMemcpyDeviceToHost) from.require_on_device(WrongSide::kDeviceToHost);
  if (copy.kind == cudaMemcpyDeviceToDevice) {
    for (const SideCheck* side : {&to, &from}) side->require_on_device(WrongSide::kDeviceToDevice);
  }
}

}  // namespace

bool vet_copy(Runtime& rt, Copy& copy) {
  rt.require(static_cast<unsigned>(copy.kind) <= cudaMemcpyDefault, CallFault::kUnknownCopyKind,
             cudaErrorInvalidMemcpyDirection);
  if (is_empty(copy.extent)) return false;
  SideCheck to(rt, copy.to, copy.extent, CopySide::kDestination);
  SideCheck from(rt, copy.from, copy.extent, CopySide::kSource);
  for (SideCheck* side : {&to, &from})
    side->check_pitch_fits(copy.extent.height > 1 ? cudaErrorInvalidPitchValue
                                                  : cudaErrorInvalidValue);
  for (SideCheck* side : {&to, &from}) side->resolve();
  check_direction(copy, to, from);
  for (SideCheck* side : {&to, &from}) side->check_bounds();
  for (SideCheck* side : {&to, &from}) side->check_layout();
  return to.check_host_bounds() && from.check_host_bounds();
}

void vet_fill(Runtime& rt, Side& side, const cudaExtent& extent) {
  if (is_empty(extent)) return;
  SideCheck check(rt, side, extent, CopySide::kDestination);
  if (extent.height > 1) check.check_pitch_fits(cudaErrorInvalidValue);
  check.resolve();
  check.require_on_device(WrongSide::kSet);
  check.check_bounds();
  check.check_layout();
}

}  // namespace warpschool::sim
