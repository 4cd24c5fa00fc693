// What the simulator knows of the host's own memory: what is mapped, and the program's heap blocks.
#pragma once

#include <cstdint>
#include <optional>

#include "schema/reasons.h"

namespace warpschool::sim {

struct HostBlock {
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  std::uint64_t return_address = 0;  // of the call that allocated it
};

// Safe on any thread, and from inside the allocator.
void note_host_allocation(const HostBlock& block);
void note_host_free(std::uint64_t base);
std::optional<HostBlock> host_block_at(std::uint64_t address);

bool is_host_memory(std::uint64_t address);

HostRegion host_region_of(std::uint64_t address);

}  // namespace warpschool::sim
