// Follows data through a run, and so builds the DependenceGraph of each test.
//
// Registers and local memory keep their producers in their Frame, and a Payload carries them
// between those. This class makes the nodes: data_flow.cpp for instructions, and
// data_flow_transfers.cpp for what crosses the bus. Like an observer, it never changes what a
// program computes.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "gpu/vm/access.h"
#include "gpu/vm/downloads.h"

namespace warpschool::sim {

class DataFlow : public Observer {
 public:
  // The lanes of a node that steered a branch.
  struct Decision {
    Producer producer;
    const std::uint8_t* ways;  // that its instruction has gone so far in the run, a bit for each

    [[nodiscard]] bool has_gone_both_ways() const { return *ways == kBothWays; }
  };

  explicit DataFlow(Machine& machine) : machine_(machine) {}

  // Until this is called, nothing is followed.
  void start();

  void on_grid_start(const Grid& grid) override;
  void on_operation_start(const Operation& operation) override;
  void on_operation_resume(const Operation& operation) override;
  void on_host_sync(const StreamClock& finished, bool is_idle) override;

  // A node for some lanes of an instruction, with the edges that have just been added.
  Producer add_node(const Place& place, FlowNode node);

  // Before the instruction runs.
  void compute(const Step& step, const Instruction& instruction);
  void decide(const Place& place, const Operand& predicate);
  // For data that picks among many ways, as the size of a launch does.
  void steer(const Place& place, Producer producer);
  void steer(const Place& place, const Allocation& arguments);

  // These take the lanes of an access that lie in one allocation. A write is told once it
  // has been made, with a call of notice_host_writes() before it.
  void load(const Step& step, const Place& place, Allocation& from, const Addresses& addresses,
            Payload& into);
  void store(const Step& step, const Place& place, Allocation& to, const Addresses& addresses,
             const Payload& from);
  // Returns the producer of what the lanes found.
  Producer update(const Step& step, const Place& place, Allocation& cells,
                  const Addresses& addresses, const Payload& operands);
  // And these the lanes that reach local memory through a pointer.
  void load_local(const Step& step, Mask lanes, const Addresses& addresses, Payload& into);
  void store_local(const Step& step, Mask lanes, const Addresses& addresses, const Payload& from);

  // One side of a copy. It has no allocation in pageable host memory.
  struct Side {
    Allocation* allocation;
    Address address;

    [[nodiscard]] std::uint64_t offset() const { return address - allocation->base; }
  };
  // Before a kernel, a copy or a memset touches the allocation.
  void notice_host_writes(Allocation& allocation) {
    if (allocation.host_visible()) compare_with_last_seen(allocation);
  }
  // After the bytes have moved.
  void copy(Side to, Side from, std::uint64_t size);
  void fill(Side to, std::uint64_t size);

  // Forgets the test that has ended.
  void start_afresh();

  [[nodiscard]] const std::vector<Decision>& decisions() const { return decisions_; }

  DependenceGraph graph;
  Downloads downloads{graph};

 private:
  static constexpr std::uint8_t kBothWays = 3;

  void compare_with_last_seen(Allocation& allocation);
  void note_device_write(Allocation& allocation, std::uint64_t offset, std::uint64_t size);
  void note_kernel_write(Allocation& allocation, std::uint64_t offset, std::uint64_t size);
  void upload(Allocation& to, std::uint64_t offset, std::uint64_t size, Address from,
              FlowNode::Kind kind);

  Machine& machine_;
  std::vector<Decision> decisions_;
  std::unordered_map<const Instruction*, std::uint8_t> ways_;
  const Operation* operation_ = nullptr;
  bool is_drivers_operation_ = false;
  std::uint64_t turn_ = 1;            // the host can have acted only between two of these
  std::vector<Allocation*> written_;  // by kernels, in the host's sight, since it last waited
};

// The test before each instruction that only computes, which most of them fail.
inline bool touches_data(const Frame& frame, const Instruction& instruction) {
  Mask lanes = 0;
  for (const Operand& operand : instruction.operands) lanes |= frame.producer(operand).lanes;
  return lanes != 0;
}

}  // namespace warpschool::sim
