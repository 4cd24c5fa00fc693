// Finds what would make a launch faster. Each remedy is put into a copy of the launch's demand, as
// if it had worked perfectly, and the model says what that would save.
#pragma once

#include "gpu/timing/sample.h"

namespace warpschool::sim {

struct Saving {
  Remedy remedy;
  SiteId site;
  double seconds;
};

// `lines` has one site for each line of source. `kernel` is the site of the kernel's own heading.
std::vector<Saving> find_savings(const Card& card, const Sample& sample,
                                 const std::map<SiteId, Demand>& lines, SiteId kernel);

}  // namespace warpschool::sim
