// Follows sampled blocks instruction by instruction, and adds up what each asks of the card.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "gpu/timing/access_merger.h"
#include "gpu/timing/caches.h"
#include "gpu/timing/critical_path.h"
#include "gpu/timing/steering.h"
#include "gpu/vm/machine.h"

namespace warpschool::sim {

// What holds of a function in every launch.
struct CodeCosts {
  std::vector<MachineCost> costs;
  Steering steering;
  std::vector<std::uint32_t> lines;  // of PTX, for each instruction: see from_version()
};
using CostTable = std::unordered_map<const Code*, CodeCosts>;

// One instruction that has run.
struct MeteredInstruction {
  const MachineCost* cost = nullptr;  // these three are null for a warp's start
  const Code* code = nullptr;
  const Instruction* instruction = nullptr;
  std::uint32_t line = 0;  // of PTX; 0 unless it is in the kernel's own module
  SiteId site = 0;
  const Allocation* allocation = nullptr;  // the largest in global memory that it has touched
  bool writes = false;
  bool copies = false;  // asynchronously, to shared memory
};

// The sum of some blocks.
struct Reading {
  struct Entry {
    Demand demand;
    double misses = 0;  // requests that waited for L2
    double runs = 0;
    double lanes = 0;
    double replays = 0;  // instructions that its addresses add, beyond a single pass of its code

    void add(const Entry& other, double times);
  };

  std::vector<Entry> entries;  // by the Meter's number for each instruction
  double blocks = 0;
  Cycles cycles;
  Cycles longest;
  double most_instructions = 0;  // of one block
};

// How the sample used one allocation.
struct Usage {
  std::uint64_t low = UINT64_MAX;  // lines
  std::uint64_t high = 0;
  bool is_read = false;
  double dirtied_bytes = 0;
  double partial_bytes = 0;
};

// The atomics that wait at one piece of L2.
struct AtomicQueue {
  std::uint32_t first_block = 0;
  double once = 0;      // nanoseconds
  double repeated = 0;  // those of blocks from anywhere in the grid, which others will add to
};

class Meter : public Observer {
 public:
  Meter(const Card& card, const Occupancy& occupancy, const Launch& launch, CostTable& table);

  // Blocks that end from now on are added to `reading`. `is_spread` says that they are far apart.
  void record_in(Reading& reading, bool is_spread);
  // For blocks that have not ended, but were followed for 1 / `times` of their way.
  void end_blocks(double times);

  // The simulator's own work so far: see TimingConfig.
  [[nodiscard]] std::uint64_t effort() const { return effort_; }
  [[nodiscard]] const std::vector<MeteredInstruction>& instructions() const { return metered_; }
  [[nodiscard]] const std::map<const Allocation*, Usage>& usages() const { return usages_; }
  [[nodiscard]] const L2Cache& l2() const { return l2_; }
  [[nodiscard]] const auto& atomic_queues() const { return atomic_queues_; }
  // Of all the functions that have run; without `holds_data`.
  [[nodiscard]] const Steering& steering() const { return steering_; }

  // Of one access to local memory, where a thread has that many bytes of it.
  [[nodiscard]] Demand local_access(double words, bool writes, double bytes_per_thread) const;

  void on_instruction(const Place& place) override;
  void on_block_end(const Block& block) override;
  [[nodiscard]] bool watches(Allocation::Kind /*kind*/) const override { return true; }
  void on_access(const Access& access) override;
  void on_request(const Request& request) override;
  void on_agent_access(const AgentAccess& access) override;
  void on_phase(const PhaseEvent& event) override;
  void on_tally(const Place& place, Tally what, std::uint64_t amount) override;
  void on_block_barrier(const Block& block, std::span<const Place> arrivals) override;

 private:
  struct OpenBlock {
    CriticalPath path;
    std::vector<Reading::Entry> counts;  // by instruction, with the demand of its accesses alone
    std::vector<std::size_t> touched;
  };

  void enter(const Code& code);
  void enter(const Block& block);
  void close(OpenBlock& block, double times);
  Reading::Entry& count() { return open_->counts[running_]; }
  Demand& demand() { return count().demand; }
  void wait(const Place& place, double passes, Cycles latency);

  // meter_memory.cpp
  void measure_shared(const Request& request);
  void measure_shared_atomic(const Access& access);
  void measure_constant(const Access& access);
  void measure_global(const Request& request, const Allocation& allocation);
  void measure_global_atomic(const Access& access);
  void measure_copied_line(const LineRequest& line, const AgentAccess& access);
  void measure_local(const Place& place, bool writes);
  Usage& note_usage(const Allocation& allocation, std::span<const LineRequest> lines, bool writes);
  void add_traffic(const L2Cache::Traffic& traffic, const Allocation& allocation);
  void store_line(const LineRequest& line, const Allocation& allocation, Usage& usage);

  const Speeds& speeds_;
  CostTable& table_;
  std::string_view module_;  // the kernel's PTX
  double starting_instructions_;
  double threads_per_block_;
  double l1_bytes_per_thread_;
  L1Cache l1_;
  L2Cache l2_;
  AccessMerger merger_;
  Steering steering_;
  std::uint64_t effort_ = 0;
  Reading* reading_ = nullptr;
  bool is_spread_ = false;

  std::vector<MeteredInstruction> metered_;
  std::unordered_map<const Code*, std::size_t> first_numbers_;
  std::map<const Allocation*, Usage> usages_;
  std::unordered_map<std::uint64_t, AtomicQueue> atomic_queues_;
  std::map<std::uint32_t, std::unique_ptr<OpenBlock>> open_blocks_;  // by serial
  std::unique_ptr<OpenBlock> spare_;

  // Where the last instruction was.
  const Code* code_ = nullptr;
  const CodeCosts* costs_ = nullptr;
  std::size_t first_number_ = 0;
  const Block* block_ = nullptr;
  OpenBlock* open_ = nullptr;
  std::size_t running_ = 0;
  bool has_measured_local_ = false;
};

}  // namespace warpschool::sim
