// The state of a running kernel: a grid of blocks of warps.
//
// A warp split is a set of a warp's lanes that are at the same point. Splits divide at branches,
// wait on their own, and merge when they meet, which is a GPU's independent thread scheduling.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "gpu/vm/agents.h"
#include "gpu/vm/attachments.h"
#include "gpu/vm/frame.h"
#include "gpu/vm/memory.h"
#include "gpu/vm/order.h"
#include "gpu/vm/program.h"
#include "schema/card.h"

namespace warpschool::sim {

struct Block;
struct Grid;
struct Machine;

struct WarpSplit {
  enum State : std::uint8_t { kReady, kYielded, kAtCollective, kAtBarrier };

  Frame* frame = nullptr;
  std::uint32_t pc = 0;
  Mask lanes = 0;
  State state = kReady;
  std::uint8_t barrier = 0;

  [[nodiscard]] const Instruction& instruction() const { return frame->code->instructions[pc]; }
};

// One thread's cp.async, whose bytes arrive only when the thread waits for them.
struct PendingCopy {
  SiteId site = 0;
  unsigned lane = 0;
  std::uint64_t group = 0;
  std::uint64_t address = 0;
  unsigned size = 0;
  std::array<std::uint8_t, 16> bytes{};
  Taint taint;
  std::uint32_t shared_loads = 0;  // its warp's, when it was issued
  // The mbarrier that it arrives on, if any, and in which phase.
  std::uint64_t barrier = 0;
  std::uint64_t phase = 0;
};

inline constexpr unsigned kBarrierCount = 16;

// The small part of a Warp, which is set afresh in one go.
struct WarpState {
  Block* block = nullptr;
  unsigned index = 0;
  Mask alive = 0;
  Machine* machine = nullptr;  // the block's grid's, a shorter way
  bool has_entered = false;    // until then it has no frame and no split
  Mask returned_early = 0;
  SiteId returned_at = 0;
  Mask killed = 0;  // by a fault; the scheduler has yet to take them out of their split
  std::uint32_t shared_loads = 0;
  bool polled = false;  // since its last loop, it looked at what another thread may change
  // Since its last loop. It then lets the others see that phase, or it could run two ahead of them.
  bool has_passed_wait = false;
  bool has_failed_wait = false;  // in its last turn, which was short: see WarpAgents
  std::uint64_t changes_at_loop = 0;
  std::uint64_t executed_in_turn = 0;  // instructions that the machine's clock has yet to count
  std::uint64_t steps = 0;  // before those; at a barrier, those of the warp that has taken most
  Mask awaited = 0;         // lanes that a waiting collective names
  Mask strayed = 0;         // those of them that went on to store to memory instead
  mutable std::uint32_t number_in_graph = 0;  // given by DataFlow with its first node
};

struct Warp : WarpState {
  std::vector<WarpSplit> splits;
  std::array<Mask, kBarrierCount> arrived{};
  std::vector<PendingCopy> pending_copies;
  std::vector<std::uint32_t> copy_groups;  // of each lane, once any has begun a copy

  // It may have been an ended block's.
  void start(Block& its_block, unsigned its_index, Mask lanes);
  [[nodiscard]] unsigned thread(unsigned lane) const { return index * kWarpSize + lane; }
};

struct Block {
  Grid* grid = nullptr;
  std::uint32_t serial = 0;  // unique among a launch and its children
  Dim position;
  std::vector<Warp> warps;
  std::vector<std::unique_ptr<Allocation>> shared;  // by variable number, made on first touch
  std::vector<std::vector<std::uint8_t>> shared_bytes;
  std::array<std::uint32_t, kBarrierCount> barrier_threads{};  // 0 stands for the whole block
  std::uint32_t barriers_in_use = 0;
  std::uint64_t instructions = 0;
  Shuffler shuffler;
  Permutation atomic_turns;  // the order of the lanes in its last atomic
  Attachments attachments;
  std::vector<Block*> cluster;  // by rank; empty if it is alone
  unsigned rank = 0;
  std::uint32_t vain_rounds = 0;  // of its cluster, in a row
  std::unique_ptr<BlockAgents> own_agents;

  BlockAgents& agents() {
    if (!own_agents) own_agents = std::make_unique<BlockAgents>();
    return *own_agents;
  }
  [[nodiscard]] bool has_ended() const {
    return std::ranges::all_of(warps, [](const Warp& warp) { return warp.alive == 0; });
  }
  // Null if its cluster has no such block.
  Block* at_rank(std::uint64_t wanted) {
    if (wanted == rank) return this;
    return wanted < cluster.size() ? cluster[wanted] : nullptr;
  }
  // It may have been another block of the same grid.
  void start(Grid& its_grid, std::uint32_t its_serial, Dim its_position);
  // Null if there is no such variable, or if the number is for another block's.
  Allocation* shared_variable(std::uint32_t number);
};

// A shared address as the block that owns the memory knows it. That is null for no block.
struct SharedPlace {
  Block* owner = nullptr;
  Address address = 0;

  [[nodiscard]] Allocation* allocation() const {
    return owner == nullptr || !is_shared_address(address)
               ? nullptr
               : owner->shared_variable(shared_variable_at(address));
  }
};
SharedPlace locate_shared(Block& block, Address address);

// How predicted time passes for a launch's threads. Each wave of blocks starts when the one before
// has ended, and a block's time is spread evenly over the steps of its warps.
struct Pace {
  double start = 0;  // in nanoseconds
  double wave_time = 0;
  double step_time = 0;
  std::uint64_t blocks_per_wave = 1;
};

struct Launch {
  Function* kernel = nullptr;
  Dim blocks;
  Dim threads;
  std::uint64_t dynamic_shared = 0;
  std::vector<std::uint8_t> arguments;
  bool cooperative = false;
  Call call;
  // For a child: its number among the launches made on the device.
  std::uint64_t child_number = 0;
  std::uint64_t stream = 0;  // equal for children of one parent that run one after another
  bool is_tail = false;
  // A copy or a memset issued by a kernel takes its turn among the children, with no kernel.
  std::function<void()> transfer;
  std::optional<Pace> pace;
  std::optional<Dim> cluster;  // as the launch or the kernel gives it

  [[nodiscard]] Dim cluster_shape() const { return cluster.value_or(Dim{}); }
  [[nodiscard]] Dim clusters() const {
    const Dim shape = cluster_shape();
    return {blocks.x / shape.x, blocks.y / shape.y, blocks.z / shape.z};
  }

  // Eight bytes of the arguments, counted as ArgumentSet does. 0 past their end.
  [[nodiscard]] std::uint64_t argument_word(std::size_t number) const {
    std::uint64_t word = 0;
    if ((number + 1) * sizeof word <= arguments.size())
      std::memcpy(&word, &arguments[number * sizeof word], sizeof word);
    return word;
  }
};

// The errors that end a kernel, and that every later runtime call returns.
enum class DeviceError : std::uint8_t {
  kNone,
  kIllegalAddress,
  kMisalignedAddress,
  kIllegalInstruction,
  kAssert,
  kTrap,
};

struct Grid {
  Machine* machine = nullptr;
  const Launch* launch = nullptr;
  const Grid* parent = nullptr;  // if it may run while its parent does
  std::uint32_t first_serial = 0;
  Allocation parameters;
  std::vector<Row> thread_indices;  // x, y and z of each warp, once any has been read
  Allocation* workspace = nullptr;  // where cooperative groups keep the grid's barrier
  std::map<std::uint64_t, Launch> prepared_children;  // by the address of their arguments
  std::vector<Launch> children;
  bool orders_by_events = false;  // some of its children wait for other streams
  std::uint64_t changes = 0;      // stores that changed memory which other threads can see
  std::uint64_t polls = 0;        // atomic or volatile looks at global memory that changed nothing
  bool polls_host = false;        // some of them were at memory that the host can write
  std::uint64_t instructions = 0;
  DeviceError error = DeviceError::kNone;
  bool cut_short = false;  // some threads never ran
  // The allocations that the kernel's code can write, if its KernelFacts say.
  std::optional<std::vector<const Allocation*>> written;
  Attachments attachments;

  [[nodiscard]] const KernelFacts& facts() const { return launch->kernel->facts; }
  [[nodiscard]] bool may_write(const Allocation& allocation) const {
    return !written || !allocation.made_by.is_on_host ||
           std::ranges::find(*written, &allocation) != written->end();
  }
  [[nodiscard]] bool owns(std::uint32_t serial) const {
    return serial - first_serial < launch->blocks.count();
  }
};

// Some lanes at one instruction: the "who and where" of every event.
struct Place {
  const Warp* warp = nullptr;
  const Frame* frame = nullptr;
  const Instruction* instruction = nullptr;
  Mask lanes = 0;

  [[nodiscard]] const Block& block() const { return *warp->block; }
  [[nodiscard]] const Grid& grid() const { return *warp->block->grid; }
  [[nodiscard]] SiteId site() const {
    return instruction->site != 0 ? instruction->site : frame->caller_site;
  }
  [[nodiscard]] bool trusted() const {
    return instruction->source == SourceKind::kSystem
               ? frame->trusted
               : instruction->source == SourceKind::kAlgorithms;
  }
  // In debug code an atomic may lie in a function of NVIDIA's, which returns its result in any
  // case.
  [[nodiscard]] bool is_result_used() const {
    const Instruction* step = instruction;
    for (const Frame* at = frame; step->is_result_read && step->site == 0 && at->caller != nullptr;
         at = at->caller)
      step = &at->caller->code->instructions[at->call_pc];
    return step->is_result_read;
  }
  [[nodiscard]] Place with(Mask other) const { return {warp, frame, instruction, other}; }
};

inline Place place_of(const Warp& warp, const WarpSplit& split) {
  return {&warp, split.frame, &split.instruction(), split.lanes};
}

}  // namespace warpschool::sim
