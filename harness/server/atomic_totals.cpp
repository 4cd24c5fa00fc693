// Both ways use the machine's own atomic_result, so they round and compare as a kernel does.
#include "server/atomic_totals.h"

#include <algorithm>
#include <cstring>

#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

U64 cell_value(const std::uint8_t* cell, Type type) {
  U64 value = 0;
  std::memcpy(&value, cell, type.bytes());
  return type.extend(value);
}

void accumulate(std::uint8_t* cell, const Instruction& atomic, U64 operand) {
  const U64 result = atomic_result(atomic, cell_value(cell, atomic.type), operand, 0, true);
  std::memcpy(cell, &result, atomic.type.bytes());
}

}  // namespace

void AtomicTotals::add(Allocation& allocation, const Coverage::Page& page,
                       std::span<const std::uint8_t> bytes) {
  std::uint8_t* own = allocation.bytes + page.offset;
  const std::uint8_t* end = own + std::min(Coverage::kPageBytes, allocation.size - page.offset);
  const Instruction atomic{.opcode = page.opcode, .type = page.type};
  Coverage::for_each_run(page.updated, [&](std::uint64_t start, std::uint64_t size) {
    machine_.notify(&Observer::on_transfer,
                    Transfer{&allocation, page.offset + start, size, true, true, true});
    if (page.type.is_float()) return;
    const std::uint8_t* first = own;
    const Bytes& before =
        pages_before_.try_emplace(allocation.base + page.offset, first, end).first->second;
    for (std::uint64_t at = start; at < start + size; at += page.type.bytes()) {
      U64 part = cell_value(&bytes[at], page.type);
      if (page.opcode == Opcode::kAtomAdd) part -= cell_value(&before[at], page.type);
      if (page.opcode == Opcode::kAtomXor) part ^= cell_value(&before[at], page.type);
      accumulate(own + at, atomic, part);
    }
  });
}

void AtomicTotals::add(std::span<BlocksAddition> additions) {
  std::ranges::stable_sort(additions, {}, &BlocksAddition::block);
  Instruction atomic{.opcode = Opcode::kAtomAdd};
  for (const auto& [block, addition] : additions) {
    Allocation* allocation = machine_.memory.nearest(addition.address);
    atomic.type = addition.type;
    // A call's own memory has gone with its worker.
    if (allocation != nullptr && !allocation->freed &&
        allocation->holds(addition.address, atomic.type.bytes()))
      accumulate(allocation->bytes + (addition.address - allocation->base), atomic,
                 addition.operand);
  }
}

}  // namespace warpschool::sim
