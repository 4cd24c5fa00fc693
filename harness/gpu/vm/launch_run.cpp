// Children start when their parent's threads have ended, and tail launches after all of those. The
// CUDA C++ Programming Guide allows that order, under "CUDA Dynamic Parallelism".
#include "gpu/vm/launch_run.h"

#include <utility>

namespace warpschool::sim {

LaunchRun::LaunchRun(Machine& machine, Launch launch, Shuffler shuffler)
    : machine_(machine), shuffler_(shuffler) {
  levels_.emplace_back().queue.push_back(std::move(launch));
}

RunState LaunchRun::advance(std::uint64_t budget) {
  while (!levels_.empty() && error_ == DeviceError::kNone) {
    Level& level = levels_.back();
    if (!level.current) {
      level.queue.empty() ? levels_.pop_back() : start_next(level);
    } else if (!level.current->run) {
      take_child(level);
    } else {
      const Grid& grid = level.current->grid;
      const std::uint64_t before = grid.instructions;
      const std::uint64_t changes_before = grid.changes;
      const RunState state = level.current->run->advance(budget);
      changes_ += grid.changes - changes_before;
      if (state != RunState::kEnded) return state;
      budget -= std::min(budget, grid.instructions - before);
      level.current->run.reset();
      error_ = grid.error;
      was_cut_short_ = grid.cut_short;
    }
  }
  return RunState::kEnded;
}

void LaunchRun::start_next(Level& level) {
  auto started = std::make_unique<Started>(Started{std::move(level.queue.front())});
  level.queue.pop_front();
  const Grid* parent = std::exchange(level.parent, nullptr);
  Launch& launch = started->launch;
  if (launch.transfer) return launch.transfer();
  const std::uint64_t blocks = launch.blocks.count();
  if (blocks > machine_.config.limits.threads / launch.threads.count())
    throw LimitReached({evidence::LimitPassed::kLaunch, blocks, launch.threads.count()});
  Grid& grid = started->grid = make_grid(machine_, launch, parent, next_serial_);
  started->run = std::make_unique<GridRun>(grid, shuffler_.derive(next_serial_));
  next_serial_ += blocks;
  level.current = std::move(started);
}

void LaunchRun::take_child(Level& level) {
  Started& parent = *level.current;
  if (parent.children_taken == parent.grid.children.size()) return level.current.reset();
  Launch& child = parent.grid.children[parent.children_taken++];
  if (child.is_tail) {
    const auto position = static_cast<std::ptrdiff_t>(parent.tails_queued++);
    level.queue.insert(level.queue.begin() + position, std::move(child));
    return;
  }
  if (levels_.size() > machine_.config.limits.call_depth)
    throw LimitReached({evidence::LimitPassed::kNesting, levels_.size()});
  Level& deeper = levels_.emplace_back();
  deeper.queue.push_back(std::move(child));
  deeper.parent = &parent.grid;
}

}  // namespace warpschool::sim
