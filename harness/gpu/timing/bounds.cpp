// The bounds of the units extend the roofline (Williams, Waterman and Patterson, 2009). The bound
// from latency is Little's law, as Volkov applies it ("Understanding latency hiding on GPUs",
// 2016).
#include "gpu/timing/bounds.h"

#include <algorithm>
#include <cmath>

namespace warpschool::sim {
namespace {

constexpr double kSecondsPerNanosecond = 1e-9;
constexpr double kIssuesPerCycle = 4;

Limiter greatest(const Bounds& bounds, Limiter last) {
  const auto candidates = std::span(bounds.values).first(static_cast<std::size_t>(last) + 1);
  return static_cast<Limiter>(std::ranges::max_element(candidates) - candidates.begin());
}

bool is_in_multiprocessor(Limiter unit) { return unit >= Limiter::kL1 && unit <= Limiter::kTensor; }

// The time of the units together. They hand work to one another through short queues, so each
// that is nearly as busy as the busiest holds it up now and then.
double time_of_units(const Bounds& bounds, double exponent) {
  using enum Limiter;
  // A float's instruction takes its turn to issue and its turn in the pipe as one.
  double time = std::max(bounds[kIssue], bounds[kFp32]);
  for (const Limiter unit : {kL1, kFp64, kInteger, kSpecial, kTensor})
    time = overlapped(time, bounds[unit], exponent);
  // The rates of DRAM, atomics and the bus are measured through L2, and so allow for it already.
  return overlapped(time, std::max({bounds[kDram], bounds[kL2], bounds[kAtomics], bounds[kBus]}),
                    exponent);
}

}  // namespace

double overlapped(double first, double second, double exponent) {
  return std::pow(std::pow(first, exponent) + std::pow(second, exponent), 1 / exponent);
}

Occupancy occupancy_of(const Card& card, const Launch& launch, const FunctionResources& resources) {
  const std::uint64_t threads = launch.threads.count();
  Occupancy found{.warps_per_block = static_cast<unsigned>((threads + kWarpSize - 1) / kWarpSize),
                  .most_warps = card.threads_per_multiprocessor / kWarpSize,
                  .registers = resources.registers,
                  .spill_bytes = resources.spill_bytes,
                  .shared_bytes = launch.kernel->facts.static_shared_bytes + launch.dynamic_shared};
  const unsigned by_warps = found.most_warps / found.warps_per_block;
  const unsigned by_slots = card.resident_blocks(threads, 0);
  const unsigned by_shared = card.resident_blocks(threads, found.shared_bytes);
  const unsigned by_all = card.resident_blocks(threads, found.shared_bytes, found.registers);
  if (by_slots < by_warps) found.cause = Occupancy::kBlocks;
  if (by_shared < by_slots) found.cause = Occupancy::kSharedMemory;
  if (by_all < by_shared) found.cause = Occupancy::kRegisters;
  found.resident_blocks = std::max(by_all, 1U);
  found.waves =
      static_cast<double>(launch.blocks.count()) / (found.resident_blocks * card.multiprocessors);
  return found;
}

Bounds unit_bounds(const Card& card, const Demand& demand) {
  using enum Quantity;
  const Speeds& speeds = card.speeds;
  const double cycles_per_ns = speeds[Speed::kClock] * card.multiprocessors;
  const auto in_pipe = [&](Quantity instructions, Speed lanes) {
    return demand[instructions] * kWarpSize / speeds[lanes] / cycles_per_ns;
  };
  const double passes =
      demand[kGlobalPasses] + demand[kSharedPasses] + demand[kLocalPasses] + demand[kEmptyPasses];
  const double stored = demand[kL2StoredBytes];
  const double loaded = demand[kL2Bytes] - stored;
  const double shared = std::min(loaded, demand[kL2SharedBytes]);
  Bounds nanoseconds;
  nanoseconds[Limiter::kDram] = std::max(demand[kDramBytes] / speeds[Speed::kDramBytes],
                                         demand[kDramVisits] / speeds[Speed::kDramVisits]);
  nanoseconds[Limiter::kL2] =
      std::max((loaded - shared) / speeds[Speed::kL2Bytes] +
                   shared / speeds[Speed::kL2SharedBytes] + stored / speeds[Speed::kL2StoreBytes],
               demand[kL2Requests] / speeds[Speed::kL2Requests]);
  nanoseconds[Limiter::kAtomics] = demand[kAtomicQueueNanoseconds];
  nanoseconds[Limiter::kBus] = demand[kBusBytes] / speeds[Speed::kPinnedBytes];
  nanoseconds[Limiter::kL1] =
      std::max({passes * kWarpSize * kWordBytes / speeds[Speed::kL1Bytes],
                loaded / speeds[Speed::kLinkBytes], stored / speeds[Speed::kLinkStoreBytes],
                demand[kL2Requests] / speeds[Speed::kLinkRequests]}) /
      cycles_per_ns;
  nanoseconds[Limiter::kIssue] = demand[kInstructions] / kIssuesPerCycle / cycles_per_ns;
  nanoseconds[Limiter::kFp32] = in_pipe(kFp32Instructions, Speed::kFp32Lanes);
  nanoseconds[Limiter::kFp64] = in_pipe(kFp64Instructions, Speed::kFp64Lanes);
  nanoseconds[Limiter::kInteger] = in_pipe(kIntegerInstructions, Speed::kIntegerLanes);
  nanoseconds[Limiter::kSpecial] = in_pipe(kSpecialInstructions, Speed::kSpecialLanes);
  nanoseconds[Limiter::kTensor] = demand[kTensorWork] / speeds[Speed::kTensorFlops] / cycles_per_ns;
  Bounds seconds;
  seconds.add(nanoseconds, kSecondsPerNanosecond);
  return seconds;
}

LaunchTime time_of_launch(const Card& card, const LaunchDemand& launch) {
  const Speeds& speeds = card.speeds;
  LaunchTime time{.bounds = unit_bounds(card, launch.total)};
  Bounds& bounds = time.bounds;

  // The launch lasts as long as its busiest multiprocessor, and a block cannot be divided.
  const double mean_blocks = launch.blocks / card.multiprocessors;
  const double unevenness = std::max(std::ceil(mean_blocks), launch.heaviest_block) / mean_blocks;
  for (std::size_t i = 0; i < Bounds::kSize; ++i) {
    if (is_in_multiprocessor(static_cast<Limiter>(i))) bounds.values[i] *= unevenness;
  }

  const double waves = mean_blocks / launch.resident_blocks;
  const double cycles =
      std::max(std::ceil(waves) * launch.block_cycles, launch.longest_block_cycles);
  bounds[Limiter::kLatency] =
      (cycles / speeds[Speed::kClock] + (std::ceil(waves) - 1) * speeds[Speed::kBlockTurnover]) *
      kSecondsPerNanosecond;
  const double overhead =
      speeds[launch.is_from_graph ? Speed::kGraphLaunchTime : Speed::kLaunchTime] *
      kSecondsPerNanosecond;
  const double starts = launch.blocks / speeds[Speed::kBlockStarts] * kSecondsPerNanosecond;
  bounds[Limiter::kLaunch] = overhead + starts;

  // Warps queue at a unit that is nearly full, so working and waiting add up in part. The last wave
  // waits as long as any other, with less work to hide that behind.
  time.busiest_unit = greatest(bounds, Limiter::kTensor);
  const double working = time_of_units(bounds, speeds[Speed::kUnitExponent]);
  const auto part = [&](double of_work, double of_waits) {
    return overlapped(working * of_work, bounds[Limiter::kLatency] * of_waits,
                      speeds[Speed::kWaitingExponent]);
  };
  const double full_waves = std::ceil(waves) - 1;
  const double early_work = full_waves * launch.resident_blocks / std::ceil(mean_blocks);
  const double early_waits = full_waves / std::ceil(waves);
  const double running = part(early_work, early_waits) + part(1 - early_work, 1 - early_waits);
  time.running_seconds = std::max(running, starts);
  time.seconds = overhead + time.running_seconds;

  time.limiter = greatest(bounds, Limiter::kLaunch);
  if ((time.limiter == Limiter::kLatency && waves < 0.5) ||
      (is_in_multiprocessor(time.limiter) && mean_blocks <= 0.75))
    time.limiter = Limiter::kTooFewBlocks;
  return time;
}

double share_of_time(const Card& card, const LaunchDemand& launch, const LaunchTime& time,
                     const Demand& part) {
  const auto share = [](double some, double all) { return all > 0 ? some / all : 0; };
  const Limiter unit = time.busiest_unit;
  const double busy = std::pow(time.bounds[unit], 2);
  const double waiting = std::pow(time.bounds[Limiter::kLatency], 2);
  const double of_unit =
      share(unit_bounds(card, part)[unit], unit_bounds(card, launch.total)[unit]);
  const double of_waits = share(part[Quantity::kWaitCycles], launch.total[Quantity::kWaitCycles]);
  return time.running_seconds * share(busy * of_unit + waiting * of_waits, busy + waiting);
}

}  // namespace warpschool::sim
