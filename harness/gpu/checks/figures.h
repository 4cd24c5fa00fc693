// The facts behind the pictures that go with findings.
//
// Whoever builds a finding may sketch one figure for it, which is sent with it.
#pragma once

#include <cstdint>
#include <string_view>

#include "gpu/checks/checkers.h"
#include "schema/facts.h"

namespace warpschool::sim {

// `rows` runs of `width` bytes, whose starts are `step` apart.
struct Touch {
  std::string_view action;  // "read", "write" or "call"
  std::uint64_t address = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 1;
  std::uint64_t step = 0;
};

// Chooses the figure that explains the fault, if one does.
void sketch_fault(FindingBuilder& builder, const Fault& fault);

// Where something fell among the rows. Does nothing unless the allocation is pitched.
void sketch_rows(FindingBuilder& builder, const Program& program, const Allocation& allocation,
                 const Touch& touch);

// The parts of the block's memory. Does nothing unless the access is to dynamic shared memory.
void sketch_shared(FindingBuilder& builder, const Access& access, unsigned lane);

// The same for bytes that may lie outside it.
void sketch_shared_at(FindingBuilder& builder, const Place& place, std::int64_t offset,
                      unsigned size);

// The pointers that the faulting kernel was given, and which of them it could not follow.
void sketch_kernel_pointers(FindingBuilder& builder, const Fault& fault);

// A pointer that host code holds and cannot use as it tried to, among those to device memory.
void sketch_host_pointer(FindingBuilder& builder, Machine& machine, std::uint64_t address,
                         std::string_view role, std::string_view trouble);

// Learns from one block's stores how dynamic shared memory is divided.
Checker make_shared_layout_observer();

Site site_of(const Program& program, SiteId site);
Site site_of(const Program& program, const Call& call);
Fact memory_fact(const Program& program, const Allocation& allocation);

}  // namespace warpschool::sim
