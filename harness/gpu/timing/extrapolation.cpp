// Most quantities grow with the number of blocks. The traffic of DRAM does not, since blocks share
// L2, and neither does a queue of atomics that only one block joins.
#include "gpu/timing/extrapolation.h"

#include <cmath>

#include "gpu/timing/instruction_mix.h"

namespace warpschool::sim {
namespace {

using enum Quantity;
using Entries = std::vector<Reading::Entry>;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

void scale_traffic(Demand& demand, double times) {
  for (const Quantity each : {kDramBytes, kDramVisits, kBusBytes}) demand[each] *= times;
}

Entries scaled_entries(const Readings& readings, const Reading& rest, double times,
                       std::size_t count) {
  Entries entries(count);
  for (const Reading* reading : {&readings.cold, &readings.warm, &readings.spread}) {
    const double weight = reading == &rest ? times : 1;
    for (std::size_t i = 0; i < reading->entries.size(); ++i)
      entries[i].add(reading->entries[i], weight);
  }
  return entries;
}

// Blocks from all over the grid ran without their neighbours. Returns the share of this
// instruction's traffic that is left once they miss L2 only as often as blocks that had them.
double share_left_by_neighbours(const Reading& warm, std::size_t number, const Demand& alone) {
  if (number >= warm.entries.size() || warm.entries[number].demand[kL2Bytes] == 0) return 1;
  const auto misses = [](const Demand& demand) {
    return ratio(demand[kDramBytes] + demand[kBusBytes], demand[kL2Bytes]);
  };
  return std::min(1.0, ratio(misses(warm.entries[number].demand), misses(alone)));
}

// An allocation's reads, or its writes.
struct Moved {
  double bytes = 0;       // if no block found anything that another had brought in
  double near_bytes = 0;  // if it found what its neighbours had
  double span = 0;        // of the addresses that the launch can be taken to touch
  double partial_share = 0;
  double asked = 0;  // of L2
  double sampled_asked = 0;
  double sampled_bytes = 0;
};
using Transfers = std::map<std::pair<std::uint64_t, bool>, Moved>;

Transfers::key_type transfer_of(const MeteredInstruction& instruction) {
  return {instruction.allocation->serial, instruction.writes};
}

Transfers transfers_of(const Meter& meter, const Readings& readings, const Entries& entries) {
  // The fewer the blocks, the less likely that they reach both ends. Two say nothing of those.
  const double allowance = readings.spread.blocks > 2 ? 1 + 4 / readings.spread.blocks : INFINITY;
  Transfers transfers;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const MeteredInstruction& instruction = meter.instructions()[i];
    if (instruction.allocation == nullptr) continue;
    const Usage& usage = meter.usages().at(instruction.allocation);
    Moved& moved = transfers[transfer_of(instruction)];
    const Demand& demand = entries[i].demand;
    const double bytes = demand[kDramBytes] + demand[kBusBytes];
    moved.bytes += bytes;
    moved.near_bytes += bytes * share_left_by_neighbours(readings.warm, i, demand);
    moved.asked += demand[kL2Bytes];
    for (const Reading* reading : {&readings.cold, &readings.warm, &readings.spread}) {
      if (i >= reading->entries.size()) continue;
      moved.sampled_asked += reading->entries[i].demand[kL2Bytes];
      moved.sampled_bytes += reading->entries[i].demand[kDramBytes];
    }
    // Blocks that filled a range side by side, and shared none of it, have not shown where the
    // grid's range ends. So it is when they take their places from a counter.
    constexpr double kNearlyAll = 0.95;
    const double seen = 1.0 * (usage.high - usage.low + 1) * kLineBytes;
    const bool is_packed = moved.sampled_bytes >= kNearlyAll * std::max(seen, moved.sampled_asked);
    moved.span = std::min<double>(instruction.allocation->size + kLineBytes,
                                  is_packed ? INFINITY : seen * allowance);
    // An atomic both fetches and writes back.
    if (entries[i].demand[kAtomicQueueNanoseconds] > 0) moved.span *= 2;
    moved.partial_share = std::clamp(ratio(usage.partial_bytes, usage.dirtied_bytes), 0.0, 1.0);
  }
  return transfers;
}

// Each byte is moved once at least. Where neighbours do not explain why it seems to be moved more
// often, distant blocks must share it. They find it in L2 as often as L2 has room for all that is
// so shared. `most_times` is how often a byte can be moved at the most.
void allow_for_reuse(const Meter& meter, const Transfers& transfers, double l2_bytes,
                     double most_times, Entries& entries) {
  double shared = 0;
  for (const auto& [key, moved] : transfers)
    shared += std::clamp(moved.near_bytes - moved.span, 0.0, moved.span);
  const double miss_share = std::max(0.0, 1 - ratio(l2_bytes, shared));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (meter.instructions()[i].allocation == nullptr) continue;
    const Moved& moved = transfers.at(transfer_of(meter.instructions()[i]));
    if (moved.bytes <= moved.span) continue;
    const double again = std::max(0.0, moved.near_bytes - moved.span) * miss_share;
    scale_traffic(entries[i].demand,
                  std::min(moved.span + again, moved.span * most_times) / moved.bytes);
  }
}

// Where each wave's blocks copy the same tiles several times over, they are taken to do it in step.
void find_shared_copies(const Meter& meter, const Transfers& transfers, double waves,
                        Entries& entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!meter.instructions()[i].copies) continue;
    const Moved& moved = transfers.at(transfer_of(meter.instructions()[i]));
    const double first_share = std::min(1.0, ratio(moved.span * waves, moved.asked));
    entries[i].demand[kL2SharedBytes] = entries[i].demand[kL2Bytes] * (1 - first_share);
  }
}

// The launch ends with L2 full, and does not wait for that to be written back. A sector that is
// written back before it is complete must first be read.
void allow_for_write_back(const Meter& meter, const Transfers& transfers, double l2_bytes,
                          Entries& entries) {
  double all = 0;
  for (const Reading::Entry& entry : entries) all += entry.demand[kDramBytes];
  const double evicted_share = std::max(0.0, 1 - ratio(l2_bytes, all));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const MeteredInstruction& instruction = meter.instructions()[i];
    if (!instruction.writes || entries[i].demand[kBusBytes] > 0) continue;
    scale_traffic(entries[i].demand,
                  evicted_share * (1 + transfers.at(transfer_of(instruction)).partial_share));
  }
}

// Leaves each instruction its share of the longest queue.
void keep_longest_queue(const Meter& meter, const Readings& readings, double times,
                        Entries& entries) {
  double longest = 0;
  for (const auto& [piece, queue] : meter.atomic_queues()) {
    const double once = queue.once * (readings.spread.blocks == 0 ? times : 1);
    longest = std::max(longest, (once + queue.repeated * times) * readings.stretch);
  }
  double all = 0;
  for (const Reading::Entry& entry : entries) all += entry.demand[kAtomicQueueNanoseconds];
  for (Reading::Entry& entry : entries)
    entry.demand[kAtomicQueueNanoseconds] *= std::min(1.0, ratio(longest, all));
}

// Adds the waits for L2 and DRAM, and returns the share of them that are for DRAM. A warp waits for
// the slowest of the lines that it has asked for.
double add_memory_waits(const Speeds& speeds, Entries& entries) {
  double misses = 0;
  double from_dram = 0;
  for (Reading::Entry& entry : entries) {
    Demand& demand = entry.demand;
    if (entry.misses == 0) continue;
    const double far_requests = demand[kDramVisits] + demand[kBusBytes] / kLineBytes;
    const double line_share = std::min(1.0, ratio(far_requests, demand[kL2Requests]));
    const double share = 1 - std::pow(1 - line_share, demand[kL2Requests] / entry.misses);
    const Cycles latency{speeds[Speed::kL2Latency], speeds[Speed::kDramLatency]};
    demand[kMemoryWaitCycles] = entry.misses * latency.blend(share);
    demand[kWaitCycles] += demand[kMemoryWaitCycles];
    misses += entry.misses;
    from_dram += entry.misses * share;
  }
  return ratio(from_dram, misses);
}

// A warp waits for the slowest of the loads that it has in flight, and a block for its slowest
// warp. Returns the share of a block's waits in which at least one load goes to DRAM.
double share_of_waits(const Speeds& speeds, const Reading& reading, double warps, double of_loads) {
  const double further = speeds[Speed::kDramLatency] - speeds[Speed::kL2Latency];
  const double waits = ratio(reading.cycles.from_dram - reading.cycles.from_l2, further);
  double loads = 0;
  for (const Reading::Entry& entry : reading.entries) loads += entry.misses;
  // Over many waits the warps' luck evens out, so each counts by itself.
  const double apart = std::clamp(ratio(waits, reading.blocks), 1.0, warps);
  return 1 - std::pow(1 - of_loads, std::max(1.0, ratio(loads, waits) / apart));
}

double instructions_in(const Reading& reading) {
  double instructions = 0;
  for (const Reading::Entry& entry : reading.entries) instructions += entry.demand[kInstructions];
  return instructions;
}

}  // namespace

void extrapolate(const Card& card, const Launch& launch, const Meter& meter,
                 const Readings& readings, Sample& sample) {
  const auto& [cold, warm, spread, stretch] = readings;
  const double blocks = launch.blocks.count();
  const double sampled = std::max(1.0, cold.blocks + warm.blocks + spread.blocks);
  const Reading& last_resort = warm.blocks > 0 ? warm : cold;
  const Reading& rest = spread.blocks > 0 ? spread : last_resort;
  const double times = 1 + ratio(blocks - sampled, rest.blocks);

  Entries entries = scaled_entries(readings, rest, times, meter.instructions().size());
  const double l2_bytes = card.speeds[Speed::kL2Size] * (1U << 20U);
  const Transfers transfers = transfers_of(meter, readings, entries);
  // A block too long to follow has shown nothing of its neighbours. Those of one wave go through
  // what they share together, and so fetch it once between them.
  const double waves = std::ceil(sample.occupancy.waves);
  const double most_times =
      warm.blocks + spread.blocks == 0 ? waves * stretch * meter.l2().fills_per_line() : INFINITY;
  if (times > 1) allow_for_reuse(meter, transfers, l2_bytes, most_times, entries);
  find_shared_copies(meter, transfers, waves, entries);
  const double dram_share = add_memory_waits(card.speeds, entries);
  allow_for_write_back(meter, transfers, l2_bytes, entries);
  keep_longest_queue(meter, readings, times, entries);
  count_machine_instructions(card.speeds, *launch.kernel, meter, entries);

  LaunchDemand& demand =
      sample.demand = {.blocks = blocks,
                       .threads_per_block = 1.0 * launch.threads.count(),
                       .resident_blocks = 1.0 * sample.occupancy.resident_blocks};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].demand.values == Demand{}.values) continue;
    demand.total.add(entries[i].demand);
    sample.sites[meter.instructions()[i].site].add(entries[i].demand);
  }
  double followed = 0;
  double whole = 0;
  double heaviest = 0;
  for (const Reading* reading : {&cold, &warm, &spread}) {
    const double weight = reading == &rest ? times : 1;
    const double share =
        share_of_waits(card.speeds, *reading, sample.occupancy.warps_per_block, dram_share);
    demand.block_cycles += reading->cycles.blend(share) * weight / blocks;
    demand.longest_block_cycles =
        std::max(demand.longest_block_cycles, reading->longest.blend(share));
    heaviest = std::max(heaviest, reading->most_instructions);
    followed += instructions_in(*reading) / stretch;
    whole += instructions_in(*reading) * weight;
  }
  demand.heaviest_block = ratio(heaviest * blocks, whole);

  sample.blocks = static_cast<std::uint64_t>(sampled);
  sample.effort = meter.effort();
  sample.whole_effort = sample.effort * ratio(whole, followed);
  for (LineCounters& line : sample.counters.lines) {
    for (std::int64_t& count : line.counters) count = std::llround(count * ratio(whole, followed));
  }
}

}  // namespace warpschool::sim
