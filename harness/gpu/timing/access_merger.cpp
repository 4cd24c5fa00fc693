// An access may merge with those that go through the same register, if nothing between them stops
// ptxas from bringing them together.
#include "gpu/timing/access_merger.h"

namespace warpschool::sim {
namespace {

bool is_plain_shared_access(const Instruction& instruction) {
  return instruction.space == ptx::Space::kShared && !instruction.guarded &&
         !instruction.ordering.is_volatile && !instruction.ordering.atomic &&
         (instruction.opcode == Opcode::kLd || instruction.opcode == Opcode::kSt);
}

bool is_same_register(const Operand& a, const Operand& b) {
  return a.bank == b.bank && a.row == b.row;
}

bool has_same_direction(const Instruction& a, const Instruction& b) {
  return (a.results == 0) == (b.results == 0);
}

// Whether ptxas could move `access` across `other`.
bool may_cross(const Instruction& access, const Instruction& other) {
  for (std::size_t i = 0; i < other.results; ++i) {
    if (is_same_register(other.operands[i], access.operands.back())) return false;
  }
  if (is_plain_shared_access(other)) return has_same_direction(access, other);
  return other.flow() == Flow::kCompute || other.space == ptx::Space::kGlobal ||
         other.space == ptx::Space::kParam;
}

std::set<std::uint64_t> neighbouring_offsets(const Code& code, const Instruction& access) {
  const Instruction* first = &access;
  while (first != code.instructions.data() && !first->is_join_point && may_cross(access, first[-1]))
    --first;
  std::set<std::uint64_t> offsets;
  const Instruction* end = code.instructions.data() + code.instructions.size();
  for (const Instruction* other = first; other != end; ++other) {
    if (other > &access && (other->is_join_point || !may_cross(access, *other))) break;
    if (is_plain_shared_access(*other) && other->size == access.size &&
        is_same_register(other->operands.back(), access.operands.back())) {
      offsets.insert(other->offset);
    }
  }
  return offsets;
}

}  // namespace

unsigned AccessMerger::merged_size(const Access& access) {
  const Instruction& instruction = *access.place.instruction;
  if (access.size < sizeof(float) || !is_plain_shared_access(instruction)) return access.size;
  const auto [entry, is_new] = neighbours_.try_emplace(&instruction);
  if (is_new) entry->second = neighbouring_offsets(*access.place.frame->code, instruction);
  for (unsigned width = 4 * sizeof(float); width > access.size; width /= 2) {
    const std::uint64_t within = access.offset(first_lane(access.place.lanes)) % width;
    bool merges = true;
    for (unsigned part = 0; part < width; part += access.size) {
      merges = merges && entry->second.contains(instruction.offset - within + part);
    }
    for (const unsigned lane : each(access.place.lanes)) {
      merges = merges && access.offset(lane) % width == within;
    }
    if (merges) return within == 0 ? width : 0;
  }
  return access.size;
}

}  // namespace warpschool::sim
