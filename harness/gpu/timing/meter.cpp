// While a block runs, an instruction only counts its runs and its lanes. Those become a Demand when
// the block ends.
#include "gpu/timing/meter.h"

#include <cmath>
#include <utility>

namespace warpschool::sim {
namespace {

double blocks_on_multiprocessor(const Occupancy& occupancy) {
  return std::ceil(occupancy.resident_blocks * std::min(occupancy.waves, 1.0));
}

// Shared memory is carved out of L1.
double l1_bytes(const Card& card, const Occupancy& occupancy) {
  constexpr double kLeast = 16 * 1024;
  const double shared = occupancy.shared_bytes + card.shared_reserved_per_block;
  return std::max(kLeast, card.speeds[Speed::kL1Size] * 1024 - shared * occupancy.resident_blocks);
}

bool is_within(std::string_view part, std::string_view whole) {
  const std::less_equal<> at_most;
  return at_most(whole.data(), part.data()) && at_most(part.data(), whole.data() + whole.size());
}

std::vector<std::uint32_t> lines_of(const Code& code, std::string_view module) {
  const auto first = 1 + std::count(module.data(), code.text.data(), '\n');
  std::vector<std::size_t> line_ends;
  for (std::size_t at = 0; at < code.text.size(); ++at) {
    if (code.text[at] == '\n') line_ends.push_back(at);
  }
  std::vector<std::uint32_t> lines;
  lines.reserve(code.instructions.size());
  for (const Instruction& step : code.instructions)
    lines.push_back(first +
                    (std::ranges::lower_bound(line_ends, step.position) - line_ends.begin()));
  return lines;
}

}  // namespace

void Reading::Entry::add(const Entry& other, double times) {
  demand.add(other.demand, times);
  misses += other.misses * times;
  runs += other.runs * times;
  lanes += other.lanes * times;
  replays += other.replays * times;
}

Meter::Meter(const Card& card, const Occupancy& occupancy, const Launch& launch, CostTable& table)
    : speeds_(card.speeds),
      table_(table),
      module_(from_version(launch.kernel->module->syntax.text)),
      starting_instructions_(starting_instructions(*launch.kernel->code)),
      threads_per_block_(launch.threads.count()),
      l1_bytes_per_thread_(l1_bytes(card, occupancy) / blocks_on_multiprocessor(occupancy) /
                           threads_per_block_),
      l1_(l1_bytes(card, occupancy), blocks_on_multiprocessor(occupancy)),
      l2_(speeds_[Speed::kL2Size] * (1U << 20U),
          std::min<double>(launch.blocks.count(),
                           occupancy.resident_blocks * card.multiprocessors)),
      metered_{{.site = launch.kernel->code->site}} {}

void Meter::record_in(Reading& reading, bool is_spread) {
  reading_ = &reading;
  is_spread_ = is_spread;
}

void Meter::enter(const Code& code) {
  const auto [known, is_unknown] = table_.try_emplace(&code);
  if (is_unknown) known->second = {machine_costs(code, speeds_), find_steering(code)};
  code_ = &code;
  costs_ = &known->second;
  const auto [first, is_new] = first_numbers_.try_emplace(&code, metered_.size());
  first_number_ = first->second;
  if (!is_new) return;
  const bool is_own = is_within(code.text, module_);
  std::vector<std::uint32_t>& lines = known->second.lines;
  if (is_own && lines.empty()) lines = lines_of(code, module_);
  for (std::size_t i = 0; i < code.instructions.size(); ++i)
    metered_.push_back({&costs_->costs[i], &code, &code.instructions[i], is_own ? lines[i] : 0});
  steering_.by_data |= costs_->steering.by_data;
  steering_.by_clock |= costs_->steering.by_clock;
  steering_.reads_clock |= costs_->steering.reads_clock;
}

void Meter::enter(const Block& block) {
  std::unique_ptr<OpenBlock>& open = open_blocks_[block.serial];
  if (!open)
    open =
        spare_ ? std::move(spare_) : std::make_unique<OpenBlock>(OpenBlock{CriticalPath(speeds_)});
  block_ = &block;
  open_ = open.get();
}

void Meter::on_instruction(const Place& place) {
  const Instruction& step = *place.instruction;
  if (place.frame->code != code_) enter(*place.frame->code);
  if (&place.block() != block_) enter(place.block());
  running_ = first_number_ + (&step - code_->instructions.data());
  has_measured_local_ = false;
  if (open_->counts.size() <= running_) open_->counts.resize(metered_.size());
  if (count().runs++ == 0) {
    open_->touched.push_back(running_);
    metered_[running_].site = place.site();
  }
  count().lanes += std::popcount(place.lanes);
  const MachineCost& cost = *metered_[running_].cost;
  if (cost.is_predicated && (place.lanes & ~place.frame->mask(step.guard)) == 0) {
    demand()[Quantity::kInstructions] += cost.skipped_instructions;
    demand()[Quantity::kEmptyPasses] += cost.skipped_accesses;
  }
  open_->path.issue(place, cost);
  constexpr double kTensorWorkPerEffort = 32;
  // The machine's work on a wgmma is mostly in its vectorised inner loop.
  const double ease = step.opcode == Opcode::kWgmma ? 4 : 1;
  effort_ += 1 + static_cast<int>(cost.demand[Quantity::kTensorWork] / kTensorWorkPerEffort / ease);
}

void Meter::wait(const Place& place, double passes, Cycles latency) {
  open_->path.wait_for_memory(place, passes, latency);
  demand()[Quantity::kWaitCycles] += passes;
}

void Meter::on_phase(const PhaseEvent& event) {
  if (event.owner == block_ || event.barrier == PhaseEvent::kClusterBarrier)
    open_->path.follow_phase(event);
}

void Meter::on_block_barrier(const Block& block, std::span<const Place> /*arrivals*/) {
  enter(block);
  open_->path.meet_at_barrier();
}

void Meter::close(OpenBlock& block, double times) {
  Reading& reading = *reading_;
  reading.entries.resize(metered_.size());
  const double warps = std::ceil(threads_per_block_ / kWarpSize);
  Reading::Entry start{.runs = warps, .lanes = threads_per_block_};
  start.demand[Quantity::kInstructions] = starting_instructions_ * start.runs;
  start.demand[Quantity::kLaneInstructions] = starting_instructions_ * start.lanes;
  reading.entries[0].add(start, 1);
  constexpr std::uint64_t kEffortOfAStart = 8;  // of the block, and of each of its warps
  effort_ += kEffortOfAStart * (1 + static_cast<std::uint64_t>(warps));
  double instructions = 0;
  for (const std::size_t number : block.touched) {
    Reading::Entry count = std::exchange(block.counts[number], {});
    const MachineCost& cost = *metered_[number].cost;
    Demand& demand = count.demand;
    demand[Quantity::kInstructions] += count.replays;
    demand.add(cost.demand, count.runs);
    demand[Quantity::kFlops] = cost.demand[Quantity::kFlops] * count.lanes;
    demand[Quantity::kLaneInstructions] =
        demand[Quantity::kInstructions] * count.lanes / count.runs;
    demand[Quantity::kWaitCycles] += cost.latency * count.runs;
    reading.entries[number].add(count, times);
    instructions += demand[Quantity::kInstructions] * times;
  }
  block.touched.clear();
  const Cycles cycles = block.path.finish() * times;
  reading.blocks += 1;
  reading.cycles = reading.cycles + cycles;
  reading.longest.raise_to(cycles);
  reading.most_instructions = std::max(reading.most_instructions, instructions);
}

void Meter::on_block_end(const Block& block) {
  const auto open = open_blocks_.find(block.serial);
  if (open == open_blocks_.end()) return;
  close(*open->second, 1);
  spare_ = std::move(open->second);
  open_blocks_.erase(open);
  block_ = nullptr;
}

void Meter::end_blocks(double times) {
  for (const auto& [serial, open] : open_blocks_) close(*open, times);
  open_blocks_.clear();
  block_ = nullptr;
}

}  // namespace warpschool::sim
