// Which launches a GPU accepts, and how observers and printed text are handled.
#include "gpu/vm/machine.h"

namespace warpschool::sim {
namespace {

bool fits(const Dim& shape, const Dim& largest) {
  return shape.x > 0 && shape.y > 0 && shape.z > 0 && shape.x <= largest.x &&
         shape.y <= largest.y && shape.z <= largest.z;
}

// Returns the fault, if there is one.
std::optional<evidence::BadShape> check_cluster(const Launch& launch, const Dim& cluster) {
  using evidence::BadShape;
  const std::uint64_t most =
      launch.kernel->allows_large_clusters ? kLargestCluster : kLargestPortableCluster;
  if (const std::optional<Dim> own = cluster_of(*launch.kernel); own && *own != cluster)
    return BadShape{BadShape::kOtherCluster, cluster, *own};
  if (!fits(cluster, {kLargestCluster, kLargestCluster, kLargestCluster}) || cluster.count() > most)
    return BadShape{.fault = BadShape::kClusterTooLarge, .shape = cluster, .bound = most};
  const Dim& grid = launch.blocks;
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0)
    return BadShape{BadShape::kClusterUneven, cluster, grid};
  return std::nullopt;
}

}  // namespace

std::optional<Dim> cluster_of(const Function& kernel) {
  const auto& given = kernel.syntax->cluster;
  return given ? std::optional(Dim{(*given)[0], (*given)[1], (*given)[2]}) : std::nullopt;
}

std::optional<evidence::BadShape> Machine::check_shape(const Launch& launch) {
  using evidence::BadShape;
  if (!fits(launch.blocks, card().largest_grid))
    return BadShape{BadShape::kGrid, launch.blocks, card().largest_grid};
  if (!fits(launch.threads, card().largest_block))
    return BadShape{BadShape::kBlock, launch.threads, card().largest_block};
  const std::uint64_t bound = launch.kernel->syntax->max_threads;
  const bool is_bounded = bound != 0 && bound <= card().threads_per_block;
  const std::uint64_t most_threads = is_bounded ? bound : card().threads_per_block;
  if (launch.threads.count() > most_threads) {
    return BadShape{.fault = is_bounded ? BadShape::kLaunchBounds : BadShape::kThreads,
                    .shape = launch.threads,
                    .bound = most_threads};
  }
  const std::uint64_t fixed = program.static_shared_bytes(*launch.kernel);
  const std::uint64_t most_shared = launch.kernel->max_dynamic_shared
                                        ? fixed + *launch.kernel->max_dynamic_shared
                                        : card().shared_per_block;
  if (fixed > most_shared || launch.dynamic_shared > most_shared - fixed) {
    return BadShape{.fault = BadShape::kSharedMemory,
                    .bound = most_shared,
                    .static_bytes = fixed,
                    .dynamic_bytes = launch.dynamic_shared};
  }
  const unsigned registers = launch.kernel->resources.registers;
  const std::uint64_t most_by_registers = std::uint64_t{card().warps_with(registers)} * kWarpSize;
  if (launch.threads.count() > most_by_registers) {
    return BadShape{.fault = BadShape::kRegisters,
                    .shape = launch.threads,
                    .bound = most_by_registers,
                    .registers = registers};
  }
  return launch.cluster ? check_cluster(launch, *launch.cluster) : std::nullopt;
}

void Machine::add_observer(Observer& observer) {
  observers.push_back(&observer);
  for (std::size_t kind = 0; kind < watchers.size(); ++kind) {
    if (observer.watches(static_cast<Allocation::Kind>(kind))) watchers[kind].push_back(&observer);
  }
}

void Machine::flush_printed() {
  if (!printed.empty() && !rehearsal_start) host.print(printed);
  printed.clear();
}

}  // namespace warpschool::sim
