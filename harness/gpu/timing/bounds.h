// The timing model itself: from what a launch asks of a card to the time that it takes.
//
// Each unit needs some time for its share of the work, and the busiest sets a bound. The blocks'
// critical paths, wave after wave, set another. docs/profiling.md teaches it with an example.
#pragma once

#include "gpu/vm/threads.h"
#include "schema/prediction.h"

namespace warpschool::sim {

struct LaunchDemand {
  Demand total;
  double blocks = 1;
  double threads_per_block = 1;
  double resident_blocks = 1;  // that fit on one multiprocessor
  double block_cycles = 0;     // the mean critical path
  double longest_block_cycles = 0;
  double heaviest_block = 1;  // its instructions, over the mean
  bool is_from_graph = false;
};

struct LaunchTime {
  double seconds = 0;
  double running_seconds = 0;  // those that are not the launch's overhead
  Limiter limiter = Limiter::kLaunch;
  Limiter busiest_unit = Limiter::kDram;
  Bounds bounds;
};

// The time of two costs together: their sum with an exponent of 1, and nearer the greater of them
// as it grows.
double overlapped(double first, double second, double exponent);

Occupancy occupancy_of(const Card& card, const Launch& launch, const FunctionResources& resources);

// The seconds that each unit needs, with the work spread evenly over the card.
Bounds unit_bounds(const Card& card, const Demand& demand);

LaunchTime time_of_launch(const Card& card, const LaunchDemand& launch);

// The part of that time which is owed to `part` of the launch's demand.
double share_of_time(const Card& card, const LaunchDemand& launch, const LaunchTime& time,
                     const Demand& part);

}  // namespace warpschool::sim
