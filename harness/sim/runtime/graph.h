// Graphs: work with edges, built by calls or by capturing streams.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "sim/runtime/runtime.h"

namespace warpschool::sim {

struct Node {
  Work work;
  std::vector<Node*> dependencies;
  Graph* graph = nullptr;
  const Node* original = nullptr;  // of a clone's node
  bool enabled = true;
  std::vector<void*> argument_pointers;  // handed out by cudaGraphKernelNodeGetParams
};

struct Graph {
  Node& add(Work work, std::vector<Node*> dependencies);
  [[nodiscard]] std::shared_ptr<Graph> clone() const;
  [[nodiscard]] Node* clone_of(const void* original) const;
  // Dependencies first. Shorter than the graph if it has a cycle.
  [[nodiscard]] std::vector<Node*> in_order() const;

  std::vector<std::unique_ptr<Node>> nodes;
};

struct Capture {
  std::shared_ptr<Graph> graph;  // null once the capture has ended
  Stream* origin = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread;
  unsigned long long id = 0;
  bool spoiled = false;
};

// The graphs that the program holds handles to.
cudaGraph_t publish(Runtime& rt, std::shared_ptr<Graph> graph);
Graph& graph_for(Runtime& rt, cudaGraph_t handle);
Node& node_for(Runtime& rt, cudaGraphNode_t handle);
void withdraw(Runtime& rt, const Graph& graph);

void capture_work(Runtime& rt, Stream& stream, Work work);
void capture_wait(Runtime& rt, Stream& stream, const Event& event);

// Each of these refuses the call in progress, and ruins the capture that it would have disturbed.
[[noreturn]] void spoil_capture(Runtime& rt, Capture& capture, cudaError_t code, CallFault fault);
void refuse_during_capture(Runtime& rt, bool even_if_relaxed = false);
void refuse_if_it_joins_a_capture(Runtime& rt, const Stream& stream);

}  // namespace warpschool::sim
