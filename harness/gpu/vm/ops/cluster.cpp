// A cluster's barrier, and the addresses of shared memory, in this block or in another.
#include <utility>

#include "gpu/vm/ops/ops.h"
#include "gpu/vm/step.h"

namespace warpschool::sim {
namespace {

void tell_of_cluster(const Step& step, I instruction, PhaseEvent::Kind kind) {
  step.machine().notify(&Observer::on_phase,
                        PhaseEvent{step.place(instruction), kind, step.block().at_rank(0),
                                   PhaseEvent::kClusterBarrier});
}

// Threads that have exited count as arrived.
void end_phase_if_complete(const Step& step, I instruction) {
  Block& own = step.block();
  for (unsigned rank = 0; Block* block = own.at_rank(rank); ++rank) {
    for (const Warp& warp : block->warps) {
      if ((warp.alive & ~block->agents().warps[warp.index].at_cluster_barrier) != 0) return;
    }
  }
  for (unsigned rank = 0; Block* block = own.at_rank(rank); ++rank) {
    for (WarpAgents& warp : block->agents().warps)
      warp.past_cluster_barrier |= std::exchange(warp.at_cluster_barrier, 0);
  }
  tell_of_cluster(step, instruction, PhaseEvent::kEnd);
}

void run_cluster_arrive(Step& step, I instruction) {
  tell_of_cluster(step, instruction,
                  instruction.ordering.releases ? PhaseEvent::kArrive : PhaseEvent::kRelaxedArrive);
  step.agents().at_cluster_barrier |= step.lanes;
  ++step.grid().changes;
  end_phase_if_complete(step, instruction);
}

void run_cluster_wait(Step& step, I instruction) {
  Mask& past = step.agents().past_cluster_barrier;
  if ((step.lanes & ~past) != 0) end_phase_if_complete(step, instruction);
  if ((step.lanes & ~past) != 0) {
    tell_of_cluster(step, instruction, PhaseEvent::kFail);
    step.note_failed_wait(instruction, Awaited::kCluster);
    step.split.state = WarpSplit::kYielded;
    return;
  }
  past &= ~step.lanes;
  tell_of_cluster(step, instruction, PhaseEvent::kPass);
  ++step.split.pc;
}

// Sets the result to change(place), for the shared memory at the first input.
template <class Change>
void map_addresses(Step& step, I instruction, Change change) {
  const Operand& result = instruction.operands[0];
  const Operand& given = instruction.input(0);
  for (const unsigned lane : each(step.lanes)) {
    Address address = step.frame.get(given, lane);
    if (instruction.space == ptx::Space::kShared)
      address = kSharedWindow | (address & low_bits(32));
    const Taint taint = step.frame.taint(given, lane);
    step.frame.set(result, lane, change(locate_shared(step.block(), address), lane));
    step.frame.set_taint(result, lane, taint);
  }
  if (step.frame.graph == nullptr) return;
  step.frame.set_producer(
      result, step.lanes,
      step.frame.graph->merge(step.frame.producer(given),
                              step.frame.producer(instruction.operands.back())));
}

void run_mapa(Step& step, I instruction) {
  map_addresses(step, instruction, [&](SharedPlace place, unsigned lane) {
    const auto rank = static_cast<U32>(
        std::min<U64>(step.frame.get(instruction.input(1), lane), kLargestCluster));
    if (rank != step.block().rank &&
        SharedPlace{&step.block(), place.address}.allocation() != nullptr) {
      const U32 variable = shared_variable_at(place.address);
      place.address +=
          U64{step.machine().program.remote_variable_number(variable, rank) - variable} *
          kSharedSpacing;
    }
    return place.address - (instruction.space == ptx::Space::kShared ? kSharedWindow : 0);
  });
}

void run_getctarank(Step& step, I instruction) {
  map_addresses(step, instruction, [](SharedPlace place, unsigned /*lane*/) {
    return place.owner == nullptr ? kLargestCluster : place.owner->rank;
  });
}

// See KernelFacts::has_bare_addresses. It leaves a generic address, or another block's, as it is.
U64 as_program_sees(const Step& step, U64 address) {
  const std::vector<SharedVariable>& variables = step.machine().program.shared_variables();
  const U64 number = address / kSharedSpacing;
  const bool is_bare = step.grid().facts().has_bare_addresses && number < variables.size() &&
                       variables[number].original == 0;
  return is_bare ? address % kSharedSpacing : address;
}

// Inputs: an address, and what takes it into the generic window or out of it.
void run_convert_shared(Step& step, I instruction) {
  const Operand& result = instruction.operands[0];
  const Operand& given = instruction.input(0);
  for (const unsigned lane : each(step.lanes)) {
    U64 address = step.frame.get(given, lane) + step.frame.get(instruction.input(1), lane);
    if (address - kSharedWindow < kSharedSpacing / 2)
      address = locate_shared(step.block(), address).address;
    const Taint taint = step.frame.taint(given, lane);
    step.frame.set(result, lane, as_program_sees(step, address));
    step.frame.set_taint(result, lane, taint);
  }
  if (step.frame.graph != nullptr)
    step.frame.set_producer(result, step.lanes, step.frame.producer(given));
}

void run_shared_address(Step& step, I instruction) {
  const U64 address = as_program_sees(
      step, instruction.offset +
                step.grid().facts().shared_offset(instruction.index<SharedVariableId>()));
  for (const unsigned lane : each(step.lanes))
    step.frame.set(instruction.operands[0], lane, address);
  step.frame.define(instruction.operands[0], step.lanes);
}

}  // namespace

Definitions cluster_definitions() {
  using enum Opcode;
  return {{kClusterArrive, run_cluster_arrive},
          {kClusterWait, run_cluster_wait},
          {kMapa, run_mapa},
          {kGetctarank, run_getctarank},
          {kConvertShared, run_convert_shared},
          {kSharedAddress, run_shared_address}};
}

}  // namespace warpschool::sim
