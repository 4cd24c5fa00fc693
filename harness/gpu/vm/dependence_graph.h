// The dynamic dependence graph of one test: which values each value was made from.
//
// The idea is Agrawal and Horgan's ("Dynamic program slicing", 1990). A node here is one
// instruction of a whole warp, and an edge usually joins each lane to the same lane of an earlier
// node, so the graph is many times smaller than one with a node for each thread's instruction.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "gpu/vm/producers.h"
#include "schema/provenance.h"
#include "schema/reasons.h"

namespace warpschool::sim {

struct FlowNode {
  enum Kind : std::uint8_t {
    kGiven,   // up to 32 words that the test driver put in device memory
    kUpload,  // the same, of the program's own
    kMerge,   // no instruction: it only joins producers
    kCompute,
    kLoad,
    kStore,
    kAsyncStore,
    kAtomic,
    kShuffle,
    kReduction,
    kVote,
    kTensor,
    kDecision,  // data steers a branch or a launch
  };

  // What a lesson may ask to see used.
  enum Feature : std::uint8_t { kNone, kWarpgroupProduct, kMatrixLoad, kBulkCopy, kRemote };

  Kind kind = kMerge;
  MemoryKind memory = MemoryKind::kLinear;
  std::uint8_t bytes = 0;  // that each lane moves
  std::uint8_t width = 0;  // of the whole access that they are part of
  Feature feature = kNone;
  bool is_library_code = false;
  std::uint32_t warp = 0;  // in DependenceGraph::warps
  std::uint32_t end_of_edges = 0;

  [[nodiscard]] bool is_from_host() const { return kind <= kUpload; }
  [[nodiscard]] bool is_instruction() const { return kind > kMerge; }
};

struct FlowEdge {
  enum Shape : std::uint8_t {
    kSameLane,   // each of `lanes` depends on that lane of the node `source`
    kEveryLane,  // each lane depends on all `lanes` of it
    kGather,     // each of `lanes` depends on its value in the table `source`
  };

  Shape shape;
  Mask lanes;
  std::uint32_t source;
};

class DependenceGraph {
 public:
  struct Launch {
    std::uint32_t operation = 0;  // the first launch of its operation: itself, unless it is a child
    bool is_library_kernel = false;
    std::string_view kernel;
    std::uint64_t blocks = 0;
    std::uint64_t threads_per_block = 0;
  };
  struct Warp {
    std::uint32_t launch = 0;
    std::uint32_t block = 0;
  };
  struct Upload {
    ValueId value;
    std::uint32_t word;
    std::uint32_t size;  // under a word at the end of a row
  };

  // Edges are added first, and belong to the next node.
  void depend_on(Producer producer) {
    add_edge({FlowEdge::kSameLane, producer.lanes, producer.node});
  }
  void depend_on_all(Producer producer) {
    add_edge({FlowEdge::kEveryLane, producer.lanes, producer.node});
  }
  void depend_on(const PerLane<ValueId>& values, Mask lanes);
  // Returns no producer once the graph is full.
  Producer add(FlowNode node, Mask lanes);

  Producer merge(Producer a, Producer b) {
    if (a.lanes == 0) return b;
    return b.lanes == 0 ? a : merge_both(a, b);
  }
  ValueId add_upload(std::uint32_t word, unsigned size, FlowNode::Kind kind);

  // Memory that is kept along with the graph counts towards its limit.
  void charge(std::uint64_t bytes) { bytes_ += bytes; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_full() const { return bytes_ >= kMostFollowedBytes; }

  [[nodiscard]] NodeId size() const { return nodes_.size(); }
  [[nodiscard]] const FlowNode& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::span<const FlowEdge> edges_of(NodeId id) const {
    return {edges_.data() + nodes_[id - 1].end_of_edges, edges_.data() + nodes_[id].end_of_edges};
  }
  [[nodiscard]] const PerLane<ValueId>& table_of(const FlowEdge& edge) const {
    return tables_[edge.source];
  }
  [[nodiscard]] bool is_kernels(ValueId value) const {
    return nodes_[node_of(value)].is_instruction();
  }
  [[nodiscard]] const std::vector<Upload>& uploads() const { return uploads_; }

  std::vector<Launch> launches;
  std::vector<Warp> warps{1};

 private:
  void add_edge(const FlowEdge& edge) {
    if (edge.lanes == 0 || is_full()) return;
    edges_.push_back(edge);
    bytes_ += sizeof edge;
  }
  Producer merge_both(Producer a, Producer b);

  std::vector<FlowNode> nodes_{1};
  std::vector<FlowEdge> edges_;
  std::deque<PerLane<ValueId>> tables_;
  // By hash. The warps of a block often read the same row of a tile, and then share its table.
  std::array<std::uint32_t, 1024> recent_tables_{};
  std::vector<Upload> uploads_;
  std::uint64_t bytes_ = 0;
};

}  // namespace warpschool::sim
