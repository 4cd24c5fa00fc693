// What the guest can tell the device of its own memory: what is mapped, its heap blocks, its stack.
#pragma once

#include "schema/command.h"
#include "schema/reply.h"

namespace warpschool::guest {

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// Safe on any thread, and from inside the allocator.
void note_host_allocation(const HostBlock& block);
void note_host_free(Address base);

HostMemory describe_host_memory(Address address);
HostRegion host_region_of(Address address);

// The calling thread's return addresses.
HostTrace capture_trace();

}  // namespace warpschool::guest
