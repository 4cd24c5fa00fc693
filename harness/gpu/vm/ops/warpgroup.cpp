// wgmma, by the PTX ISA manual's "Asynchronous Warpgroup Level Matrix Multiply-Accumulate".
//
// Each of the four warps works out its own 16 rows when it reaches the instruction. Its
// accumulators then count as undefined until it has waited for their group, wherever a debug build
// has copied them meanwhile. A wait ends only once all four warps have committed that group.
#include <algorithm>

#include "gpu/ptx/unsupported.h"
#include "gpu/vm/agent_access.h"
#include "gpu/vm/ops/tensor_box.h"
#include "gpu/vm/ops/tensor_core.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

constexpr unsigned kRowsOfAWarp = 16;
constexpr unsigned kCoreRows = 8;  // a core matrix is 8 rows of one piece
// Barriers 0 to 15 are the program's.
constexpr unsigned kFirstWarpgroupBarrier = kBarrierCount;

unsigned warpgroup_of(const Step& step) { return step.warp.index / kWarpsInWarpgroup; }

// The manual's "Matrix Descriptor Format". Its addresses and offsets leave out four zero bits.
struct Descriptor {
  explicit Descriptor(U64 bits)
      : start((bits & low_bits(14)) << 4U),
        leading((bits >> 16U & low_bits(14)) << 4U),
        stride((bits >> 32U & low_bits(14)) << 4U),
        swizzle(std::array{0U, 128U, 64U, 32U}[bits >> 62U]) {
    if (swizzle != 0 && (bits >> 49U & 7U) != 0)
      throw Unsupported("a wgmma descriptor with a base offset");
  }

  // Of the piece that is `along` pieces into row `row`. A row runs along K.
  [[nodiscard]] U64 piece(unsigned row, unsigned along) const {
    const U64 row_start =
        row / kCoreRows * stride + U64{row % kCoreRows} * std::max(swizzle, kPieceBytes);
    return swizzled(start + row_start + along * (swizzle == 0 ? leading : kPieceBytes), swizzle);
  }

  // The same where a row runs along M or N, and is row `k`.
  [[nodiscard]] U64 transposed_piece(unsigned k, unsigned along) const {
    if (swizzle == 0)
      return start + k / kCoreRows * leading + U64{k % kCoreRows} * kPieceBytes + along * stride;
    const unsigned in_span = swizzle / kPieceBytes;
    return swizzled(start + k / kCoreRows * stride + U64{k % kCoreRows} * swizzle +
                        along / in_span * leading + U64{along % in_span} * kPieceBytes,
                    swizzle);
  }

  U64 start;
  U64 leading;
  U64 stride;
  unsigned swizzle;
};

class Product {
 public:
  Product(Step& step, I instruction)
      : step_(step),
        instruction_(instruction),
        form_(std::get<WarpgroupForm>(instruction.form)),
        sums_(step.frame, std::span(instruction.operands).first(instruction.results)) {
    TaskId& task =
        step.block().agents().products[{warpgroup_of(step), step.agents().products_committed}];
    if (task == 0) task = ++step.machine().tasks_started;
    task_ = task;
  }

  // Inputs: B's descriptor, whether to add to D, A's descriptor or its four registers, and D.
  void run() {
    Matrix a(kRowsOfAWarp, form_.k(), form_.a);
    Matrix b(form_.k(), form_.n, form_.b);
    if (form_.has_a_in_registers) {
      const Slots slots(step_.frame,
                        std::span(instruction_.operands).subspan(instruction_.results + 2, 4));
      a = read_fragment(slots, Fragment({kRowsOfAWarp, 8, static_cast<std::uint16_t>(form_.k())},
                                        Fragment::kA, form_.a));
    } else if (!read_shared(instruction_.input(2), Fragment::kA, a)) {
      return;
    }
    if (!read_shared(instruction_.input(0), Fragment::kB, b)) return;
    for (double& value : std::span(a.values).first(form_.negates ? a.values.size() : 0))
      value = -value;
    report_undefined(step_, instruction_, instruction_.input(1), Use::kBranch);
    Matrix sums(kRowsOfAWarp, form_.n, instruction_.type);
    if (step_.frame.mask(instruction_.input(1)) != 0) {
      read_sums(sums);
    } else {
      for (const Operand& reg : std::span(instruction_.operands).first(instruction_.results))
        step_.frame.set_producer(reg, kAllLanes, {});
    }
    multiply_accumulate(step_, instruction_, a, b, sums);
    follow_across_lanes(step_, instruction_, FlowNode::kTensor, loaded_);
    write_sums(sums);
  }

 private:
  static std::size_t cell_of(const Matrix& sums, unsigned lane, unsigned slot) {
    return sums.at(lane / 4 + slot / 2 % 2 * 8, slot / 4 * 8 + lane % 4 * 2 + slot % 2);
  }

  // Returns false if it faults.
  bool read_shared(const Operand& operand, Fragment::Role role, Matrix& into) {
    report_undefined(step_, instruction_, operand, Use::kAddress);
    const Descriptor descriptor(step_.frame.get(operand, 0));
    const bool is_a = role == Fragment::kA;
    const bool is_transposed = is_a ? form_.transposes_a : form_.transposes_b;
    const unsigned first = is_a ? step_.warp.index % kWarpsInWarpgroup * kRowsOfAWarp : 0;
    const unsigned width = is_a ? kRowsOfAWarp : form_.n;  // along M or N
    const unsigned bytes = into.type.bytes();
    const unsigned in_piece = kPieceBytes / bytes;
    const unsigned rows = is_transposed ? form_.k() : width;
    const unsigned in_row = (is_transposed ? width : form_.k()) / in_piece;

    const U64 window =
        locate_shared(step_.block(), kSharedWindow + descriptor.start).address - descriptor.start;
    AgentPieces side;
    for (unsigned i = 0; i < rows * in_row; ++i) {
      const U64 offset =
          is_transposed ? descriptor.transposed_piece(i / in_row, first / in_piece + i % in_row)
                        : descriptor.piece(first + i / in_row, i % in_row);
      side.pieces.push_back({window + offset, kPieceBytes});
    }
    if (!resolve(step_, instruction_, &step_.block(), AccessKind::kLoad, side)) return false;
    announce(step_, instruction_, task_, AccessKind::kLoad, side, descriptor.swizzle);
    const bool rows_are_its_own = is_a != is_transposed;
    for (unsigned i = 0; i < side.pieces.size(); ++i) {
      const U64 offset = side.pieces[i].offset;
      const Taint taint =
          taint_in(step_.place(instruction_), *side.allocation, offset, kPieceBytes);
      for (unsigned e = 0, along = i % in_row * in_piece; e < in_piece; ++e, ++along) {
        U64 bits = 0;
        copy_small(&bits, side.allocation->bytes + offset + std::size_t{e} * bytes, bytes);
        into.set(rows_are_its_own ? into.at(i / in_row, along) : into.at(along, i / in_row), bits,
                 {static_cast<std::uint16_t>(taint.bytes >> (e * bytes) & low_bits(bytes)),
                  taint.origin});
      }
    }
    for (std::size_t i = 0; step_.data_flow() != nullptr && i < side.pieces.size();
         i += kWarpSize) {
      Payload values(kPieceBytes);
      follow_read(step_, instruction_, *side.allocation,
                  std::span(side.pieces)
                      .subspan(i, std::min<std::size_t>(kWarpSize, side.pieces.size() - i)),
                  values);
      loaded_.insert(loaded_.end(), values.producers.begin(), values.producers.end());
    }
    return true;
  }

  // One product may take over the accumulators of another that is still in flight.
  void read_sums(Matrix& sums) const {
    const Origins& origins = step_.machine().origins;
    for (unsigned slot = 0; slot < sums_.count(); ++slot) {
      for (const unsigned lane : each(kAllLanes)) {
        const Taint taint = sums_.taint(lane, slot);
        sums.set(cell_of(sums, lane, slot), sums_.get(lane, slot),
                 origins[taint.origin].is_only_pending() ? Taint{} : taint);
      }
    }
  }

  void write_sums(const Matrix& sums) const {
    const Origin origin{.kind = Origin::kPendingProduct,
                        .group = static_cast<std::uint8_t>(step_.agents().products_committed)};
    const Taint pending =
        new_taint(step_.place(instruction_), origin, low_bits(instruction_.type.bytes()));
    for (unsigned slot = 0; slot < sums_.count(); ++slot) {
      for (const unsigned lane : each(kAllLanes)) {
        const std::size_t at = cell_of(sums, lane, slot);
        sums_.set(lane, slot, encode_sum(instruction_, sums.values[at]),
                  sums.taint(at).bytes != 0 ? sums.taint(at) : pending);
      }
    }
  }

  Step& step_;
  I instruction_;
  WarpgroupForm form_;
  Slots sums_;
  TaskId task_ = 0;
  std::vector<Producer> loaded_;
};

void run_warpgroup_product(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  if (!step.agents().has_fenced)
    step.machine().notify(&Observer::on_unfenced_product, step.place(instruction));
  step.tally(instruction, Tally::kTensorOperation);
  step.tally(instruction, Tally::kWarpgroupProduct);
  Product(step, instruction).run();
}

void run_warpgroup_fence(Step& step, I /*instruction*/) { step.agents().has_fenced = true; }

// The four warps meet as at a barrier that each arrives at here, and leaves at its wait.
void run_warpgroup_commit(Step& step, I instruction) {
  if (!has_whole_warp(step, instruction)) return;
  ++step.agents().products_committed;
  ++step.grid().changes;
  step.machine().notify(&Observer::on_barrier_arrive, step.place(instruction).with(1),
                        kFirstWarpgroupBarrier + warpgroup_of(step));
}

// Of the groups before `end`.
void define_accumulators(const Step& step, U64 end) {
  constexpr std::uint8_t kMostInFlight = 64;
  const auto has_arrived = [&](OriginId id) {
    const Origin& origin = step.machine().origins[id];
    return origin.is_only_pending() &&
           static_cast<std::uint8_t>(origin.group - end) >= kMostInFlight;
  };
  for (Frame* frame = &step.frame; frame != nullptr; frame = frame->caller)
    frame->define_if(has_arrived);
}

void run_warpgroup_wait(Step& step, I instruction) {
  WarpAgents& own = step.agents();
  BlockAgents& block = step.block().agents();
  const U64 end = own.products_committed -
                  std::min(own.products_committed, step.frame.get(instruction.input(0), 0));
  const auto group =
      std::span(block.warps)
          .subspan(std::size_t{warpgroup_of(step)} * kWarpsInWarpgroup, kWarpsInWarpgroup);
  if (std::ranges::any_of(group,
                          [&](const WarpAgents& warp) { return warp.products_committed < end; })) {
    step.note_failed_wait(instruction, Awaited::kWarpgroup);
    step.split.state = WarpSplit::kYielded;
    return;
  }
  ++step.split.pc;
  if (own.products_awaited >= end) return;
  const Place place = step.place(instruction).with(1);
  step.machine().notify(&Observer::on_barrier_leave, place,
                        kFirstWarpgroupBarrier + warpgroup_of(step));
  while (own.products_awaited < end) {
    const U64 number = own.products_awaited++;
    const auto task = block.products.find({warpgroup_of(step), number});
    if (task == block.products.end()) continue;
    step.machine().notify(&Observer::on_task_awaited, place, task->second, true);
    if (std::ranges::all_of(group,
                            [&](const WarpAgents& warp) { return warp.products_awaited > number; }))
      block.products.erase(task);
  }
  if (step.machine().config.checks) define_accumulators(step, end);
}

// A warp that asks for more than its block can ever give back waits for good.
void run_setmaxnreg(Step& step, I instruction) {
  step.agents().registers = step.frame.get(instruction.input(0), 0);
  U64 asked = 0;
  for (const WarpAgents& warp : step.block().agents().warps)
    asked += U64{warp.registers} * kWarpSize;
  if (asked <= step.machine().card().registers_per_multiprocessor) return;
  step.machine().notify(&Observer::on_abort,
                        Abort{step.place(instruction), Abort::kTooManyRegisters});
  step.kill(step.lanes, DeviceError::kTrap);
}

}  // namespace

Definitions warpgroup_definitions() {
  using enum Opcode;
  return {{kWgmma, run_warpgroup_product},
          {kWgmmaFence, run_warpgroup_fence},
          {kWgmmaCommit, run_warpgroup_commit},
          {kWgmmaWait, run_warpgroup_wait},
          {kSetmaxnreg, run_setmaxnreg}};
}

}  // namespace warpschool::sim
