// What all diagrams share, and the one of pitched rows. Nothing here runs before a mistake is
// found.
#include "gpu/checks/diagrams.h"

namespace warpschool::sim {

Site site_of(const Program& program, SiteId site) {
  const SourceLine& line = program.line_at(site);
  return {.file = std::string(line.file), .line = line.line};
}

Site site_of(const Program& program, const Call& call) {
  return call.trace.empty() ? site_of(program, call.site) : Site{.host_frames = call.trace};
}

diagram::Memory describe_memory(const Program& program, const Allocation& allocation) {
  const bool is_pitched = allocation.kind == Allocation::kPitched;
  return {.kind = allocation.kind,
          .size = as_signed(allocation.size),
          .pitch = is_pitched ? as_signed(allocation.pitch) : 0,
          .row_bytes = is_pitched ? as_signed(allocation.row_bytes) : 0,
          .name = allocation.name,
          .made_at = site_of(program, allocation.made_by)};
}

void add_fault_diagram(FindingBuilder& builder, const Fault& fault) {
  const Allocation* allocation = fault.allocation;
  if (fault.reason == Fault::kNowhere) {
    if (fault.address < kNullPage ||
        fault.place.grid().machine->host.describe(fault.address).is_mapped)
      add_kernel_pointers_diagram(builder, fault);
  } else if (allocation == nullptr || fault.reason == Fault::kFreed) {
    return;
  } else if (allocation->kind == Allocation::kDynamicShared) {
    add_shared_diagram(builder, fault.place, as_signed(fault.address - allocation->base),
                       fault.size);
  } else {
    add_rows_diagram(
        builder, fault.place.grid().machine->program, *allocation, fault.address,
        {.action = fault.kind == AccessKind::kLoad ? diagram::Rows::kRead : diagram::Rows::kWrite,
         .width = fault.size});
  }
}

void add_rows_diagram(FindingBuilder& builder, const Program& program, const Allocation& allocation,
                      std::uint64_t address, diagram::Rows rows) {
  if (allocation.kind != Allocation::kPitched) return;
  rows.offset = as_signed(address - allocation.base);
  rows.memory = describe_memory(program, allocation);
  builder.diagram = std::make_shared<Diagram>(std::move(rows));
}

}  // namespace warpschool::sim
