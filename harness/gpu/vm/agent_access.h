// How an agent reaches memory: many pieces of one allocation at a time.
#pragma once

#include <span>
#include <vector>

#include "gpu/vm/access.h"

namespace warpschool::sim {

// Pieces of at most 16 bytes, each of which starts on a multiple of its size.
struct AgentPieces {
  Allocation* allocation = nullptr;
  std::vector<ByteRun> pieces;  // by address until they are resolved, and then by offset
};

// Finds the allocation, and turns addresses into offsets. A shared address is one of `owner`'s.
// Returns false, with the observers told and the threads ended, if some piece is outside it.
bool resolve(Step& step, const Instruction& instruction, Block* owner, AccessKind kind,
             AgentPieces& side);

// Tells the pagers and the observers.
void announce(const Step& step, const Instruction& instruction, TaskId task, AccessKind kind,
              const AgentPieces& side, std::optional<unsigned> swizzle);

// If data is followed: the producers of up to 32 pieces, as if a warp had loaded one in each lane.
void follow_read(const Step& step, const Instruction& instruction, Allocation& from,
                 std::span<const ByteRun> pieces, Payload& into);
void follow_write(const Step& step, const Instruction& instruction, Allocation& to,
                  std::span<const ByteRun> pieces, const Payload& from);

}  // namespace warpschool::sim
