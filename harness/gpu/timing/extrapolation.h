// Scales the readings of a sample up to the whole launch.
#pragma once

#include "gpu/timing/sample.h"

namespace warpschool::sim {

struct Readings {
  Reading cold;        // the start of a run of neighbouring blocks
  Reading warm;        // the rest of it
  Reading spread;      // blocks that stand for all the others
  double stretch = 1;  // the instructions that ran, over those that were followed
};

// Fills in the sample's demand, sites, blocks and efforts, and scales its counters.
void extrapolate(const Card& card, const Launch& launch, const Meter& meter,
                 const Readings& readings, Sample& sample);

}  // namespace warpschool::sim
