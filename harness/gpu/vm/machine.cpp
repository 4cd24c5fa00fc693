// Which launches a GPU accepts, and how observers and printed text are handled.
#include "gpu/vm/machine.h"

#include <fmt/format.h>

namespace warpschool::sim {
namespace {

std::string shape_refusal(std::string_view what, const Dim& shape, const Dim& largest) {
  if (shape.x == 0 || shape.y == 0 || shape.z == 0) {
    return fmt::format("the {} is {} x {} x {}, which is empty", what, shape.x, shape.y, shape.z);
  }
  if (shape.x <= largest.x && shape.y <= largest.y && shape.z <= largest.z) return {};
  return fmt::format("the {} is {} x {} x {}, and may be at most {} x {} x {}", what, shape.x,
                     shape.y, shape.z, largest.x, largest.y, largest.z);
}

}  // namespace

std::string Machine::refusal(const Launch& launch) {
  std::string reason = shape_refusal("grid", launch.blocks, card().largest_grid);
  if (reason.empty()) reason = shape_refusal("block", launch.threads, card().largest_block);
  if (!reason.empty()) return reason;
  const std::uint64_t bound = launch.kernel->syntax->max_threads;
  const std::uint64_t most_threads = bound != 0 ? bound : card().threads_per_block;
  if (launch.threads.count() > most_threads) {
    return fmt::format("a block of {} threads is more than the {} allowed{}",
                       launch.threads.count(), most_threads,
                       bound != 0 ? " by its __launch_bounds__" : "");
  }
  const std::uint64_t fixed = program.static_shared_bytes(*launch.kernel);
  const std::uint64_t most_shared = launch.kernel->max_dynamic_shared
                                        ? fixed + *launch.kernel->max_dynamic_shared
                                        : card().shared_per_block;
  if (fixed > most_shared || launch.dynamic_shared > most_shared - fixed) {
    return fmt::format(
        "{} static and {} dynamic bytes of shared memory are more than the {} allowed", fixed,
        launch.dynamic_shared, most_shared);
  }
  return {};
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
