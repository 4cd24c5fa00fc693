// The counterpart of resolver.h for the copy engine and the tensor cores.
#include "gpu/vm/agent_access.h"

#include <algorithm>

#include "gpu/vm/data_flow.h"

namespace warpschool::sim {
namespace {

std::optional<Fault::Reason> objection(const Allocation* allocation, ByteRun piece,
                                       AccessKind kind) {
  if (allocation == nullptr) return Fault::kNowhere;
  if (allocation->freed) return Fault::kFreed;
  if (!allocation->holds(piece.offset, piece.size)) return Fault::kOutOfBounds;
  if (allocation->kind == Allocation::kConstant && kind != AccessKind::kLoad)
    return Fault::kReadOnly;
  return std::nullopt;
}

// Pieces that touch become one. A swizzle leaves them out of order.
std::vector<ByteRun> runs_of(std::vector<ByteRun> pieces) {
  if (!std::ranges::is_sorted(pieces, {}, &ByteRun::offset))
    std::ranges::sort(pieces, {}, &ByteRun::offset);
  std::vector<ByteRun> runs;
  for (const ByteRun& piece : pieces) {
    if (piece.size == 0) continue;
    if (runs.empty() || piece.offset > runs.back().offset + runs.back().size) runs.push_back(piece);
    runs.back().size = std::max(runs.back().size, piece.offset + piece.size - runs.back().offset);
  }
  return runs;
}

// Returns the lanes that have a piece.
Mask spread_over_lanes(const Allocation& allocation, std::span<const ByteRun> pieces,
                       Addresses& addresses) {
  Mask lanes = 0;
  for (unsigned lane = 0; lane < pieces.size(); ++lane) {
    addresses[lane] = allocation.base + pieces[lane].offset;
    lanes |= pieces[lane].size != 0 ? bit(lane) : 0;
  }
  return lanes;
}

}  // namespace

bool resolve(Step& step, const Instruction& instruction, Block* owner, AccessKind kind,
             AgentPieces& side) {
  for (ByteRun& piece : side.pieces) {
    if (piece.size == 0) continue;
    if (side.allocation == nullptr) {
      side.allocation = is_shared_address(piece.offset)
                            ? SharedPlace{owner, piece.offset}.allocation()
                            : step.machine().memory.nearest(piece.offset);
    }
    if (const auto reason = objection(side.allocation, piece, kind)) {
      step.machine().notify(&Observer::on_fault,
                            Fault{step.place(instruction), *reason, kind, piece.offset,
                                  static_cast<unsigned>(piece.size), side.allocation});
      step.kill(step.lanes, DeviceError::kIllegalAddress);
      return false;
    }
    piece.offset -= side.allocation->base;
  }
  return true;
}

void announce(const Step& step, const Instruction& instruction, TaskId task, AccessKind kind,
              const AgentPieces& side, std::optional<unsigned> swizzle) {
  if (side.allocation == nullptr) return;
  Machine& machine = step.machine();
  const std::vector<ByteRun> runs = runs_of(side.pieces);
  const bool writes = kind != AccessKind::kLoad;
  for (const ByteRun& run : std::span(runs).first(side.allocation->is_shared() ? 0 : runs.size())) {
    machine.prepare(*side.allocation, run.offset, run.size, writes);
    if (side.allocation->host_visible()) side.allocation->notice_host_writes(run.offset, run.size);
  }
  if (machine.data_flow != nullptr) machine.data_flow->notice_host_writes(*side.allocation);
  machine.notify(&Observer::on_agent_access,
                 AgentAccess{step.place(instruction), task, side.allocation, runs, kind, swizzle});
  if (writes) ++step.grid().changes;
}

void follow_read(const Step& step, const Instruction& instruction, Allocation& from,
                 std::span<const ByteRun> pieces, Payload& into) {
  Addresses addresses{};
  const Mask lanes = spread_over_lanes(from, pieces, addresses);
  if (step.data_flow() != nullptr && lanes != 0)
    step.data_flow()->load(step, step.place(instruction).with(lanes), from, addresses, into);
}

void follow_write(const Step& step, const Instruction& instruction, Allocation& to,
                  std::span<const ByteRun> pieces, const Payload& from) {
  Addresses addresses{};
  const Mask lanes = spread_over_lanes(to, pieces, addresses);
  if (step.data_flow() != nullptr && lanes != 0)
    step.data_flow()->store(step, step.place(instruction).with(lanes), to, addresses, from);
}

}  // namespace warpschool::sim
