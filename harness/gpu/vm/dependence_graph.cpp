// Adding to the graph.
#include "gpu/vm/dependence_graph.h"

#include "gpu/vm/order.h"

namespace warpschool::sim {

void DependenceGraph::depend_on(const PerLane<ValueId>& values, Mask lanes) {
  Mask known = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    known |= node_of(values[lane]) != 0 ? kLaneBits[lane] : 0;
  if ((known & lanes) == 0 || is_full()) return;
  std::uint32_t& table =
      recent_tables_[mix_bits(std::uint64_t{values.front()} << 32U | values.back()) %
                     recent_tables_.size()];
  if (table >= tables_.size() || tables_[table] != values) {
    table = tables_.size();
    tables_.push_back(values);
    bytes_ += sizeof values;
  }
  add_edge({FlowEdge::kGather, known & lanes, table});
}

Producer DependenceGraph::add(FlowNode node, Mask lanes) {
  if (is_full()) return {};
  node.end_of_edges = edges_.size();
  nodes_.push_back(node);
  bytes_ += sizeof node;
  return {size() - 1, lanes};
}

Producer DependenceGraph::merge_both(Producer a, Producer b) {
  if (a.node == b.node) return {a.node, a.lanes | b.lanes};
  depend_on(a);
  depend_on(b);
  return add({FlowNode::kMerge}, a.lanes | b.lanes);
}

ValueId DependenceGraph::add_upload(std::uint32_t word, unsigned size, FlowNode::Kind kind) {
  if (is_full()) return 0;
  const ValueId last = uploads_.empty() ? kWarpSize - 1 : uploads_.back().value;
  const bool has_room = lane_of(last) + 1 < kWarpSize && nodes_[node_of(last)].kind == kind;
  uploads_.push_back({has_room ? last + 1 : value_of(add({kind}, kAllLanes).node, 0), word, size});
  bytes_ += sizeof(Upload) + sizeof(ValueId);
  return uploads_.back().value;
}

}  // namespace warpschool::sim
