// What all figures share, and the one of pitched rows. Nothing here runs before a mistake is found.
#include "gpu/checks/figures.h"

namespace warpschool::sim {
namespace {

// By Allocation::Kind.
constexpr std::array kSpaces = {"global",     "pitched", "managed",       "pinned",
                                "pinned",     "global",  "constant",      "global",
                                "parameters", "shared",  "dynamic shared"};

std::string_view action_of(AccessKind kind) { return kind == AccessKind::kLoad ? "read" : "write"; }

}  // namespace

Site site_of(const Program& program, SiteId site) {
  const SourceLine& line = program.line_at(site);
  return {.file = std::string(line.file), .line = line.line};
}

Site site_of(const Program& program, const Call& call) {
  return call.trace.empty() ? site_of(program, call.site) : Site{.host_frames = call.trace};
}

Fact memory_fact(const Program& program, const Allocation& allocation) {
  Fact fact{"memory",
            {{"size", allocation.size}},
            {{"space", kSpaces[allocation.kind]}},
            site_of(program, allocation.made_by)};
  if (!allocation.name.empty()) fact.words["name"] = allocation.name;
  if (allocation.kind == Allocation::kPitched) {
    fact.numbers["pitch"] = static_cast<std::int64_t>(allocation.pitch);
    fact.numbers["row_bytes"] = static_cast<std::int64_t>(allocation.row_bytes);
  }
  return fact;
}

void sketch_fault(FindingBuilder& builder, const Fault& fault) {
  const Allocation* allocation = fault.allocation;
  if (fault.reason == Fault::kNowhere) {
    if (fault.address < kNullPage ||
        fault.place.grid().machine->host.describe(fault.address).is_mapped)
      sketch_kernel_pointers(builder, fault);
  } else if (allocation == nullptr || fault.reason == Fault::kFreed) {
    return;
  } else if (allocation->kind == Allocation::kDynamicShared) {
    sketch_shared_at(builder, fault.place,
                     static_cast<std::int64_t>(fault.address - allocation->base), fault.size);
  } else {
    sketch_rows(builder, fault.place.grid().machine->program, *allocation,
                {action_of(fault.kind), fault.address, fault.size});
  }
}

void sketch_rows(FindingBuilder& builder, const Program& program, const Allocation& allocation,
                 const Touch& touch) {
  if (allocation.kind != Allocation::kPitched) return;
  const Fact rows{"rows",
                  {{"offset", touch.address - allocation.base},
                   {"width", touch.width},
                   {"count", touch.rows},
                   {"step", touch.step}},
                  {{"action", std::string(touch.action)}}};
  builder.figure = std::make_shared<Facts>(Facts{rows, memory_fact(program, allocation)});
}

}  // namespace warpschool::sim
