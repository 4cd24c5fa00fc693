// Gives each instruction a priority, so that lanes which diverged meet again as early as they can.
//
// A warp always runs the lanes whose instruction has the lowest number, as in Diamos and others,
// "SIMD re-convergence at thread frontiers" (2011). The numbers follow a weak topological order
// (Bourdoncle, "Efficient chaotic iteration strategies with widenings", 1993). In it a loop's body
// comes before whatever follows the loop, wherever the compiler put the blocks.
#include <utility>

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

// Orders strongly connected components, then each one's inside with its header taken out.
class WeakTopologicalOrder {
 public:
  explicit WeakTopologicalOrder(const ControlFlowGraph& graph)
      : graph_(graph), state_(graph.size(), kOpen) {
    append({0});
  }
  [[nodiscard]] const Indices& blocks() const { return order_; }

 private:
  enum State : std::uint8_t { kOpen, kVisited, kClosed };

  Indices postorder(const Indices& entries) {
    Indices order;
    std::vector<std::pair<std::uint32_t, std::size_t>> stack;
    const auto visit = [&](std::uint32_t block) {
      if (state_[block] != kOpen) return;
      state_[block] = kVisited;
      stack.emplace_back(block, 0);
    };
    for (const std::uint32_t entry : entries) {
      for (visit(entry); !stack.empty();) {
        auto& [block, next] = stack.back();
        if (next < graph_[block].successors.size()) {
          visit(graph_[block].successors[next++]);
        } else {
          order.push_back(block);
          stack.pop_back();
        }
      }
    }
    return order;
  }

  Indices component_of(std::uint32_t header) {
    Indices members = {header};
    state_[header] = kClosed;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const std::uint32_t before : graph_[members[i]].predecessors) {
        if (state_[before] != kVisited) continue;
        state_[before] = kClosed;
        members.push_back(before);
      }
    }
    return members;
  }

  void append(const Indices& entries) {
    const Indices order = postorder(entries);
    std::vector<Indices> components;
    for (auto block = order.rbegin(); block != order.rend(); ++block) {
      if (state_[*block] == kVisited) components.push_back(component_of(*block));
    }
    for (const Indices& members : components) {
      order_.push_back(members[0]);
      if (members.size() == 1) continue;
      for (std::size_t i = 1; i < members.size(); ++i) state_[members[i]] = kOpen;
      append(graph_[members[0]].successors);
    }
  }

  const ControlFlowGraph& graph_;
  std::vector<State> state_;
  Indices order_;
};

}  // namespace

void assign_priorities(Code& code) {
  const ControlFlowGraph graph = build_graph(code);
  const WeakTopologicalOrder order(graph);
  std::uint32_t priority = 0;
  for (const std::uint32_t b : order.blocks()) {
    code.instructions[graph[b].begin].is_join_point = graph[b].predecessors.size() > 1;
    for (std::uint32_t pc = graph[b].begin; pc < graph[b].end; ++pc) {
      code.instructions[pc].priority = priority++;
    }
  }
}

}  // namespace warpschool::sim
