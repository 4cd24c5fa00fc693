// Launches of one kernel may have different limiters. The kernel's is the one that ruled longest.
#include "gpu/timing/kernel_profile.h"

namespace warpschool::sim {
namespace {

// The model's own error is larger than a smaller gain.
constexpr double kLeastGain = 1.1;
constexpr std::int64_t kLaunchesWorthAGraph = 8;

}  // namespace

SiteId KernelProfile::line_of(const Program& program, SiteId site) {
  const SourceLine& line = program.line_at(site);
  return first_sites_.try_emplace({line.file, line.line}, site).first->second;
}

void KernelProfile::add(const Machine& machine, const Launch& shape, const Sample& sample,
                        std::int64_t count) {
  const Card& card = machine.card();
  const LaunchTime time = time_of_launch(card, sample.demand);
  const auto times = static_cast<double>(count);
  sum_.seconds += time.seconds * times;
  sum_.bounds.add(time.bounds, times);
  sum_.demand.add(sample.demand.total, times);
  sum_.blocks_launched += shape.blocks.count() * count;
  sum_.blocks_sampled += sample.blocks;
  sum_.effort += sample.whole_effort * times;
  limited_seconds_[time.limiter] += time.seconds * times;
  doubts_.insert(sample.doubts.begin(), sample.doubts.end());
  if (time.seconds > longest_seconds_) {
    longest_seconds_ = time.seconds;
    sum_.blocks = shape.blocks;
    sum_.threads = shape.threads;
    sum_.occupancy = sample.occupancy;
  }

  counters_.symbol = sample.counters.symbol;
  counters_.name = sample.counters.name;
  counters_.launches += count;
  if (!sample.demand.is_from_graph) launches_outside_graphs_ += count;
  for (const LineCounters& line : sample.counters.lines) {
    Counters& sum = line_counters_[{line.file, line.line}];
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += line.counters[i] * count;
  }

  std::map<SiteId, Demand> lines;
  for (const auto& [site, demand] : sample.sites) lines[line_of(machine.program, site)].add(demand);
  for (const auto& [site, demand] : lines) {
    lines_[site].seconds += share_of_time(card, sample.demand, time, demand) * times;
    lines_[site].demand.add(demand, times);
  }
  heading_ = shape.kernel->code->site;
  for (const Saving& saving : find_savings(card, sample, lines, heading_))
    savings_[saving.remedy][saving.site] += saving.seconds * times;
}

KernelCounters KernelProfile::result(const Machine& machine) const {
  KernelCounters kernel = counters_;
  for (const auto& [place, counters] : line_counters_)
    kernel.lines.push_back({place.first, place.second, counters});
  Prediction& prediction = kernel.prediction.emplace(sum_);
  const auto& ruled = limited_seconds_.values;
  prediction.limiter = static_cast<Limiter>(std::ranges::max_element(ruled) - ruled.begin());
  prediction.doubts.assign(doubts_.begin(), doubts_.end());
  for (const auto& [site, line] : lines_) {
    const SourceLine& source = machine.program.line_at(site);
    prediction.lines.push_back({std::string(source.file), source.line, line.seconds, line.demand});
  }

  const auto advise = [&](Remedy remedy, SiteId site, double saved) {
    const SourceLine& source = machine.program.line_at(site);
    const Advice advice{remedy, std::string(source.file), source.line, saved};
    if (prediction.gain_of(advice) >= kLeastGain) prediction.advice.push_back(advice);
  };
  for (const auto& [remedy, by_site] : savings_) {
    double saved = 0;
    for (const auto& [site, seconds] : by_site) saved += seconds;
    const auto seconds_of = [](const auto& entry) { return entry.second; };
    advise(remedy, std::ranges::max_element(by_site, {}, seconds_of)->first, saved);
  }
  if (launches_outside_graphs_ >= kLaunchesWorthAGraph) {
    const Speeds& speeds = machine.card().speeds;
    const double nanoseconds = speeds[Speed::kLaunchTime] - speeds[Speed::kGraphLaunchTime];
    advise(Remedy::kFewerLaunches, heading_, nanoseconds * 1e-9 * launches_outside_graphs_);
  }
  std::ranges::stable_sort(prediction.advice, std::greater(), &Advice::saved_seconds);
  return kernel;
}

}  // namespace warpschool::sim
