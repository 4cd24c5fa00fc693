// A remedy for a line returns that line's demand as it would be. One for the launch changes its
// shape. Either returns nothing where it does not apply.
#include "gpu/timing/advice.h"

#include <cmath>
#include <optional>

namespace warpschool::sim {
namespace {

using enum Quantity;
using BetterLine = std::optional<Demand>;
using BetterLaunch = std::optional<LaunchDemand>;

// Less waste than this comes of alignment and of edges, and is not worth a word.
constexpr double kNotableWaste = 1.4;
// Four elements a thread, loads in flight or values in registers is the usual first step.
constexpr double kUsualStep = 4;

constexpr std::array kArithmetic = {kInstructions, kFp32Instructions, kFp64Instructions,
                                    kIntegerInstructions, kSpecialInstructions};

void shrink(Demand& line, std::span<const Quantity> quantities, double times) {
  for (const Quantity each : quantities) line[each] /= times;
}

void remove_passes(Demand& line, Quantity passes, double left) {
  line[kWaitCycles] -= line[passes] - left;
  line[passes] = left;
}

BetterLine coalesced(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kSectors] <= kNotableWaste * line[kIdealSectors]) return std::nullopt;
  remove_passes(line, kGlobalPasses, line[kIdealGlobalPasses]);
  line[kL2Bytes] = std::min(line[kL2Bytes], line[kIdealSectors] * kSectorBytes);
  line[kL2StoredBytes] = std::min(line[kL2StoredBytes], line[kL2Bytes]);
  line[kL2Requests] = line[kL2Bytes] / kLineBytes;
  line[kDramBytes] = std::min(line[kDramBytes], line[kL2Bytes]);
  line[kDramVisits] = line[kDramBytes] / kLineBytes;
  return line;
}

BetterLine without_conflicts(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kSharedPasses] <= kNotableWaste * line[kIdealSharedPasses]) return std::nullopt;
  remove_passes(line, kSharedPasses, line[kIdealSharedPasses]);
  return line;
}

BetterLine with_atomics_combined(Demand line, const LaunchDemand& launch) {
  if (line[kAtomicQueueNanoseconds] == 0) return std::nullopt;
  shrink(line, std::array{kAtomicQueueNanoseconds}, launch.threads_per_block);
  return line;
}

BetterLine in_single_precision(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kFp64Instructions] == 0) return std::nullopt;
  line[kFp32Instructions] += std::exchange(line[kFp64Instructions], 0);
  return line;
}

BetterLine without_division(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kDivisionInstructions] <= 0) return std::nullopt;
  const double times = line[kInstructions] / (line[kInstructions] - line[kDivisionInstructions]);
  shrink(line, kArithmetic, times);
  line[kWaitCycles] =
      line[kMemoryWaitCycles] + (line[kWaitCycles] - line[kMemoryWaitCycles]) / times;
  return line;
}

double warps_per_block(const LaunchDemand& launch) {
  return std::ceil(launch.threads_per_block / kWarpSize);
}

// Lanes that a small block never had are not divergence.
BetterLine without_divergence(Demand line, const LaunchDemand& launch) {
  const double lanes = launch.threads_per_block / warps_per_block(launch);
  const double times = line[kInstructions] * lanes / std::max(line[kLaneInstructions], 1.0);
  if (times <= kNotableWaste) return std::nullopt;
  shrink(line, kArithmetic, times);
  shrink(line, std::array{kSharedPasses, kGlobalPasses}, times);
  return line;
}

BetterLine tiled_in_shared_memory(Demand line, const LaunchDemand& launch) {
  const double asked = line[kIdealSectors] * kSectorBytes;
  if (asked <= kUsualStep * std::max(launch.total[kDramBytes], line[kL2Bytes] / kUsualStep) ||
      line[kSectors] > kNotableWaste * kNotableWaste * line[kIdealSectors])
    return std::nullopt;
  remove_passes(line, kGlobalPasses, line[kIdealGlobalPasses] * 3 / kUsualStep);
  shrink(line, std::array{kL2Bytes, kL2StoredBytes, kL2Requests}, kUsualStep);
  return line;
}

BetterLine tiled_in_registers(Demand line, const LaunchDemand& launch) {
  // Each value in shared memory must be used many times, and by arithmetic that loads little else.
  const Demand& all = launch.total;
  if (line[kIdealSharedPasses] == 0 || without_conflicts(line, launch) ||
      all[kFp32Instructions] < all[kIdealSharedPasses] / kUsualStep ||
      all[kIdealSharedPasses] < kUsualStep * all[kIdealGlobalPasses] ||
      all[kFp32Instructions] > kUsualStep / 2 * all[kIdealSharedPasses])
    return std::nullopt;
  line[kInstructions] -= std::min(line[kInstructions], line[kIdealSharedPasses]) / 2;
  remove_passes(line, kSharedPasses, line[kSharedPasses] / kUsualStep);
  return line;
}

BetterLine without_local_memory(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kLocalPasses] == 0) return std::nullopt;
  line[kInstructions] -= std::min(line[kInstructions], line[kLocalPasses]);
  if (line[kSectors] == 0) line[kL2Bytes] = line[kL2StoredBytes] = line[kL2Requests] = 0;
  remove_passes(line, kLocalPasses, 0);
  return line;
}

BetterLine from_device_memory(Demand line, const LaunchDemand& /*launch*/) {
  if (line[kBusBytes] == 0) return std::nullopt;
  line[kDramBytes] += std::exchange(line[kBusBytes], 0);
  return line;
}

struct LineRemedy {
  Remedy remedy;
  BetterLine (*apply)(Demand, const LaunchDemand&);
};

constexpr auto kLineRemedies = std::to_array<LineRemedy>({
    {Remedy::kCoalesce, coalesced},
    {Remedy::kAvoidBankConflicts, without_conflicts},
    {Remedy::kCombineAtomics, with_atomics_combined},
    {Remedy::kSinglePrecision, in_single_precision},
    {Remedy::kAvoidDivision, without_division},
    {Remedy::kAvoidDivergence, without_divergence},
    {Remedy::kTileInSharedMemory, tiled_in_shared_memory},
    {Remedy::kTileInRegisters, tiled_in_registers},
    {Remedy::kAvoidLocalMemory, without_local_memory},
    {Remedy::kCopyToDevice, from_device_memory},
});

void scale_paths(LaunchDemand& launch, double times) {
  launch.block_cycles *= times;
  launch.longest_block_cycles *= times;
}

class Adviser {
 public:
  Adviser(const Card& card, const Sample& sample, const std::map<SiteId, Demand>& lines)
      : card_(card),
        launch_(sample.demand),
        occupancy_(sample.occupancy),
        lines_(lines),
        time_(time_of_launch(card, launch_)) {}

  std::vector<Saving> savings(SiteId kernel) && {
    for (const LineRemedy& remedy : kLineRemedies) try_on_lines(remedy);
    offer(Remedy::kMoreBlocks, kernel, with_more_blocks());
    offer(Remedy::kLargerBlocks, kernel, with_larger_blocks());
    offer(Remedy::kFewerRegisters, kernel, with_more_resident(Occupancy::kRegisters));
    offer(Remedy::kLessSharedMemory, kernel, with_more_resident(Occupancy::kSharedMemory));
    offer(Remedy::kMoreWorkPerThread, kernel, with_more_work_per_thread());
    const auto waits = [](const auto& line) { return line.second[kMemoryWaitCycles]; };
    if (!lines_.empty()) {
      offer(Remedy::kMoreLoadsInFlight, std::ranges::max_element(lines_, {}, waits)->first,
            with_more_loads_in_flight());
    }
    return std::move(savings_);
  }

 private:
  // A thread that runs fewer instructions than this handles about one element.
  static constexpr double kFewInstructions = 150;

  void offer(Remedy remedy, SiteId site, const BetterLaunch& better) {
    if (!better) return;
    const double saved = time_.seconds - time_of_launch(card_, *better).seconds;
    if (saved > 0) savings_.push_back({remedy, site, saved});
  }

  // One fault on two lines may hide behind itself, so all its lines are mended together. The advice
  // goes to the one that gains most.
  void try_on_lines(const LineRemedy& remedy) {
    LaunchDemand better = launch_;
    std::optional<SiteId> worst;
    double most = 0;
    for (const auto& [site, line] : lines_) {
      const BetterLine mended = remedy.apply(line, launch_);
      if (!mended) continue;
      better.total.add(*mended);
      better.total.add(line, -1);
      const double gained = share_of_time(card_, launch_, time_, line) -
                            share_of_time(card_, launch_, time_, *mended);
      if (!worst || gained > most) std::tie(worst, most) = std::pair(site, gained);
    }
    if (!worst) return;
    scale_paths(better,
                std::clamp(better.total[kWaitCycles] / launch_.total[kWaitCycles], 0.0, 1.0));
    offer(remedy.remedy, *worst, better);
  }

  [[nodiscard]] double instructions_per_warp() const {
    return launch_.total[kInstructions] / launch_.blocks / warps_per_block(launch_);
  }

  // Only a thread that does many things can share them out.
  [[nodiscard]] BetterLaunch with_more_blocks() const {
    const double times = std::min(1 / occupancy_.waves, instructions_per_warp() / kFewInstructions);
    if (times < 2) return std::nullopt;
    LaunchDemand better = launch_;
    better.blocks *= times;
    scale_paths(better, 1 / times);
    return better;
  }

  [[nodiscard]] BetterLaunch with_larger_blocks() const {
    constexpr double kUsualThreads = 256;
    const double lanes_used = launch_.threads_per_block / (warps_per_block(launch_) * kWarpSize);
    if (launch_.threads_per_block >= kUsualThreads / 2 ||
        (occupancy_.waves < 1 && lanes_used * kNotableWaste > 1))
      return std::nullopt;
    LaunchDemand better = launch_;
    const double times = std::min(kUsualThreads / launch_.threads_per_block, launch_.blocks);
    better.blocks /= times;
    better.resident_blocks = std::max(
        1U, card_.resident_blocks(kUsualThreads, occupancy_.shared_bytes, occupancy_.registers));
    shrink(better.total, kArithmetic, std::min(1 / lanes_used, times));
    return better;
  }

  [[nodiscard]] BetterLaunch with_more_resident(Occupancy::Cause cause) const {
    if (occupancy_.cause != cause) return std::nullopt;
    LaunchDemand better = launch_;
    better.resident_blocks = std::min<double>(
        2 * launch_.resident_blocks,
        card_.resident_blocks(static_cast<std::uint64_t>(launch_.threads_per_block), 0));
    return better;
  }

  // The loads of several elements go out together, so a thread takes hardly longer.
  [[nodiscard]] BetterLaunch with_more_work_per_thread() const {
    if (instructions_per_warp() >= kFewInstructions || occupancy_.waves < kUsualStep)
      return std::nullopt;
    LaunchDemand better = launch_;
    better.blocks /= kUsualStep;
    return better;
  }

  [[nodiscard]] BetterLaunch with_more_loads_in_flight() const {
    const Demand& all = launch_.total;
    // Loads that overlap already make the path much shorter than the sum of their waits.
    const double waits = all[kMemoryWaitCycles] / launch_.blocks / warps_per_block(launch_);
    if (instructions_per_warp() < kFewInstructions || waits > kUsualStep * launch_.block_cycles)
      return std::nullopt;
    LaunchDemand better = launch_;
    scale_paths(better, 1 - all[kMemoryWaitCycles] / all[kWaitCycles] * (1 - 1 / kUsualStep));
    return better;
  }

  const Card& card_;
  const LaunchDemand& launch_;
  const Occupancy& occupancy_;
  const std::map<SiteId, Demand>& lines_;
  LaunchTime time_;
  std::vector<Saving> savings_;
};

}  // namespace

std::vector<Saving> find_savings(const Card& card, const Sample& sample,
                                 const std::map<SiteId, Demand>& lines, SiteId kernel) {
  return Adviser(card, sample, lines).savings(kernel);
}

}  // namespace warpschool::sim
