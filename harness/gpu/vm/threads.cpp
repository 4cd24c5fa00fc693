// Setting up a block and its warps, and finding shared memory by its address.
#include "gpu/vm/threads.h"

#include <utility>

#include "gpu/vm/machine.h"

namespace warpschool::sim {

void Block::start(Grid& its_grid, std::uint32_t its_serial, Dim its_position) {
  grid = &its_grid;
  serial = its_serial;
  position = its_position;
  shared.clear();
  shared_bytes.clear();
  if (std::exchange(barriers_in_use, 0) != 0) {
    barrier_threads = {};
    for (Warp& warp : warps) warp.arrived = {};
  }
  instructions = 0;
  atomic_turns = {};
  attachments.clear();
  vain_rounds = 0;
  own_agents.reset();
}

void Warp::start(Block& its_block, unsigned its_index, Mask lanes) {
  static_cast<WarpState&>(*this) = {&its_block, its_index, lanes, its_block.grid->machine};
  pending_copies.clear();
  copy_groups.clear();
  splits.clear();
  // A running split may divide 32 ways, and must not move while it does.
  splits.reserve(std::size_t{2} * kWarpSize);
}

Allocation* Block::shared_variable(std::uint32_t number) {
  if (number < shared.size() && shared[number]) return shared[number].get();
  const std::vector<SharedVariable>& variables = grid->machine->program.shared_variables();
  if (number == 0 || number >= variables.size() || variables[number].original != 0) return nullptr;
  const bool dynamic = number == kDynamicSharedVariable;
  shared.resize(std::max<std::size_t>(shared.size(), number + 1));
  Allocation& allocation = *(shared[number] = std::make_unique<Allocation>());
  allocation.kind = dynamic ? Allocation::kDynamicShared : Allocation::kStaticShared;
  allocation.base = kSharedWindow + number * kSharedSpacing + grid->facts().shared_offset(number);
  allocation.owner = this;
  allocation.size = dynamic ? grid->launch->dynamic_shared : variables[number].size;
  allocation.name = variables[number].name;
  allocation.bytes = shared_bytes.emplace_back(allocation.size, kPoisonByte).data();
  allocation.definedness.reset(allocation.size, !grid->machine->config.checks);
  return &allocation;
}

namespace {

// The variable that a bare address is in or past.
std::uint32_t variable_at_offset(const Grid& grid, std::uint64_t offset) {
  std::pair<std::uint64_t, std::uint32_t> nearest(0, kReservedSharedVariable);
  for (const auto& [number, start] : grid.facts().shared_offsets) {
    const bool is_there = number != kDynamicSharedVariable || grid.launch->dynamic_shared != 0;
    if (is_there && start <= offset) nearest = std::max(nearest, {start, number});
  }
  return nearest.second;
}

}  // namespace

SharedPlace locate_shared(Block& block, Address address) {
  if (address - kSharedWindow < kSharedSpacing / 2 && block.grid->facts().has_bare_addresses)
    address += variable_at_offset(*block.grid, address - kSharedWindow) * kSharedSpacing;
  const std::vector<SharedVariable>& variables = block.grid->machine->program.shared_variables();
  const std::uint32_t number = shared_variable_at(address);
  if (!is_shared_address(address) || number >= variables.size() || variables[number].original == 0)
    return {&block, address};
  const SharedVariable& remote = variables[number];
  return {block.at_rank(remote.rank),
          address + (std::uint64_t{remote.original} - number) * kSharedSpacing};
}

}  // namespace warpschool::sim
