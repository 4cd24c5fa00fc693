// The registers through which a thread learns who and where it is.
#include <algorithm>
#include <string>

#include "gpu/ptx/unsupported.h"
#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

using S = const Step&;

U64 workspace(S step) { return step.grid().workspace == nullptr ? 0 : step.grid().workspace->base; }
const Card& card(S step) { return step.machine().card(); }
const Launch& launch(S step) { return *step.grid().launch; }
Dim cluster(S step) { return launch(step).cluster_shape(); }

double now(S step) {
  step.warp.polled = true;
  ++step.machine().side_effects;
  const std::optional<Pace>& pace = launch(step).pace;
  const U64 in_turn = step.warp.executed_in_turn;
  if (!pace) return step.machine().clock + in_turn * kNanosecondsPerInstruction;
  const U64 wave = (step.block().serial - step.grid().first_serial) / pace->blocks_per_wave;
  return pace->start + wave * pace->wave_time + (step.warp.steps + in_turn) * pace->step_time;
}

U64 nanoseconds(S step) { return static_cast<U64>(now(step)); }
U64 cycles(S step) { return static_cast<U64>(now(step) * card(step).speeds[Speed::kClock]); }

enum Varies : std::uint8_t { kByWarp, kByLane, kWithTime };

struct SpecialRegister {
  std::string_view name;
  U64 (*read)(S step, unsigned lane);
  Varies varies = kByWarp;
};

constexpr auto kSpecialRegisters = std::to_array<SpecialRegister>({
    {"%tid.x", [](S s, unsigned lane) -> U64 { return s.warp.thread(lane) % launch(s).threads.x; },
     kByLane},
    {"%tid.y",
     [](S s, unsigned lane) -> U64 {
       return s.warp.thread(lane) / launch(s).threads.x % launch(s).threads.y;
     },
     kByLane},
    {"%tid.z",
     [](S s, unsigned lane) -> U64 {
       return s.warp.thread(lane) / (launch(s).threads.x * launch(s).threads.y);
     },
     kByLane},
    {"%ntid.x", [](S s, unsigned) -> U64 { return launch(s).threads.x; }},
    {"%ntid.y", [](S s, unsigned) -> U64 { return launch(s).threads.y; }},
    {"%ntid.z", [](S s, unsigned) -> U64 { return launch(s).threads.z; }},
    {"%ctaid.x", [](S s, unsigned) -> U64 { return s.block().position.x; }},
    {"%ctaid.y", [](S s, unsigned) -> U64 { return s.block().position.y; }},
    {"%ctaid.z", [](S s, unsigned) -> U64 { return s.block().position.z; }},
    {"%nctaid.x", [](S s, unsigned) -> U64 { return launch(s).blocks.x; }},
    {"%nctaid.y", [](S s, unsigned) -> U64 { return launch(s).blocks.y; }},
    {"%nctaid.z", [](S s, unsigned) -> U64 { return launch(s).blocks.z; }},
    {"%laneid", [](S, unsigned lane) -> U64 { return lane; }, kByLane},
    {"%lanemask_eq", [](S, unsigned lane) -> U64 { return bit(lane); }, kByLane},
    {"%lanemask_lt", [](S, unsigned lane) { return low_bits(lane); }, kByLane},
    {"%lanemask_le", [](S, unsigned lane) { return low_bits(lane + 1); }, kByLane},
    {"%lanemask_gt", [](S, unsigned lane) { return ~low_bits(lane + 1); }, kByLane},
    {"%lanemask_ge", [](S, unsigned lane) { return ~low_bits(lane); }, kByLane},
    {"%warpid", [](S s, unsigned) -> U64 { return s.warp.index; }},
    {"%nwarpid",
     [](S s, unsigned) -> U64 { return card(s).threads_per_multiprocessor / kWarpSize; }},
    {"%smid", [](S s, unsigned) -> U64 { return s.block().serial % card(s).multiprocessors; }},
    {"%nsmid", [](S s, unsigned) -> U64 { return card(s).multiprocessors; }},
    {"%gridid", [](S s, unsigned) { return launch(s).child_number; }},
    {"WARP_SZ", [](S, unsigned) -> U64 { return kWarpSize; }},
    {"%clock", [](S s, unsigned) { return cycles(s); }, kWithTime},
    {"%clock_hi", [](S s, unsigned) { return cycles(s) >> 32U; }, kWithTime},
    {"%clock64", [](S s, unsigned) { return cycles(s); }, kWithTime},
    {"%globaltimer", [](S s, unsigned) { return nanoseconds(s); }, kWithTime},
    {"%globaltimer_lo", [](S s, unsigned) { return nanoseconds(s); }, kWithTime},
    {"%globaltimer_hi", [](S s, unsigned) { return nanoseconds(s) >> 32U; }, kWithTime},
    {"%clusterid.x", [](S s, unsigned) -> U64 { return s.block().position.x / cluster(s).x; }},
    {"%clusterid.y", [](S s, unsigned) -> U64 { return s.block().position.y / cluster(s).y; }},
    {"%clusterid.z", [](S s, unsigned) -> U64 { return s.block().position.z / cluster(s).z; }},
    {"%nclusterid.x", [](S s, unsigned) -> U64 { return launch(s).clusters().x; }},
    {"%nclusterid.y", [](S s, unsigned) -> U64 { return launch(s).clusters().y; }},
    {"%nclusterid.z", [](S s, unsigned) -> U64 { return launch(s).clusters().z; }},
    {"%cluster_ctaid.x", [](S s, unsigned) -> U64 { return s.block().position.x % cluster(s).x; }},
    {"%cluster_ctaid.y", [](S s, unsigned) -> U64 { return s.block().position.y % cluster(s).y; }},
    {"%cluster_ctaid.z", [](S s, unsigned) -> U64 { return s.block().position.z % cluster(s).z; }},
    {"%cluster_nctaid.x", [](S s, unsigned) -> U64 { return cluster(s).x; }},
    {"%cluster_nctaid.y", [](S s, unsigned) -> U64 { return cluster(s).y; }},
    {"%cluster_nctaid.z", [](S s, unsigned) -> U64 { return cluster(s).z; }},
    {"%cluster_ctarank", [](S s, unsigned) -> U64 { return s.block().rank; }},
    {"%cluster_nctarank", [](S s, unsigned) { return cluster(s).count(); }},
    {"%is_explicit_cluster", [](S s, unsigned) -> U64 { return launch(s).cluster ? 1 : 0; }},
    {"%dynamic_smem_size", [](S s, unsigned) { return launch(s).dynamic_shared; }},
    {"%total_smem_size",
     [](S s,
        unsigned) { return launch(s).dynamic_shared + launch(s).kernel->facts.static_shared_bytes; }},
    // The driver leaves the address of a cooperative launch's workspace in these two.
    {"%envreg1", [](S s, unsigned) { return workspace(s) >> 32U; }},
    {"%envreg2", [](S s, unsigned) { return workspace(s); }},
    {"%reserved_smem_offset_1",
     [](S, unsigned) { return kReservedSharedVariable * kSharedSpacing; }},
});

constexpr unsigned kAxes = 3;
// Where the table has each.
constexpr unsigned kThreadIndexX = 0;
constexpr unsigned kBlockIndexX = 2 * kAxes;

// A thread's index is the same in every block, so a grid works them out once.
[[gnu::noinline]] void find_thread_indices(Grid& grid) {
  const Dim threads = grid.launch->threads;
  grid.thread_indices.resize((threads.count() + kWarpSize - 1) / kWarpSize * kAxes);
  for (std::size_t row = 0; row < grid.thread_indices.size(); ++row) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Dim at = threads.position_of(row / kAxes * kWarpSize + lane);
      grid.thread_indices[row].words[lane] = std::array{at.x, at.y, at.z}[row % kAxes];
    }
  }
}

void run_special_register(Step& step, I instruction) {
  const SpecialRegister& special = kSpecialRegisters[instruction.index<SpecialRegisterId>()];
  const bool is_by_lane = special.varies == kByLane;
  const U64 common = is_by_lane ? 0 : special.read(step, 0);
  if (!is_by_lane && step.lanes == kAllLanes && is_row_of<U32>(instruction.operands[0])) {
    std::ranges::fill(step.row<U32>(instruction, 0).at, common);
    return;
  }
  for (const unsigned lane : each(step.lanes))
    step.frame.set(instruction.operands[0], lane, is_by_lane ? special.read(step, lane) : common);
}

template <unsigned kAxis>
[[gnu::always_inline]] inline void read_thread_index(Step& step, I instruction) {
  const std::vector<Row>& rows = step.grid().thread_indices;
  if (rows.empty()) find_thread_indices(step.grid());
  blend(step.row<U32>(instruction, 0),
        reinterpret_cast<const Lanes<U32>&>(rows[step.warp.index * kAxes + kAxis]), step.lanes);
}

template <unsigned kId>
[[gnu::always_inline]] inline void read_for_warp(Step& step, I instruction) {
  if (step.lanes != kAllLanes) return run_special_register(step, instruction);
  constexpr auto kRead = kSpecialRegisters[kId].read;
  const auto value = static_cast<U32>(kRead(step, 0));
#pragma GCC unroll 8
  for (U32& word : step.row<U32>(instruction, 0).at) word = value;
}

}  // namespace

bool gives_launch_shape(SpecialRegisterId id) {
  const std::string_view name = kSpecialRegisters[static_cast<std::size_t>(id)].name;
  return name.starts_with("%ntid.") || name.starts_with("%nctaid.");
}

bool gives_time(SpecialRegisterId id) {
  return kSpecialRegisters[static_cast<std::size_t>(id)].varies == kWithTime;
}

// Nearly every thread starts by reading its index and its block's.
Semantics choose_special_register(I instruction) {
  switch (is_row_of<U32>(instruction.operands[0]) ? instruction.index<SpecialRegisterId>() : ~0U) {
    case kThreadIndexX:
      return {vectorised<read_thread_index<0>>()};
    case kThreadIndexX + 1:
      return {vectorised<read_thread_index<1>>()};
    case kThreadIndexX + 2:
      return {vectorised<read_thread_index<2>>()};
    case kBlockIndexX:
      return {vectorised<read_for_warp<kBlockIndexX>>()};
    case kBlockIndexX + 1:
      return {vectorised<read_for_warp<kBlockIndexX + 1>>()};
    default:
      return {run_special_register};
  }
}

std::optional<U64> fixed_special_register(const Step& step, const Instruction& instruction,
                                          unsigned lane) {
  if (instruction.opcode != Opcode::kReadSpecial) return std::nullopt;
  const SpecialRegister& special = kSpecialRegisters[instruction.index<SpecialRegisterId>()];
  if (special.varies == kWithTime) return std::nullopt;
  return special.read(step, lane);
}

SpecialRegisterId find_special_register(std::string_view name) {
  const auto* special = std::ranges::find(kSpecialRegisters, name, &SpecialRegister::name);
  if (special == kSpecialRegisters.end())
    throw Unsupported("the PTX name `" + plain_name(name) + "`");
  return static_cast<SpecialRegisterId>(special - kSpecialRegisters.begin());
}

}  // namespace warpschool::sim
