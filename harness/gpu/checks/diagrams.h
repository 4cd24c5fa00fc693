// Gives a finding the diagram that its picture is drawn from. A finding has at most one.
#pragma once

#include <cstdint>

#include "gpu/checks/checkers.h"

namespace warpschool::sim {

// Chooses the diagram that explains the fault, if one does.
void add_fault_diagram(FindingBuilder& builder, const Fault& fault);

// `rows.offset` and `rows.memory` are filled in here. Does nothing unless the allocation is
// pitched.
void add_rows_diagram(FindingBuilder& builder, const Program& program, const Allocation& allocation,
                      std::uint64_t address, diagram::Rows rows);

// The parts of the block's memory. Does nothing unless the access is to dynamic shared memory.
void add_shared_diagram(FindingBuilder& builder, const Access& access, unsigned lane);

// The same for bytes that may lie outside it.
void add_shared_diagram(FindingBuilder& builder, const Place& place, std::int64_t offset,
                        unsigned size);

// The pointers that the faulting kernel was given, and which of them it could not follow.
void add_kernel_pointers_diagram(FindingBuilder& builder, const Fault& fault);

// A pointer that host code holds and cannot use as it tried to, among those to device memory.
void add_host_pointer_diagram(FindingBuilder& builder, Machine& machine, std::uint64_t address,
                              diagram::Pointer::Holder holder);

// Learns from one block's stores how dynamic shared memory is divided.
Checker make_shared_layout_observer();

Site site_of(const Program& program, SiteId site);
Site site_of(const Program& program, const Call& call);
diagram::Memory describe_memory(const Program& program, const Allocation& allocation);

// A size or an offset, as diagrams and the trace hold it.
constexpr std::int64_t as_signed(std::uint64_t value) { return static_cast<std::int64_t>(value); }

}  // namespace warpschool::sim
