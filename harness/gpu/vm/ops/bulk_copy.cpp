// The copy engine, which NVIDIA calls the tensor memory accelerator: bulk copies, tensor copies,
// their reducing forms, and asynchronous stores to another block.
//
// What it refuses, and what it does at a tensor's edges, is as an H100 was seen to do.
#include <algorithm>
#include <utility>

#include "gpu/ptx/unsupported.h"
#include "gpu/vm/agent_access.h"
#include "gpu/vm/data_flow.h"
#include "gpu/vm/ops/floats.h"
#include "gpu/vm/ops/mbarrier.h"
#include "gpu/vm/ops/tensor_box.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

constexpr unsigned kBoxAlignment = 128;
constexpr std::uint16_t kFillingNan = 0x7ff7;  // in each half of a word

// By TensorMap::Element.
constexpr auto kElementTypes = std::to_array<Type>({{Type::kUnsigned, 8},
                                                    {Type::kUnsigned, 16},
                                                    kU32,
                                                    kS32,
                                                    {Type::kUnsigned, 64},
                                                    kS64,
                                                    kF16,
                                                    kF32,
                                                    kF64,
                                                    {Type::kBfloat, 16}});

// The two ends' pieces go in pairs. A source's piece may be short, and then the rest is filled.
struct Route {
  AgentPieces from;
  AgentPieces to;
  std::optional<unsigned> swizzle;
  Type element;
  std::uint16_t filling = 0;
};

void reduce_into(std::uint8_t* to, const std::uint8_t* from, unsigned size, Opcode opcode,
                 Type type, bool is_global) {
  if (type.is_float() && opcode != Opcode::kAtomAdd)
    throw Unsupported("a bulk reduction of floats other than a sum");
  const Instruction atomic{.opcode = opcode, .type = type};
  for (unsigned at = 0; at < size; at += type.bytes()) {
    U64 old = 0;
    U64 operand = 0;
    copy_small(&old, to + at, type.bytes());
    copy_small(&operand, from + at, type.bytes());
    const U64 result = atomic_result(atomic, old, type.extend(operand), 0, is_global);
    copy_small(to + at, &result, type.bytes());
  }
}

// One thread's copy.
class BulkCopy {
 public:
  BulkCopy(const Step& step, I instruction, unsigned lane)
      : step_{step.warp, step.frame, step.split, bit(lane)},
        instruction_(instruction),
        form_(std::get<BulkForm>(instruction.form)),
        lane_(lane) {}

  void run() {
    for (const Operand& operand : instruction_.operands)
      report_undefined(step_, instruction_, operand, Use::kAddress);
    const SharedPlace target = place_at(BulkForm::kTarget, form_.to_shared);
    const SharedPlace source = place_at(BulkForm::kSource, form_.from_shared);
    std::optional<Route> route = instruction_.opcode == Opcode::kTensorCopy
                                     ? route_of_box(target, source)
                                     : straight_route(target, source);
    if (!route || !resolve(step_, instruction_, source.owner, AccessKind::kLoad, route->from))
      return;
    if (!form_.multicasts) return deliver(*route, target.owner, true);
    const Mask ranks = input(BulkForm::kRanks);
    for (const unsigned rank : each(ranks))
      deliver(*route, step_.block().at_rank(rank), rank == first_lane(ranks));
  }

 private:
  [[nodiscard]] U64 input(unsigned which) const {
    return step_.frame.get(instruction_.input(which), lane_);
  }

  [[nodiscard]] SharedPlace place_at(BulkForm::Input which, bool is_shared) const {
    if (!is_shared) return {&step_.block(), input(which)};
    return locate_shared(step_.block(), kSharedWindow | (input(which) & low_bits(32)));
  }

  std::nullopt_t refuse(Abort::Reason reason) {
    step_.machine().notify(&Observer::on_abort, Abort{step_.place(instruction_), reason});
    step_.kill(step_.lanes, DeviceError::kIllegalInstruction);
    return std::nullopt;
  }

  bool is_aligned(SharedPlace place, unsigned alignment, AccessKind kind) {
    const Allocation* allocation = is_shared_address(place.address)
                                       ? place.allocation()
                                       : step_.machine().memory.nearest(place.address);
    if (place.address % alignment == 0) return true;
    step_.machine().notify(&Observer::on_fault,
                           Fault{step_.place(instruction_),
                                 allocation == nullptr ? Fault::kNowhere : Fault::kMisaligned, kind,
                                 place.address, alignment, allocation});
    step_.kill(step_.lanes, DeviceError::kMisalignedAddress);
    return false;
  }

  std::optional<Route> straight_route(SharedPlace target, SharedPlace source) {
    // One end is shared memory, which a longer copy overruns just as well.
    const U64 bytes = std::min<U64>(input(BulkForm::kBytes), kSharedSpacing / 2);
    if (bytes % kPieceBytes != 0) return refuse(Abort::kOddBulkSize);
    if (!is_aligned(target, kPieceBytes, AccessKind::kStore) ||
        !is_aligned(source, kPieceBytes, AccessKind::kLoad))
      return std::nullopt;
    Route route{.element = instruction_.type};
    for (U64 at = 0; at < bytes; at += kPieceBytes) {
      route.from.pieces.push_back({source.address + at, kPieceBytes});
      route.to.pieces.push_back({target.address + at, kPieceBytes});
    }
    return route;
  }

  [[nodiscard]] std::optional<TensorMap> map_at(Address address) const {
    constexpr unsigned kMapAlignment = 64;
    Allocation* holder = step_.grid().parameters.holds(address, 1)
                             ? &step_.grid().parameters
                             : step_.machine().memory.find(address);
    if (holder == nullptr || !holder->holds(address, sizeof(TensorMap)) ||
        (address - holder->base) % kMapAlignment != 0)
      return std::nullopt;
    if (holder->kind != Allocation::kParameters)
      step_.machine().prepare(*holder, address - holder->base, sizeof(TensorMap), false);
    TensorMap map;
    std::memcpy(&map, holder->bytes + (address - holder->base), sizeof map);
    return is_usable(map) ? std::optional(map) : std::nullopt;
  }

  std::optional<Route> route_of_box(SharedPlace target, SharedPlace source) {
    const bool loads = form_.to_shared;
    const SharedPlace tile = loads ? target : source;
    const std::optional<TensorMap> map = map_at((loads ? source : target).address);
    std::vector<S64> corner;
    for (unsigned i = BulkForm::kCoordinates; i < instruction_.inputs(); ++i)
      corner.push_back(static_cast<S64>(input(i)));
    if (!map || map->dimensions != corner.size()) return refuse(Abort::kNoTensorMap);
    if (!loads && std::ranges::min(corner) < 0) return refuse(Abort::kBoxBeforeStart);
    if (corner[0] * map->element_bytes() % kPieceBytes != 0) return refuse(Abort::kMisalignedBox);
    if (!is_aligned(tile, kBoxAlignment, loads ? AccessKind::kStore : AccessKind::kLoad))
      return std::nullopt;
    Route route{.swizzle = map->swizzle, .element = kElementTypes[map->element]};
    if (map->fills_with_nan != 0) route.filling = kFillingNan;
    for (const BoxPiece& piece : pieces_of_box(*map, corner, tile.address)) {
      // A store is clipped only to whole pieces.
      if (!loads && piece.inside == 0) continue;
      (loads ? route.to : route.from).pieces.push_back({piece.in_shared, kPieceBytes});
      (loads ? route.from : route.to)
          .pieces.push_back({piece.in_tensor, loads ? piece.inside : kPieceBytes});
    }
    return route;
  }

  // A multicast reads its source once, for its first target.
  void deliver(Route route, Block* receiver, bool reads_source) {
    const AccessKind kind = form_.reduction ? AccessKind::kUpdate : AccessKind::kStore;
    if (!resolve(step_, instruction_, receiver, kind, route.to)) return;
    const TaskId task = ++step_.machine().tasks_started;
    const U64 bytes = route.to.pieces.size() * kPieceBytes;
    if (reads_source)
      announce(step_, instruction_, task, AccessKind::kLoad, route.from, route.swizzle);
    announce(step_, instruction_, task, kind, route.to, route.swizzle);
    for (std::size_t i = 0; i < route.to.pieces.size(); ++i)
      move_piece(route, route.from.pieces[i], route.to.pieces[i].offset);
    if (step_.data_flow() != nullptr) follow(route);
    step_.tally(instruction_, Tally::kBulkCopyBytes, bytes);
    if (!form_.to_shared)
      return step_.agents().copies.push_back({task, lane_, step_.agents().copy_groups[lane_]});
    SharedPlace barrier = place_at(BulkForm::kMbarrier, true);
    if (form_.multicasts) barrier.owner = receiver;
    report_to_mbarrier(step_.place(instruction_), barrier, task, bytes);
  }

  void move_piece(const Route& route, ByteRun from, U64 to) {
    std::array<std::uint16_t, kPieceBytes / 2> bytes{};
    bytes.fill(route.filling);
    Taint taint;
    if (from.size != 0) {
      const Allocation& source = *route.from.allocation;
      std::memcpy(bytes.data(), source.bytes + from.offset, from.size);
      taint = taint_in(step_.place(instruction_), source, from.offset, from.size);
    }
    Allocation& target = *route.to.allocation;
    if (form_.reduction) {
      if (taint.bytes == 0) taint = taint_in(step_.place(instruction_), target, to, kPieceBytes);
      reduce_into(target.bytes + to, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                  kPieceBytes, *form_.reduction, route.element, !target.is_shared());
    } else {
      std::memcpy(target.bytes + to, bytes.data(), kPieceBytes);
    }
    target.definedness.write(to, kPieceBytes,
                             taint_to_store(step_, step_.place(instruction_), target, taint));
  }

  void follow(const Route& route) {
    for (std::size_t first = 0; first < route.to.pieces.size(); first += kWarpSize) {
      const std::size_t count = std::min<std::size_t>(kWarpSize, route.to.pieces.size() - first);
      const auto targets = std::span(route.to.pieces).subspan(first, count);
      Payload values(kPieceBytes);
      if (route.from.allocation != nullptr)
        follow_read(step_, instruction_, *route.from.allocation,
                    std::span(route.from.pieces).subspan(first, count), values);
      if (form_.reduction) follow_read(step_, instruction_, *route.to.allocation, targets, values);
      follow_write(step_, instruction_, *route.to.allocation, targets, values);
    }
  }

  Step step_;
  I instruction_;
  BulkForm form_;
  unsigned lane_;
};

void run_bulk_copy(Step& step, I instruction) {
  for (const unsigned lane : each(step.lanes)) BulkCopy(step, instruction, lane).run();
}

void run_bulk_commit(Step& step, I /*instruction*/) {
  for (const unsigned lane : each(step.lanes)) ++step.agents().copy_groups[lane];
}

void run_bulk_wait(Step& step, I instruction) {
  const bool is_to_the_end = instruction.opcode == Opcode::kBulkWait;
  WarpAgents& agents = step.agents();
  std::erase_if(agents.copies, [&](GroupedCopy& copy) {
    if (!has(step.lanes, copy.lane) || agents.copy_groups[copy.lane] - copy.group <=
                                           step.frame.get(instruction.input(0), copy.lane))
      return false;
    if (!std::exchange(copy.has_read, true) || is_to_the_end)
      step.machine().notify(&Observer::on_task_awaited,
                            step.place(instruction).with(bit(copy.lane)), copy.task, is_to_the_end);
    return is_to_the_end;
  });
}

// Inputs: the address, the mbarrier's, and the values.
void run_async_store(Step& step, I instruction) {
  const std::optional<Opcode> reduction = std::get<BulkForm>(instruction.form).reduction;
  const AccessKind kind = reduction ? AccessKind::kUpdate : AccessKind::kStore;
  const Addresses targets =
      addresses_of(step, instruction, instruction.input(0), instruction.space, 0);
  const Addresses barriers =
      addresses_of(step, instruction, instruction.input(1), instruction.space, 0);
  Payload values(instruction.size);
  values.gather(step.frame, std::span(instruction.operands).subspan(2), step.lanes);
  for (const unsigned lane : each(step.lanes)) {
    Step own{step.warp, step.frame, step.split, bit(lane)};
    const SharedPlace target = locate_shared(step.block(), targets[lane]);
    if (target.address % values.size != 0) {
      store(own, instruction, targets, values);  // which refuses it
      continue;
    }
    AgentPieces side{.pieces = {{target.address, values.size}}};
    if (!resolve(own, instruction, target.owner, kind, side)) continue;
    const TaskId task = ++step.machine().tasks_started;
    announce(own, instruction, task, kind, side, std::nullopt);
    Allocation& memory = *side.allocation;
    const U64 offset = side.pieces[0].offset;
    if (reduction) {
      reduce_into(memory.bytes + offset, values.of(lane), values.size, *reduction, instruction.type,
                  false);
    } else {
      std::memcpy(memory.bytes + offset, values.of(lane), values.size);
      memory.definedness.write(offset, values.size, values.taint(lane));
    }
    PerLane<ByteRun> by_lane{};
    by_lane[lane] = side.pieces[0];
    follow_write(own, instruction, memory, by_lane, values);
    report_to_mbarrier(own.place(instruction), locate_shared(step.block(), barriers[lane]), task,
                       values.size);
  }
}

void run_proxy_fence(Step& step, I instruction) {
  if (instruction.space != ptx::Space::kGlobal)
    step.machine().notify(&Observer::on_proxy_fence, step.place(instruction));
}

}  // namespace

Definitions bulk_definitions() {
  using enum Opcode;
  return {{kBulkCopy, run_bulk_copy},     {kTensorCopy, run_bulk_copy},
          {kBulkCommit, run_bulk_commit}, {kBulkWait, run_bulk_wait},
          {kBulkWaitRead, run_bulk_wait}, {kStAsync, run_async_store},
          {kProxyFence, run_proxy_fence}};
}

}  // namespace warpschool::sim
