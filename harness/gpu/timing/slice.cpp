// A branch can shape an output by what it leaves undone, which no edge records. So a decision on
// data is useful if its launch makes anything useful, and its instruction has gone both ways.
//
// Only steps on data that the inputs shape are counted, and writes to memory. So neither the
// arithmetic of indices nor a debug build's extra moves change the measures.
#include "gpu/timing/slice.h"

#include <algorithm>
#include <bit>
#include <set>

#include "gpu/timing/activity.h"

namespace warpschool::sim {
namespace {

class BackwardSlice {
 public:
  BackwardSlice(const DataFlow& flow, std::span<const ValueId> outputs, bool takes_every_decision)
      : graph_(flow.graph), lanes_(graph_.size()), operations_(graph_.launches.size()) {
    for (const ValueId value : outputs) mark(value);
    auto decision = flow.decisions().rbegin();
    for (NodeId id = graph_.size() - 1; id > 0; --id) {
      if (graph_[id].kind == FlowNode::kDecision) {
        while (decision->producer.node != id) ++decision;
        if ((takes_every_decision || decision->has_gone_both_ways()) &&
            operations_[operation_of(id)])
          lanes_[id] = decision->producer.lanes;
      }
      if (lanes_[id] != 0) mark_sources(id);
    }
  }

  std::vector<Mask> lanes() && { return std::move(lanes_); }

 private:
  [[nodiscard]] std::uint32_t operation_of(NodeId id) const {
    return graph_.launches[graph_.warps[graph_[id].warp].launch].operation;
  }

  void mark(ValueId value) {
    const NodeId id = node_of(value);
    if (lanes_[id] == 0 && graph_[id].is_instruction()) operations_[operation_of(id)] = true;
    lanes_[id] |= bit(lane_of(value));
  }

  // An atomic's last edge may lead to its own lower lanes, so edges and lanes go downwards.
  void mark_sources(NodeId id) {
    const std::span<const FlowEdge> edges = graph_.edges_of(id);
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
      if (edge->shape == FlowEdge::kSameLane) {
        lanes_[edge->source] |= edge->lanes & lanes_[id];
      } else if (edge->shape == FlowEdge::kEveryLane) {
        lanes_[edge->source] |= edge->lanes;
      } else {
        const PerLane<ValueId>& sources = graph_.table_of(*edge);
        for (unsigned lane = kWarpSize; lane-- > 0;) {
          if (has(edge->lanes & lanes_[id], lane)) mark(sources[lane]);
        }
      }
    }
  }

  const DependenceGraph& graph_;
  std::vector<Mask> lanes_;
  std::vector<bool> operations_;  // that make something useful, by their first launch
};

// A warp takes one step at a time, each after those that it depends on. Launches run one after
// another, with all the cores that they can use.
class ForwardPass {
 public:
  ForwardPass(const DependenceGraph& graph, const std::vector<Mask>& useful)
      : graph_(graph),
        times_(graph.size()),
        warps_(graph.warps.size()),
        launches_(graph.launches.size()) {
    slice_.origins.assign(graph.size(), WordOrigin::kKernel);
    for (NodeId id = 1; id < graph.size(); ++id) {
      if (graph[id].is_from_host()) slice_.origins[id] = WordOrigin::kKernelFromInputs;
      if (useful[id] != 0 && !graph[id].is_from_host()) visit(id, useful[id]);
    }
  }

  Slice finish() &&;

 private:
  struct WarpState {
    std::uint32_t clock = 0;
    bool has_decided = false;
    bool has_inputs = false;
    bool multiplies = false;
    std::int64_t fetched_bytes = 0;  // by bulk copies
    PerLane<std::uint32_t> steps{};
  };
  struct LaunchState {
    std::optional<std::uint32_t> start;
    bool has_decided = false;  // kept by the first launch of an operation, for its children
    bool has_inputs = false;
  };
  // What a node's useful lanes depend on.
  struct Sources {
    WordOrigin origin = WordOrigin::kKernel;
    std::uint32_t time = 0;  // of those in memory; the warp's own clock has passed the rest
    Mask from_other_threads = 0;
  };

  [[nodiscard]] Sources sources_of(NodeId id, Mask lanes) const {
    Sources found;
    const auto include = [&](NodeId source) {
      found.origin = std::max(found.origin, slice_.origins[source]);
    };
    for (const FlowEdge& edge : graph_.edges_of(id)) {
      if (edge.shape != FlowEdge::kGather) {
        if (edge.shape == FlowEdge::kEveryLane || (edge.lanes & lanes) != 0) include(edge.source);
        continue;
      }
      for (const unsigned lane : each(edge.lanes & lanes)) {
        const ValueId value = graph_.table_of(edge)[lane];
        const FlowNode& source = graph_[node_of(value)];
        include(node_of(value));
        found.time = std::max(found.time, times_[node_of(value)]);
        if (lane_of(value) != lane || (source.is_instruction() && source.warp != graph_[id].warp))
          found.from_other_threads |= bit(lane);
      }
    }
    return found;
  }

  void visit(NodeId id, Mask lanes) {
    const FlowNode& node = graph_[id];
    const Sources sources = sources_of(id, lanes);
    slice_.origins[id] = sources.origin;
    if (node.feature == FlowNode::kMatrixLoad && node.kind == FlowNode::kMerge)
      traffic_.add(Tally::kMatrixLoad, 1);
    if (!node.is_instruction()) return;

    const bool is_on_inputs = sources.origin != WordOrigin::kKernel;
    WarpState& warp = warps_[node.warp];
    const std::uint32_t launch = graph_.warps[node.warp].launch;
    LaunchState& operation = launches_[graph_.launches[launch].operation];
    if (!launches_[launch].start) launches_[launch].start = span_;
    if (node.kind == FlowNode::kDecision && is_on_inputs)
      warp.has_decided = operation.has_decided = true;
    if (warp.has_decided || (operation.has_decided && &operation != &launches_[launch]))
      slice_.origins[id] = std::max(sources.origin, WordOrigin::kKernelAfterDecision);

    const bool writes = node.kind >= FlowNode::kStore && node.kind <= FlowNode::kAtomic;
    const bool is_step = writes || (is_on_inputs && node.kind != FlowNode::kDecision);
    // Atomics on one address queue in the memory system, and their warps go on.
    const std::uint32_t ready = node.kind == FlowNode::kAtomic ? 0 : sources.time;
    warp.clock = std::max({warp.clock, ready, *launches_[launch].start}) + (is_step ? 1 : 0);
    times_[id] = std::max(warp.clock, sources.time);
    span_ = std::max(span_, warp.clock);
    count_feature(node, std::popcount(lanes), std::popcount(sources.from_other_threads));
    // An atomic's cell may hold other blocks' inputs, and a warp that has its own has loaded them.
    if (is_on_inputs && node.kind != FlowNode::kAtomic)
      warp.has_inputs = launches_[launch].has_inputs = true;
    if (is_step) count_step(node, lanes, is_on_inputs);
  }

  void count_step(const FlowNode& node, Mask lanes, bool is_on_inputs) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      warps_[node.warp].steps[lane] += (lanes & kLaneBits[lane]) != 0 ? 1 : 0;
    const std::int64_t count = std::popcount(lanes);
    ++warp_steps_;
    work_ += count;
    if (node.kind == FlowNode::kCompute) arithmetic_ += count;
    const bool is_librarys =
        node.is_library_code || graph_.launches[graph_.warps[node.warp].launch].is_library_kernel;
    if (is_librarys && is_on_inputs) library_work_ += count;
  }

  void count_feature(const FlowNode& node, std::int64_t lanes, std::int64_t exchanging) {
    const bool is_shared = node.memory >= MemoryKind::kStaticShared;
    if (node.kind == FlowNode::kLoad || node.kind == FlowNode::kAtomic)
      traffic_.bytes_read[node.memory] += lanes * node.bytes;
    if (node.kind >= FlowNode::kStore && node.kind <= FlowNode::kAtomic)
      traffic_.count_write(node.memory, node.width, lanes * node.bytes);
    if (node.kind == FlowNode::kLoad && is_shared) exchanged_bytes_ += exchanging * node.bytes;
    if (node.kind == FlowNode::kAtomic) traffic_.atomics[is_shared ? 1 : 0] += lanes;
    if (node.kind == FlowNode::kAsyncStore)
      traffic_.add(Tally::kAsyncCopyBytes, lanes * node.bytes);
    if (node.kind == FlowNode::kReduction || (node.kind == FlowNode::kShuffle && exchanging > 0))
      traffic_.add(Tally::kShuffle, 1);
    if (node.kind == FlowNode::kVote) traffic_.add(Tally::kVote, 1);
    if (node.kind == FlowNode::kTensor) traffic_.add(Tally::kTensorOperation, 1);
    warps_[node.warp].multiplies |= node.kind == FlowNode::kTensor;
    if (node.feature == FlowNode::kWarpgroupProduct) traffic_.add(Tally::kWarpgroupProduct, 1);
    if (node.feature == FlowNode::kRemote)
      traffic_.add(Tally::kRemoteSharedBytes, lanes * node.bytes);
    if (node.feature != FlowNode::kBulkCopy || node.kind == FlowNode::kLoad) return;
    traffic_.add(Tally::kBulkCopyBytes, lanes * node.bytes);
    if (is_shared) warps_[node.warp].fetched_bytes += lanes * node.bytes;
  }

  void count_threads();

  const DependenceGraph& graph_;
  Slice slice_;
  std::vector<std::uint32_t> times_;
  std::vector<WarpState> warps_;
  std::vector<LaunchState> launches_;
  KernelTraffic traffic_;
  std::uint32_t span_ = 0;
  std::int64_t work_ = 0;
  std::int64_t warp_steps_ = 0;
  std::int64_t arithmetic_ = 0;
  std::int64_t library_work_ = 0;
  std::int64_t exchanged_bytes_ = 0;
};

void ForwardPass::count_threads() {
  std::vector<std::int64_t> threads(launches_.size());
  std::vector<std::set<std::uint32_t>> blocks(launches_.size());
  std::vector<std::uint32_t> spans(launches_.size());
  Measures& measures = slice_.own_measures;
  for (std::size_t i = 1; i < warps_.size(); ++i) {
    const PerLane<std::uint32_t>& steps = warps_[i].steps;
    const std::int64_t working = kWarpSize - std::ranges::count(steps, 0U);
    if (working == 0) continue;
    const auto [launch, block] = graph_.warps[i];
    if (warps_[i].has_inputs || !launches_[launch].has_inputs) blocks[launch].insert(block);
    threads[launch] += working;
    measures[{Measure::kProducersBytes}] += warps_[i].multiplies ? 0 : warps_[i].fetched_bytes;
    measures[{Measure::kBusiestLanesWork}] += std::ranges::max(steps);
    keep_largest(measures, Measure::kWorkingThreads, threads[launch]);
    keep_largest(measures, Measure::kWorkingBlocks, std::ssize(blocks[launch]));
    spans[launch] = std::max(spans[launch], warps_[i].clock - launches_[launch].start.value_or(0));
  }
  if (spans.empty()) return;
  const auto longest = std::ranges::max_element(spans) - spans.begin();
  const DependenceGraph::Launch& launch = graph_.launches[longest];
  slice_.longest_launch = {plain_name(launch.kernel), launch.blocks, launch.threads_per_block,
                           threads[longest], spans[longest]};
}

Slice ForwardPass::finish() && {
  slice_.own_measures = {{{Measure::kWork}, work_},
                         {{Measure::kArithmetic}, arithmetic_},
                         {{Measure::kLibraryWork}, library_work_},
                         {{Measure::kOwnWork}, work_ - library_work_},
                         {{Measure::kSpan}, span_},
                         {{Measure::kWarpSteps}, warp_steps_},
                         {{Measure::kExchangedBytes}, exchanged_bytes_}};
  count_threads();
  traffic_.add_to(slice_.useful_measures);
  slice_.useful_launches.resize(launches_.size());
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    if (!launches_[i].start) continue;
    slice_.useful_launches[i] = slice_.useful_launches[graph_.launches[i].operation] = true;
  }
  return std::move(slice_);
}

}  // namespace

Slice slice_from(const DataFlow& flow, std::span<const ValueId> outputs) {
  std::vector<Mask> useful = BackwardSlice(flow, outputs, false).lanes();
  Slice slice = ForwardPass(flow.graph, useful).finish();
  const bool took_all =
      std::ranges::all_of(flow.decisions(), &DataFlow::Decision::has_gone_both_ways);
  slice.consulted = took_all ? std::move(useful) : BackwardSlice(flow, outputs, true).lanes();
  return slice;
}

}  // namespace warpschool::sim
