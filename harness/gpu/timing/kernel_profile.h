// Sums the predictions for one kernel's launches, line by line.
#pragma once

#include "gpu/timing/advice.h"

namespace warpschool::sim {

class KernelProfile {
 public:
  // `count` launches, each like the sampled one.
  void add(const Machine& machine, const Launch& shape, const Sample& sample, std::int64_t count);
  void doubt(Doubt why) { doubts_.insert(why); }

  [[nodiscard]] KernelCounters result(const Machine& machine) const;

 private:
  struct Line {
    double seconds = 0;
    Demand demand;
  };

  // The first site that was met on the same line of source.
  SiteId line_of(const Program& program, SiteId site);

  KernelCounters counters_;
  Prediction sum_;
  double longest_seconds_ = 0;
  std::int64_t launches_outside_graphs_ = 0;
  SiteId heading_ = 0;
  Bounds limited_seconds_;  // how long each limiter ruled
  std::map<std::pair<std::string_view, int>, SiteId> first_sites_;
  std::map<SiteId, Line> lines_;
  std::map<std::pair<std::string, int>, Counters> line_counters_;
  std::map<Remedy, std::map<SiteId, double>> savings_;
  std::set<Doubt> doubts_;
};

}  // namespace warpschool::sim
