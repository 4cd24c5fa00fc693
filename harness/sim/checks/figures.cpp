// What all figures share, and the one of pitched rows. Nothing here runs before a mistake is found.
#include "sim/checks/figures.h"

#include "sim/checks/host_memory.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostFigures = 200;

// By Allocation::Kind.
constexpr std::array kSpaces = {"global",     "pitched", "managed",       "pinned",
                                "pinned",     "global",  "constant",      "global",
                                "parameters", "shared",  "dynamic shared"};

std::string_view action_of(AccessKind kind) { return kind == AccessKind::kLoad ? "read" : "write"; }

}  // namespace

std::optional<Fact> heading_for(const FindingBuilder& builder) {
  static auto& sketched = *new std::set<std::tuple<FindingId, std::string, int, HostTrace>>;
  if (builder.finding.sites.empty() || sketched.size() >= kMostFigures) return std::nullopt;
  const Site& site = builder.finding.sites.front();
  if (!sketched.emplace(builder.finding.id, site.file, site.line, site.host_frames).second) {
    return std::nullopt;
  }
  return Fact{.kind = std::string(name_of(builder.finding.id)), .site = site};
}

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

void sketch_fault(const FindingBuilder& builder, const Fault& fault) {
  const Allocation* allocation = fault.allocation;
  if (fault.reason == Fault::kNowhere) {
    if (fault.address < kNullPage || is_host_memory(fault.address))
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

void sketch_rows(const FindingBuilder& builder, const Program& program,
                 const Allocation& allocation, const Touch& touch) {
  if (allocation.kind != Allocation::kPitched) return;
  const std::optional<Fact> heading = heading_for(builder);
  if (!heading) return;
  const Fact rows{"rows",
                  {{"offset", touch.address - allocation.base},
                   {"width", touch.width},
                   {"count", touch.rows},
                   {"step", touch.step}},
                  {{"action", std::string(touch.action)}}};
  send(to_record(kFigureRecord, {*heading, rows, memory_fact(program, allocation)}));
}

}  // namespace warpschool::sim
