// Launches: which ones a GPU accepts, and the order in which a kernel's children run.
#include "sim/exec/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "sim/exec/scheduler.h"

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

Grid make_grid(Machine& machine, Launch& launch, const Grid* parent) {
  const std::uint64_t blocks = launch.blocks.count();
  if (blocks > machine.settings.max_threads / launch.threads.count()) {
    throw LimitReached(kThreadLimit, fmt::format("a launch of {} blocks of {} threads", blocks,
                                                 launch.threads.count()));
  }
  Grid grid{&machine, &launch, parent, machine.next_serial};
  machine.next_serial += blocks;
  grid.parameters = {Allocation::kParameters, kParameterBase, launch.arguments.size(),
                     launch.arguments.data()};
  grid.parameters.name = "the kernel's arguments";
  return grid;
}

// Children start when their parent's threads have ended, and tail launches after all of those.
DeviceError run_family(Machine& machine, Launch first, const Grid* parent, std::uint64_t depth) {
  if (depth > machine.settings.max_call_depth) {
    throw LimitReached(kCallDepthLimit, fmt::format("kernels nested {} deep", depth));
  }
  for (std::deque<Launch> queue = {std::move(first)}; !queue.empty(); parent = nullptr) {
    Launch launch = std::move(queue.front());
    queue.pop_front();
    if (launch.transfer) {
      launch.transfer();
      continue;
    }
    Grid grid = make_grid(machine, launch, parent);
    run_grid(grid);
    machine.was_cut_short = grid.cut_short;
    if (grid.error != DeviceError::kNone) return grid.error;
    auto next_tail = queue.begin();
    for (Launch& child : grid.children) {
      if (child.is_tail) {
        next_tail = queue.insert(next_tail, std::move(child)) + 1;
        continue;
      }
      const DeviceError error = run_family(machine, std::move(child), &grid, depth + 1);
      if (error != DeviceError::kNone) return error;
    }
  }
  return DeviceError::kNone;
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
  std::fwrite(printed.data(), 1, printed.size(), stdout);
  printed.clear();
}

DeviceError Machine::run(const Launch& launch) {
  in_kernel = 1;
  next_serial = 0;
  const DeviceError error = run_family(*this, launch, nullptr, 0);
  in_kernel = 0;
  return error;
}

}  // namespace warpschool::sim
