// The nodes of a kernel's instructions.
//
// A result does not depend on an operand that cannot change it: one that is multiplied by zero,
// taken from itself, or not selected.
#include "gpu/vm/data_flow.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

// An index into DependenceGraph::launches, kept on a grid and on its operation.
struct LaunchNumber {
  std::optional<std::uint32_t> value;
};

bool only_moves(Opcode opcode) {
  return opcode == Opcode::kMov || opcode == Opcode::kPack || opcode == Opcode::kUnpack;
}

bool multiplies(Opcode opcode) {
  using enum Opcode;
  return opcode == kMulFloat || opcode == kFma || opcode == kMulLo || opcode == kMulWide ||
         opcode == kMadLo || opcode == kMadWide || opcode == kAnd;
}

bool subtracts(Opcode opcode) {
  return opcode == Opcode::kSub || opcode == Opcode::kSubFloat || opcode == Opcode::kXor;
}

bool is_constant_zero(const Step& step, const Operand& operand) {
  if (step.frame.producer(operand).in(step.lanes).lanes != 0) return false;
  for (const unsigned lane : each(step.lanes)) {
    if (step.frame.get(operand, lane) != 0) return false;
  }
  return true;
}

// The lanes in which an input can change the result.
Mask lanes_that_matter(const Step& step, const Instruction& instruction, std::size_t input) {
  if (input > 1 || instruction.inputs() < 2) return step.lanes;
  const Operand& own = instruction.input(input);
  const Operand& other = instruction.input(1 - input);
  if (multiplies(instruction.opcode) && is_constant_zero(step, other)) return 0;
  if (subtracts(instruction.opcode) && own.bank == other.bank && own.row == other.row) return 0;
  if (instruction.opcode != Opcode::kSelp) return step.lanes;
  const Mask first = step.frame.mask(instruction.input(2));
  return step.lanes & (input == 0 ? first : ~first);
}

// An access is followed word by word, but for one of eight bytes, which is usually one number.
unsigned part_size(const Payload& payload) {
  return payload.size == Payload::kLargest ? kWordBytes : payload.size;
}

FlowNode::Feature feature_of(Opcode opcode) {
  if (opcode == Opcode::kWgmma) return FlowNode::kWarpgroupProduct;
  if (opcode == Opcode::kLdmatrix) return FlowNode::kMatrixLoad;
  return opcode == Opcode::kBulkCopy || opcode == Opcode::kTensorCopy ? FlowNode::kBulkCopy
                                                                      : FlowNode::kNone;
}

FlowNode access_node(FlowNode::Kind kind, const Place& place, const Allocation& allocation,
                     const Payload& payload) {
  return {kind, allocation.kind, static_cast<std::uint8_t>(part_size(payload)),
          static_cast<std::uint8_t>(payload.size),
          allocation.is_remote_to(place.block()) ? FlowNode::kRemote : FlowNode::kNone};
}

// Calls visit(frame, offset, lanes) for each set of lanes whose pointers name the same variable.
template <class Visit>
void for_each_local(const Step& step, Mask lanes, const Addresses& addresses, Visit visit) {
  while (lanes != 0) {
    const LocalAddress first = LocalAddress::decode(addresses[first_lane(lanes)]);
    Mask alike = 0;
    for (const unsigned lane : each(lanes)) {
      const LocalAddress address = LocalAddress::decode(addresses[lane]);
      if (address.depth == first.depth && address.offset == first.offset) alike |= bit(lane);
    }
    Frame* frame = &step.frame;
    while (frame->depth > first.depth) frame = frame->caller;
    visit(*frame, first.offset, alike);
    lanes &= ~alike;
  }
}

}  // namespace

void DataFlow::start() {
  machine_.data_flow = this;
  machine_.frames.follow_into(graph);
  machine_.add_observer(*this);
}

void DataFlow::on_grid_start(const Grid& grid) {
  const auto number = static_cast<std::uint32_t>(graph.launches.size());
  std::optional<std::uint32_t>& first = operation_->attachments.get<LaunchNumber>().value;
  if (!first) first = number;
  grid.attachments.get<LaunchNumber>().value = number;
  const Code& code = machine_.program.code_of(*grid.launch->kernel);
  graph.launches.push_back({*first, code.source == SourceKind::kAlgorithms,
                            grid.launch->kernel->syntax->name, grid.launch->blocks.count(),
                            grid.launch->threads.count()});
}

Producer DataFlow::add_node(const Place& place, FlowNode node) {
  if (graph.is_full()) return {};
  if (place.warp->number_in_graph == 0) {
    place.warp->number_in_graph = graph.warps.size();
    graph.warps.push_back(
        {place.grid().attachments.get<LaunchNumber>().value.value_or(0), place.block().serial});
  }
  node.warp = place.warp->number_in_graph;
  if (const FlowNode::Feature own = feature_of(place.instruction->opcode)) node.feature = own;
  node.is_library_code = place.trusted();
  return graph.add(node, place.lanes);
}

void DataFlow::compute(const Step& step, const Instruction& instruction) {
  Frame& frame = step.frame;
  const bool moves = only_moves(instruction.opcode);
  Producer result;
  for (std::size_t i = 0; i < instruction.inputs(); ++i) {
    Producer input = frame.producer(instruction.input(i)).in(step.lanes);
    if (input.lanes == 0) continue;
    if (moves) {
      result = graph.merge(result, input);
    } else {
      input = input.in(lanes_that_matter(step, instruction, i));
      graph.depend_on(input);
      result.lanes |= input.lanes;
    }
  }
  if (!moves && result.lanes != 0)
    result = add_node(step.place(instruction).with(result.lanes), {FlowNode::kCompute});
  frame.set_producer(instruction.operands[0], step.lanes, result);
}

void DataFlow::decide(const Place& place, const Operand& predicate) {
  const Producer producer = place.frame->producer(predicate).in(place.lanes);
  if (producer.lanes == 0 || graph.is_full()) return;
  const Mask holds = place.frame->mask(predicate) & producer.lanes;
  std::uint8_t& ways = ways_[place.instruction];
  ways |= (holds != 0 ? 1U : 0U) | (holds != producer.lanes ? 2U : 0U);
  graph.depend_on(producer);
  decisions_.push_back({add_node(place.with(producer.lanes), {FlowNode::kDecision}), &ways});
}

void DataFlow::steer(const Place& place, Producer producer) {
  if (producer.in(place.lanes).lanes == 0 || graph.is_full()) return;
  graph.depend_on(producer.in(place.lanes));
  decisions_.push_back({add_node(place, {FlowNode::kDecision}), &kBothWays});
}

void DataFlow::steer(const Place& place, const Allocation& arguments) {
  for (std::uint64_t at = 0; at < arguments.size; at += arguments.producers.granule()) {
    PerLane<ValueId> values;
    values.fill(arguments.producers.at(at));
    graph.depend_on(values, place.lanes);
  }
  decisions_.push_back({add_node(place, {FlowNode::kDecision}), &kBothWays});
}

void DataFlow::load(const Step& step, const Place& place, Allocation& from,
                    const Addresses& addresses, Payload& into) {
  notice_host_writes(from);
  const unsigned size = part_size(into);
  for (unsigned start = 0; start < into.size; start += size) {
    Producer part = step.address.in(place.lanes);
    if (from.kind != Allocation::kParameters) {
      graph.depend_on(part);
      PerLane<ValueId> values{};
      for (unsigned at = start; at < start + size; at += from.producers.granule()) {
        bool is_new = false;
        for (const unsigned lane : each(place.lanes)) {
          const ValueId value = from.producers.at(addresses[lane] - from.base + at);
          is_new |= std::exchange(values[lane], value) != value;
        }
        if (is_new) graph.depend_on(values, place.lanes);
      }
      part = add_node(place, access_node(FlowNode::kLoad, place, from, into));
    }
    into.add_producer(graph, start, size, part);
  }
}

void DataFlow::store(const Step& step, const Place& place, Allocation& to,
                     const Addresses& addresses, const Payload& from) {
  const FlowNode::Kind kind =
      place.instruction->is_async_copy() ? FlowNode::kAsyncStore : FlowNode::kStore;
  const unsigned size = part_size(from);
  for (unsigned start = 0; start < from.size; start += size) {
    graph.depend_on(from.producer(graph, start, size).in(place.lanes));
    graph.depend_on(step.address.in(place.lanes));
    const NodeId node = add_node(place, access_node(kind, place, to, from)).node;
    for (const unsigned lane : each(place.lanes))
      to.producers.set(addresses[lane] - to.base + start, size, value_of(node, lane));
  }
  for (const unsigned lane : each(to.host_visible() ? place.lanes : 0))
    note_kernel_write(to, addresses[lane] - to.base, from.size);
}

// Lanes that update one cell form a chain within the node, from the lowest up.
Producer DataFlow::update(const Step& step, const Place& place, Allocation& cells,
                          const Addresses& addresses, const Payload& operands) {
  if (graph.is_full()) return {};
  graph.depend_on(operands.producers[0].in(place.lanes));
  graph.depend_on(step.address.in(place.lanes));
  PerLane<ValueId> before{};
  for (const unsigned lane : each(place.lanes))
    before[lane] = cells.producers.at(addresses[lane] - cells.base);
  for (const unsigned lane : each(place.lanes)) {
    for (const unsigned earlier : each(place.lanes & (bit(lane) - 1))) {
      if (addresses[earlier] == addresses[lane]) before[lane] = value_of(graph.size(), earlier);
    }
  }
  graph.depend_on(before, place.lanes);
  const Producer result = add_node(place, access_node(FlowNode::kAtomic, place, cells, operands));
  for (const unsigned lane : each(place.lanes)) {
    const std::uint64_t offset = addresses[lane] - cells.base;
    cells.producers.set(offset, operands.size, value_of(result.node, lane));
    if (cells.host_visible()) note_kernel_write(cells, offset, operands.size);
  }
  return result;
}

void DataFlow::load_local(const Step& step, Mask lanes, const Addresses& addresses, Payload& into) {
  for_each_local(step, lanes, addresses, [&](const Frame& frame, std::uint64_t offset, Mask alike) {
    into.take_producers(frame, offset, alike);
  });
  into.add_producer(graph, 0, into.size, step.address.in(lanes));
}

void DataFlow::store_local(const Step& step, Mask lanes, const Addresses& addresses,
                           const Payload& from) {
  for_each_local(step, lanes, addresses, [&](Frame& frame, std::uint64_t offset, Mask alike) {
    from.give_producers(frame, offset, alike, step.address);
  });
}

}  // namespace warpschool::sim
