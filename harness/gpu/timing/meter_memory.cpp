// What a warp's request costs each level of memory, from the banks of L1 down to DRAM.
#include <cmath>
#include <utility>

#include "gpu/timing/meter.h"

namespace warpschool::sim {
namespace {

// The machine moves a fragment or an asynchronous copy element by element, which is slow.
constexpr std::uint64_t kEffortOfAPiece = 4;

bool is_over_the_bus(const Allocation& allocation) {
  return allocation.kind == Allocation::kPinned || allocation.kind == Allocation::kRegistered;
}

bool skips_l1(const Instruction& step) {
  return step.opcode == Opcode::kCpAsyncCg || step.ordering.is_volatile || step.ordering.atomic;
}

// From sm_80 on, lanes that add 1 to one word of shared memory are counted, and do not queue.
bool only_counts(const Place& place) {
  const Instruction& step = *place.instruction;
  return step.opcode == Opcode::kAtomAdd && !step.is_result_read &&
         step.input(1).bank == Operand::kConstants &&
         place.frame->code->constant(step.input(1)) == 1;
}

}  // namespace

void Meter::on_access(const Access& access) {
  const Allocation& allocation = *access.allocation;
  if (access.place.instruction->is_on_mbarrier()) return;
  if (access.place.instruction->has(kInPieces)) {
    effort_ += kEffortOfAPiece;
  } else if (allocation.kind == Allocation::kConstant) {
    measure_constant(access);
  } else if (access.kind == AccessKind::kUpdate) {
    allocation.is_shared() ? measure_shared_atomic(access) : measure_global_atomic(access);
  } else if (!allocation.is_shared()) {
    measure_global({access.place, access.addresses, access.size, access.kind}, allocation);
  } else if (const unsigned size = merger_.merged_size(access); size != 0) {
    measure_shared({access.place, access.addresses, size, access.kind});
  } else {
    demand()[Quantity::kInstructions] -= 1;
  }
}

void Meter::on_request(const Request& request) {
  if (request.place.lanes == 0) return;
  const std::uint64_t first = (*request.addresses)[first_lane(request.place.lanes)];
  if (!request.place.instruction->is_async_copy()) demand()[Quantity::kInstructions] += 1;
  if (is_shared_address(first)) return measure_shared(request);
  if (const Allocation* allocation = request.place.warp->machine->memory.find(first))
    measure_global(request, *allocation);
}

// The copy engine's requests pass L1 by, and cost the warps nothing. Luo and others measured its
// start ("Dissecting the NVIDIA Hopper architecture through microbenchmarking", 2025).
void Meter::on_agent_access(const AgentAccess& access) {
  constexpr double kCyclesToStart = 170;
  if (access.place.instruction->opcode == Opcode::kWgmma) return;
  const Allocation& allocation = *access.allocation;
  const auto bytes = static_cast<double>(access.bytes());
  if (allocation.is_shared()) {
    demand()[Quantity::kSharedPasses] += bytes / kLineBytes;
    demand()[Quantity::kIdealSharedPasses] += bytes / kLineBytes;
    return;
  }
  for (const ByteRun& run : access.runs) {
    for (Address at = allocation.base + run.offset, end = at + run.size; at < end;) {
      LineRequest line{at / kLineBytes, {}, 1};
      for (; at < end && at / kLineBytes == line.number; at += kLargestAccess)
        line.bytes[at % kLineBytes / kSectorBytes] |= 0xffffU << at % kSectorBytes;
      measure_copied_line(line, access);
    }
  }
  const Cycles fetch{speeds_[Speed::kL2Latency], speeds_[Speed::kDramLatency]};
  count().misses += access.writes() ? 0 : 1;
  open_->path.start_copy(
      access.place, bytes / speeds_[access.writes() ? Speed::kLinkStoreBytes : Speed::kLinkBytes],
      (access.writes() ? Cycles{} : fetch) + kCyclesToStart);
}

void Meter::measure_copied_line(const LineRequest& line, const AgentAccess& access) {
  Usage& usage = note_usage(*access.allocation, {&line, 1}, access.writes());
  const double sectors = std::popcount(line.sectors());
  demand()[Quantity::kSectors] += sectors;
  demand()[Quantity::kIdealSectors] += sectors;
  demand()[Quantity::kL2Requests] += 1;
  if (access.writes()) return store_line(line, *access.allocation, usage);
  usage.is_read = metered_[running_].copies = true;
  demand()[Quantity::kL2Bytes] += sectors * kSectorBytes;
  add_traffic(l2_.load(line.number, line.sectors(), block_->serial), *access.allocation);
}

void Meter::on_tally(const Place& place, Tally what, std::uint64_t /*amount*/) {
  const bool is_local = what == Tally::kLocalLoadBytes || what == Tally::kLocalStoreBytes;
  if (is_local && !std::exchange(has_measured_local_, true))
    measure_local(place, what == Tally::kLocalStoreBytes);
}

void Meter::measure_shared(const Request& request) {
  const BankPasses passes = count_passes(*request.addresses, request.place.lanes, request.size);
  demand()[Quantity::kSharedPasses] += passes.fewest + passes.conflicts;
  demand()[Quantity::kIdealSharedPasses] += passes.fewest;
  wait(request.place, passes.fewest + passes.conflicts, Cycles{} + speeds_[Speed::kSharedLatency]);
}

// Shared memory has atomics for words of integers. The rest are loops of compare-and-swap, in each
// turn of which one lane at each address succeeds.
void Meter::measure_shared_atomic(const Access& access) {
  constexpr double kInstructionsInATurn = 4;
  const Instruction& step = *access.place.instruction;
  const Mask lanes = access.place.lanes;
  const BankPasses distinct = count_passes(*access.addresses, lanes, access.size);
  double passes = distinct.fewest + distinct.conflicts;
  double turns = 1;
  if (step.type.is_float() || access.size > kWordBytes) {
    turns = most_lanes_alike(*access.addresses, lanes);
    passes =
        passes * speeds_[Speed::kSwapLoopPasses] + (turns - 1) * speeds_[Speed::kSwapRetryPasses];
    demand()[Quantity::kInstructions] += kInstructionsInATurn;
    count().replays += kInstructionsInATurn * (turns - 1);
    open_->path.hold_up(access.place, 2 * turns * speeds_[Speed::kSharedLatency]);
  } else if (!only_counts(access.place)) {
    passes = most_lanes_in_a_bank(*access.addresses, lanes);
  }
  demand()[Quantity::kSharedPasses] += passes;
  demand()[Quantity::kIdealSharedPasses] += distinct.fewest;
  wait(access.place, passes, Cycles{} + speeds_[Speed::kSharedLatency]);
}

// The constant cache serves one address at a time.
void Meter::measure_constant(const Access& access) {
  if (access.pattern == Pattern::kRepeats && (*access.addresses)[0] == access.addresses->back())
    return;
  constexpr double kCyclesForEach = 4;
  double addresses = 0;
  const LineRequests lines(*access.addresses, access.place.lanes, access.size);
  for (const LineRequest& line : lines.all()) {
    for (const std::uint32_t bytes : line.bytes) addresses += std::popcount(bytes);
  }
  const double replays = addresses / access.size - 1;
  count().replays += replays * kCyclesForEach;
  wait(access.place, replays * kCyclesForEach, {});
}

// Lanes' words are interleaved, so the accesses coalesce. Stores go on to L2, as all stores
// do, and so do loads of what L1 has no room for.
Demand Meter::local_access(double words, bool writes, double bytes_per_thread) const {
  const double overflow = writes ? 1 : std::max(0.0, 1 - l1_bytes_per_thread_ / bytes_per_thread);
  Demand access;
  access[Quantity::kLocalPasses] = words;
  access[Quantity::kL2Requests] = overflow * words;
  access[Quantity::kL2Bytes] = overflow * words * kLineBytes;
  access[Quantity::kL2StoredBytes] = writes ? words * kLineBytes : 0;
  return access;
}

void Meter::measure_local(const Place& place, bool writes) {
  const double words = std::ceil(place.instruction->size / double{kWordBytes});
  const Demand access = local_access(words, writes, place.frame->code->local_size);
  demand().add(access);
  const double overflow = access[Quantity::kL2Requests] / std::max(words, 1.0);
  wait(place, words, Cycles{} + overflow * speeds_[Speed::kL2Latency]);
}

Usage& Meter::note_usage(const Allocation& allocation, std::span<const LineRequest> lines,
                         bool writes) {
  // A guarded load often turns into a choice between an array and one small constant.
  const Allocation*& largest = metered_[running_].allocation;
  if (largest == nullptr || allocation.size >= largest->size) largest = &allocation;
  metered_[running_].writes = writes;
  Usage& usage = usages_[&allocation];
  for (const LineRequest& line : lines) {
    usage.low = std::min(usage.low, line.number);
    usage.high = std::max(usage.high, line.number);
  }
  effort_ += lines.size();
  return usage;
}

void Meter::add_traffic(const L2Cache::Traffic& traffic, const Allocation& allocation) {
  if (is_over_the_bus(allocation)) {
    demand()[Quantity::kBusBytes] += traffic.bytes;
    return;
  }
  demand()[Quantity::kDramBytes] += traffic.bytes;
  demand()[Quantity::kDramVisits] += traffic.visits;
}

void Meter::store_line(const LineRequest& line, const Allocation& allocation, Usage& usage) {
  const L2Cache::Traffic traffic = l2_.store(line, block_->serial);
  add_traffic(traffic, allocation);
  for (const Quantity bytes : {Quantity::kL2Bytes, Quantity::kL2StoredBytes})
    demand()[bytes] += std::popcount(line.sectors()) * kSectorBytes;
  // Blocks that are far apart cannot show whether their neighbours complete a sector.
  if (is_spread_ && usage.dirtied_bytes > 0) return;
  usage.dirtied_bytes += traffic.bytes;
  usage.partial_bytes += traffic.partial_bytes;
}

void Meter::measure_global(const Request& request, const Allocation& allocation) {
  const Place& place = request.place;
  const bool writes = request.kind != AccessKind::kLoad;
  const LineRequests lines(*request.addresses, place.lanes, request.size);
  Usage& usage = note_usage(allocation, lines.all(), writes);
  usage.is_read |= !writes;
  metered_[running_].copies = place.instruction->is_async_copy();
  double bytes = 0;
  bool has_missed = false;
  for (const LineRequest& line : lines.all()) {
    unsigned partial_sectors = 0;
    for (const std::uint32_t in_sector : line.bytes) {
      bytes += std::popcount(in_sector);
      partial_sectors += in_sector != 0 && ~in_sector != 0 ? 1 : 0;
    }
    demand()[Quantity::kSectors] += std::popcount(line.sectors());
    if (writes) {
      // Its error-correcting code covers a whole sector, so L2 reads one to change a part of it.
      demand()[Quantity::kL2Requests] += 1 + partial_sectors;
      store_line(line, allocation, usage);
      continue;
    }
    const unsigned missing =
        skips_l1(*place.instruction) ? line.sectors() : l1_.load(line, block_->serial);
    if (missing == 0) continue;
    has_missed = true;
    demand()[Quantity::kL2Requests] += 1;
    demand()[Quantity::kL2Bytes] += std::popcount(missing) * kSectorBytes;
    add_traffic(l2_.load(line.number, missing, block_->serial), allocation);
  }
  // L1 has the banks of shared memory. In a cycle it looks up only a few lines, and gives a lane
  // only one word.
  const BankPasses banks = count_passes(*request.addresses, place.lanes, request.size);
  const double fewest = std::max(1.0, 1.0 * std::popcount(place.lanes) * request.size / kLineBytes);
  const double passes = std::max({fewest, 1.0 * (banks.fewest + banks.conflicts),
                                  lines.all().size() / speeds_[Speed::kL1Lines]});
  demand()[Quantity::kGlobalPasses] += passes;
  demand()[Quantity::kIdealGlobalPasses] += fewest;
  demand()[Quantity::kIdealSectors] += std::ceil(bytes / kSectorBytes);
  count().misses += has_missed ? 1 : 0;
  wait(place, passes,
       has_missed ? Cycles{speeds_[Speed::kL2Latency], speeds_[Speed::kDramLatency]} : Cycles{});
}

// L2 performs the atomics of one sector together, unless they are at the same address. ptxas first
// combines a warp's integers if it can tell that all go to one address.
void Meter::measure_global_atomic(const Access& access) {
  constexpr double kInstructionsToCombine = 6;
  const Instruction& step = *access.place.instruction;
  const Operand* address = step.address();
  const bool is_uniform =
      address != nullptr &&
      (address->bank == Operand::kConstants || !costs_->steering.holds_data[address->row]) &&
      most_lanes_alike(*access.addresses, access.place.lanes) ==
          static_cast<unsigned>(std::popcount(access.place.lanes));
  const bool is_combined = is_uniform && step.type.is_integer() && step.opcode < Opcode::kAtomCas;
  if (is_combined) demand()[Quantity::kInstructions] += kInstructionsToCombine;
  const double each_turn =
      speeds_[step.type.is_float() ? Speed::kFloatAtomicTime : Speed::kAtomicTime];
  const LineRequests lines(*access.addresses, access.place.lanes, access.size);
  Usage& usage = note_usage(*access.allocation, lines.all(), true);
  usage.is_read = true;
  double all_turns = 0;
  for (const LineRequest& line : lines.all()) {
    std::array<Mask, kSectorsPerLine> by_sector{};
    for (const unsigned lane : each(line.lanes))
      by_sector[(*access.addresses)[lane] % kLineBytes / kSectorBytes] |= bit(lane);
    double turns = 0;
    for (const Mask lanes : by_sector) turns += most_lanes_alike(*access.addresses, lanes);
    if (is_combined) turns = 1;
    const auto piece =
        static_cast<std::uint64_t>(line.number * kLineBytes / speeds_[Speed::kAtomicSpan]);
    AtomicQueue& queue =
        atomic_queues_.try_emplace(piece, AtomicQueue{block_->serial}).first->second;
    const bool is_repeated = is_spread_ && queue.first_block != block_->serial;
    (is_repeated ? queue.repeated : queue.once) += turns * each_turn;
    all_turns += turns;
    add_traffic(l2_.load(line.number, line.sectors(), block_->serial), *access.allocation);
    store_line(line, *access.allocation, usage);
  }
  demand()[Quantity::kAtomicQueueNanoseconds] += all_turns * each_turn;
  demand()[Quantity::kL2Requests] += all_turns;
  demand()[Quantity::kGlobalPasses] += lines.all().size();
  demand()[Quantity::kIdealGlobalPasses] += lines.all().size();
  count().misses += step.is_result_read ? 1 : 0;
  wait(access.place, all_turns, {speeds_[Speed::kL2Latency], speeds_[Speed::kDramLatency]});
}

}  // namespace warpschool::sim
